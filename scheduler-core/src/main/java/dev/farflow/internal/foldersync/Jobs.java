package dev.farflow.internal.foldersync;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.protocol.LayerEntry;
import dev.farflow.internal.workflow.JobTraits;
import dev.farflow.internal.workflow.ToolRules;
import dev.farflow.internal.workflow.Workflow;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The jobs of another tool's file, and what is known of the latest success of each. */
final class Jobs {
    private record Write(int task, LayerEntry change) {}

    private Workflow workflow;
    private ToolRules rules;
    private int[] positions;
    private final Map<Integer, JobRecord> records = new HashMap<>();
    private final Map<Write, Writing> writings = new HashMap<>();

    Jobs(Workflow workflow) {
        follow(workflow);
    }

    /** From now on, describes this workflow, which is the same or has grown from it. */
    void follow(Workflow workflow) {
        this.workflow = workflow;
        rules = workflow.toolRules().orElseThrow();
        positions = new int[workflow.taskCount()];
        for (int i = 0; i < positions.length; i++) {
            positions[rules.serial() ? i : workflow.topologicalOrder()[i]] = i;
        }
    }

    Workflow workflow() {
        return workflow;
    }

    boolean isTemporary(int file) {
        return rules.temporary().contains(workflow.path(file));
    }

    JobTraits traits(int task) {
        return rules.jobs().get(task);
    }

    boolean isSerial() {
        return rules.serial();
    }

    /** As the tool would run them one at a time. Of two that write one file, the later has the last word. */
    Comparator<Integer> order() {
        return Comparator.comparingInt(task -> positions[task]);
    }

    int sideLayer(int task) {
        int[] writes = workflow.writes(task);
        return writes[writes.length - 1];
    }

    /** The task's outputs, less the layer of its side files. */
    int[] outputs(int task) {
        int[] writes = workflow.writes(task);
        return Arrays.copyOf(writes, writes.length - 1);
    }

    boolean listsFolders(int task) {
        return workflow.view().orElseThrow().listers().contains(task);
    }

    @Nullable
    JobRecord record(int task) {
        return records.get(task);
    }

    Iterable<JobRecord> records() {
        return records.values();
    }

    void put(int task, JobRecord record) {
        records.put(task, record);
    }

    Writing writing(int task, LayerEntry change) {
        return writings.computeIfAbsent(
                new Write(task, change),
                write -> Writing.of(
                        change,
                        traits(task).text(),
                        workflow.folder(),
                        requireNonNull(record(task)).report().getDigestsMap().keySet()));
    }
}
