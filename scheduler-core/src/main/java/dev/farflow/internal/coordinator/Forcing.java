package dev.farflow.internal.coordinator;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.storage.BlockRange;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The tasks that are to run although nothing about them has changed.
 *
 * @param tasks ids, or the keys of rules
 * @param files every task that descends from one of these runs
 */
public record Forcing(List<String> tasks, List<String> files) {
    static final Forcing NONE = new Forcing(List.of(), List.of());

    public boolean isNone() {
        return equals(NONE);
    }

    /** Refuses a name that the workflow does not have, and that no part of it which is yet to be expanded could give. */
    public void check(Workflow workflow) {
        for (String name : tasks) {
            if (named(workflow, name).findAny().isEmpty()
                    && workflow.pending().stream().noneMatch(part -> isOrBelongsTo(name, part.name()))) {
                throw new BadInputException("--force: this run has no task " + Spelling.quote(name)
                        + Spelling.suggest(
                                name,
                                Stream.concat(
                                                IntStream.range(0, workflow.taskCount())
                                                        .mapToObj(task -> workflow.task(task)
                                                                .id()),
                                                workflow.pending().stream().map(Pending::name))
                                        .toList()));
            }
        }
        for (String name : files) {
            if (find(workflow, name).findAny().isEmpty() && workflow.pending().isEmpty()) {
                throw new BadInputException("--from: no task of this run reads or writes " + Spelling.quote(name)
                        + Spelling.suggest(
                                Path.of(name).normalize().toString(),
                                IntStream.range(0, workflow.fileCount())
                                        .mapToObj(workflow::path)
                                        .toList()));
            }
        }
    }

    /** Once the workflow is known whole, every name must be in it. */
    Set<Integer> tasksOf(Workflow workflow) {
        if (workflow.pending().isEmpty()) {
            check(workflow);
        }
        Set<Integer> forced = descendants(workflow);
        tasks.forEach(name -> named(workflow, name).forEach(forced::add));
        return forced;
    }

    private static IntStream named(Workflow workflow, String name) {
        return IntStream.range(0, workflow.taskCount())
                .filter(task -> isOrBelongsTo(workflow.task(task).id(), name));
    }

    private static boolean isOrBelongsTo(String id, String key) {
        return id.equals(key) || id.startsWith(key + "[");
    }

    private Set<Integer> descendants(Workflow workflow) {
        Set<Integer> found = new HashSet<>();
        Deque<Integer> pending = new ArrayDeque<>();
        files.forEach(name -> find(workflow, name).forEach(pending::add));
        for (Integer file = pending.poll(); file != null; file = pending.poll()) {
            for (int reader : workflow.readers(file)) {
                if (found.add(reader)) {
                    Arrays.stream(workflow.writes(reader)).forEach(pending::add);
                }
            }
        }
        return found;
    }

    private static IntStream find(Workflow workflow, String name) {
        String path = Path.of(name).normalize().toString();
        List<String> spellings = List.of(name, path, path + "/");
        // A split input in HDFS is there only as its ranges.
        return IntStream.range(0, workflow.fileCount())
                .filter(file -> spellings.contains(BlockRange.fileOf(workflow.path(file))));
    }
}
