package dev.farflow.internal.core.task;

import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Redo;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.ReplicaRequest;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.workflow.Task;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalInt;

/** Decides what to do about a requested file that no live node can read: wait, make it again, or fail. */
final class MissingFiles {
    private final TaskGraph graph;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final TransferScheduler transfers;
    private final ReusedTasks reused;
    private final WaitingRequests waiting;
    private final StepQueue steps;
    private final BitSet vanishedInputs = new BitSet();

    MissingFiles(RunState state, TransferScheduler transfers, ReusedTasks reused, WaitingRequests waiting) {
        this.transfers = transfers;
        this.graph = state.graph();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.steps = state.steps();
        this.reused = reused;
        this.waiting = waiting;
    }

    /** Returns the instance that is to run again, if one is. */
    Optional<TaskInstance> resolve(ReplicaRequest request) {
        int file = request.file();
        int producer = graph.producer(file);
        OptionalInt awaited = catalog.awaitedSite(file);
        boolean streamed = catalog.isKnown(file) && catalog.version(file).isStream();
        Optional<StoreSpec> untried =
                graph.isInput(file) || streamed ? Optional.empty() : reused.untriedStore(producer);
        if (awaited.isPresent()) {
            waiting.add(awaited.getAsInt(), request);
        } else if (untried.isPresent()) {
            waiting.addForNode(untried.get(), request);
        } else if (graph.isInput(file)) {
            failFor(file);
        } else if (tasks.isSettled(producer) && tasks.of(producer).stream().noneMatch(TaskInstance::isUnfinished)) {
            Optional<TaskInstance> nearest = tasks.of(producer).stream()
                    .filter(instance -> instance.state() == TaskState.DONE)
                    .min(Comparator.comparing(instance -> instance.site() != request.site()));
            nearest.ifPresent(instance -> {
                instance.redo = new Redo(streamed ? Redo.Cause.STREAM_NEEDED : Redo.Cause.OUTPUT_LOST, file);
                if (!streamed) {
                    announce(graph.task(producer), graph.path(file));
                }
            });
            return nearest;
        }
        return Optional.empty();
    }

    private void failFor(int input) {
        if (!vanishedInputs.get(input)) {
            vanishedInputs.set(input);
            steps.fail(Failure.of(
                    Failure.Kind.INPUT,
                    "the input " + graph.path(input) + " changed or vanished during the run, or its site was lost"
                            + transfers.whyUnreadable(input)));
        }
    }

    private void announce(Task task, String path) {
        steps.tell(path + " was lost; running " + task.id() + " again");
        if (!task.policy().repeatable()) {
            steps.remark(
                    Remark.Kind.STARTED_TWICE,
                    task.id(),
                    "task " + task.id() + " had succeeded, and was started again because its output " + path
                            + " was lost");
        }
    }
}
