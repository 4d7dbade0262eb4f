package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Outcome.Placement;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.core.reuse.Fingerprint;
import dev.farflow.internal.core.reuse.LastSuccess;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.manifest.AffectedPart;
import dev.farflow.internal.manifest.Manifest;
import dev.farflow.internal.workflow.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A run whose core has only the tasks that some changed inputs affect. The manifest vouches that all others would be
 * reused, and they are counted so.
 *
 * @param changedInputs absolute paths
 */
record PartialRun(Manifest manifest, Set<String> changedInputs, AffectedPart part) implements OtherWork {
    /** What each stand-in is reused by: the outputs of its task's last success, and a fingerprint that fits the stand-in. */
    static void addStandIns(TaskGraph graph, int firstTask, History history, Map<Integer, LastSuccess> candidates) {
        for (int task = firstTask; task < graph.taskCount(); task++) {
            if (AffectedPart.isStandIn(graph.task(task))) {
                History.Entry last = history.of(task).orElseThrow();
                candidates.put(
                        task,
                        new LastSuccess(
                                Fingerprint.recipe(graph.task(task)),
                                Fingerprint.ingredients(List.of()),
                                last.outputs(),
                                last.site(),
                                last.node(),
                                Map.of()));
            }
        }
    }

    /** Before anything is planned or recorded: no stand-in may have to run. */
    void check(RunScan scan) throws PartialRunException {
        Map<Integer, Integer> doubts = scan.forecast().doubts();
        for (int task = 0; task < scan.graph.taskCount(); task++) {
            if (AffectedPart.isStandIn(scan.graph.task(task))
                    && (!scan.forecast().isReused(task) || doubts.containsKey(task))) {
                throw lostOutputOf(scan.graph.task(task));
            }
        }
    }

    static PartialRunException lostOutputOf(Task standIn) {
        return new PartialRunException("an output of task " + standIn.id() + " is lost");
    }

    int wholeTaskCount() {
        return manifest.summary().placements().size();
    }

    private int leftOut() {
        return wholeTaskCount() - part.numbers().size();
    }

    @Override
    public Progress addTo(Progress own) {
        return new Progress(
                own.total() + leftOut(),
                own.done() + leftOut(),
                own.running(),
                own.failures(),
                own.crossSiteBytes(),
                own.workDone());
    }

    @Override
    public Overview addTo(Overview own) {
        return new Overview(
                addTo(own.progress()),
                own.ran(),
                own.counts(),
                own.tasks(),
                own.failures(),
                own.nodes(),
                own.traffic());
    }

    @Override
    public Outcome addTo(Outcome own) {
        List<@Nullable Placement> placements =
                new ArrayList<>(manifest.summary().placements());
        part.numbers().forEach(number -> placements.set(number, null));
        for (Placement placement : own.placements()) {
            placements.set(
                    part.numbers()
                            .get(part.workflow().findTask(placement.task()).orElseThrow()),
                    placement);
        }
        Outcome.Tally tasks = own.tasks();
        return new Outcome(
                own.status(),
                own.failures(),
                placements.stream().filter(Objects::nonNull).toList(),
                new Outcome.Tally(tasks.ran(), tasks.reused() + leftOut(), tasks.failed(), tasks.skipped()),
                own.traffic(),
                own.work(),
                own.replans(),
                own.movedTasks());
    }
}
