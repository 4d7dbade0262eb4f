package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.journal.ExecutionRecorder;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.state.StartLog;
import dev.farflow.internal.workflow.Task;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;

/**
 * Remarks on tasks that are started again, though they are not {@code repeatable} and so may have side effects.
 *
 * @param claims by task, the node at which a killed run's attempt is taken over rather than started
 */
record Restarts(
        TaskGraph graph,
        History history,
        ExecutionRecorder recorder,
        StartLog log,
        Map<Integer, Integer> claims,
        Remarks remarks) {

    void starting(Action.Start start) throws IOException {
        Task task = graph.task(start.task());
        if (task.policy().repeatable()) {
            return;
        }
        if (start.number() > 1) {
            remark(task, "was started more than once in this run; its log has each attempt");
        } else if (!Objects.equals(claims.get(start.task()), start.store())) {
            log.earlier(task.id())
                    .filter(earlier -> earlier.lastExecution() >= history.latest(start.task()))
                    .ifPresent(earlier -> remark(
                            task,
                            (earlier.certain() ? "was" : "may have been")
                                    + " started twice: first by a run that was killed or interrupted"));
        }
        log.add(task.id(), new StartLog.Start(recorder.lastExecution(), start.behind() == 0));
    }

    private void remark(Task task, String what) {
        remarks.add(Remark.Kind.STARTED_TWICE, task.id(), "task " + task.id() + " " + what);
    }
}
