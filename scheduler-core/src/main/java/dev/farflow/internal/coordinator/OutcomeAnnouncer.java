package dev.farflow.internal.coordinator;

import com.google.common.collect.Lists;
import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells the client of an open run how each task has ended, once. A success is announced only when the task's results are in place,
 * so that the client can read them. It looks only at the tasks that an event may have touched.
 */
final class OutcomeAnnouncer {
    private final RunScan scan;
    private final TaskGraph graph;
    private final Scheduler scheduler;
    private final Intake intake;
    private final RunListener listener;
    private final Deque<Integer> touched = new ArrayDeque<>();
    private final BitSet succeeded = new BitSet();
    private final BitSet unannounced = new BitSet();

    /** By a task that has failed or been skipped, the id of the failed task to blame. */
    private final Map<Integer, String> culprits = new HashMap<>();

    private int tasksSeen;
    private int failuresSeen;

    OutcomeAnnouncer(RunScan scan, Scheduler scheduler, Intake intake, RunListener listener) {
        this.scan = scan;
        this.graph = scan.graph;
        this.scheduler = scheduler;
        this.intake = intake;
        this.listener = listener;
    }

    /** Call it with each of the core's entries. */
    void recorded(Action.Entry entry) {
        if (entry instanceof Action.RecordExecution success) {
            succeeded.clear(success.task());
            touched.add(success.task());
        } else if (entry instanceof Action.RecordDelivery delivery) {
            touched.add(graph.producer(delivery.file()));
        } else if (entry instanceof Action.RecordPublication publication) {
            touched.add(graph.producer(publication.file()));
        }
    }

    /** Call it after each batch of events. */
    void announce() {
        if (scheduler.isHalted()) {
            intake.stop("it is stopping");
        }
        for (; tasksSeen < graph.taskCount(); tasksSeen++) {
            unannounced.set(tasksSeen);
            touched.add(tasksSeen);
        }
        List<Failure> failures = scheduler.failures();
        for (; failuresSeen < failures.size(); failuresSeen++) {
            announce(failures.get(failuresSeen));
        }
        for (Integer task = touched.poll(); task != null; task = touched.poll()) {
            review(task);
        }
        if (!failures.isEmpty() && !unannounced.isEmpty() && scheduler.awaitsTasks()) {
            // Nothing more will happen to these, as after a failed transfer, which names no task.
            String cause = Lists.reverse(failures).stream()
                    .filter(failure -> failure.task() == null)
                    .findFirst()
                    .orElse(failures.get(failures.size() - 1))
                    .message();
            for (int task : unannounced.stream().toArray()) {
                announce(task, new TaskOutcome(graph.task(task).id(), TaskOutcome.Status.FAILED, cause));
                culprits.put(task, graph.task(task).id());
            }
        }
    }

    private void announce(Failure failure) {
        String id = failure.task();
        int task = id == null
                ? TaskGraph.NO_TASK
                : scan.problem.workflow().findTask(id).orElse(TaskGraph.NO_TASK);
        if (id == null || task == TaskGraph.NO_TASK || !unannounced.get(task)) {
            listener.noticed(failure.message());
            return;
        }
        announce(
                task,
                new TaskOutcome(
                        id, TaskOutcome.Status.FAILED, failure.message(), failure.exitCode(), failure.logTail()));
        blame(task, id);
    }

    private void review(int task) {
        if (scheduler.hasSucceeded(task)) {
            reviewSuccess(task);
        } else if (unannounced.get(task) && !culprits.isEmpty()) {
            Arrays.stream(graph.parents(task))
                    .filter(parent -> culprits.containsKey(parent) && !scheduler.hasSucceeded(parent))
                    .mapToObj(culprits::get)
                    .findFirst()
                    .ifPresent(culprit -> skip(task, culprit));
        }
    }

    private void reviewSuccess(int task) {
        if (!succeeded.get(task)) {
            succeeded.set(task);
            // The core says nothing when it reuses a task, which it may do as soon as the last parent has succeeded.
            Arrays.stream(graph.children(task)).filter(scheduler::hasSucceeded).forEach(touched::add);
        }
        int[] outputs = graph.writes(task);
        if (unannounced.get(task)
                && Arrays.stream(outputs)
                        .allMatch(file -> scheduler.deliveredVersion(file).isPresent())) {
            Arrays.stream(outputs)
                    .filter(file -> graph.file(file).goal() == FileSpec.Goal.DELIVER)
                    .forEach(file -> intake.setDelivered(graph.path(file)));
            TaskOutcome.Status status =
                    scheduler.wasReused(task) ? TaskOutcome.Status.REUSED : TaskOutcome.Status.SUCCEEDED;
            announce(task, new TaskOutcome(graph.task(task).id(), status, ""));
        }
    }

    private void skip(int task, String culprit) {
        announce(
                task,
                new TaskOutcome(
                        graph.task(task).id(),
                        TaskOutcome.Status.SKIPPED,
                        "it depends on " + culprit + ", which failed"));
        blame(task, culprit);
    }

    private void blame(int task, String culprit) {
        culprits.put(task, culprit);
        Arrays.stream(graph.children(task)).forEach(touched::add);
    }

    private void announce(int task, TaskOutcome outcome) {
        unannounced.clear(task);
        intake.setAnnounced(outcome.task());
        listener.taskEnded(outcome);
    }
}
