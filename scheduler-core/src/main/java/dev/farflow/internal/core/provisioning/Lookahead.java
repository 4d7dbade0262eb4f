package dev.farflow.internal.core.provisioning;

import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.task.Durations;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.RunningAttempts;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.core.task.TaskState;
import dev.farflow.internal.core.task.TaskTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The work that the plan foresees at some moment, from the attempts that run now and the times that are known. It takes
 * every task to start as soon as its parents have ended.
 */
final class Lookahead {
    /** Bounds the work of one look, however many children a task has. */
    private static final int MOST_EDGES = 20_000;

    /** A task that runs this much longer than expected says nothing about when its children will be ready. */
    private static final double OVERDUE_SHARE = 0.5;

    /**
     * An instance with the seconds from now at which it starts and ends. The start is 0 if it runs, and the end is
     * infinite if its time is not known.
     */
    record Span(TaskInstance instance, double start, double end) {
        boolean isRunning() {
            return instance.state() == TaskState.RUNNING;
        }
    }

    /** How many of a task's parents have been seen to end, and when the last of them does. */
    private record Parents(int count, double end) {}

    private final TaskGraph graph;
    private final TaskTable tasks;
    private final RunningAttempts attempts;
    private final Durations durations;

    Lookahead(RunState state, RunningAttempts attempts, Durations durations) {
        this.graph = state.graph();
        this.tasks = state.tasks();
        this.attempts = attempts;
        this.durations = durations;
    }

    /** The attempts that end within so many seconds, and the instances that become ready by then. */
    List<Span> within(double horizon, double now) {
        List<Span> spans = new ArrayList<>();
        for (TaskInstance instance : attempts.instances()) {
            double seconds = durations.known(instance, instance.site()).orElse(Double.POSITIVE_INFINITY);
            double left = instance.startedAt() + seconds - now;
            if (instance.state() == TaskState.RUNNING && left <= horizon && -left <= OVERDUE_SHARE * seconds + 1) {
                spans.add(new Span(instance, 0, Math.max(0, left)));
            }
        }
        Map<Integer, Parents> seen = new HashMap<>();
        int edges = 0;
        for (int next = 0; next < spans.size(); next++) {
            Span parent = spans.get(next);
            int task = parent.instance().task();
            if (parent.end() > horizon
                    || tasks.isSettled(task)
                    || !parent.instance().equals(tasks.first(task))) {
                continue;
            }
            for (int child : graph.children(task)) {
                if (++edges > MOST_EDGES) {
                    return spans;
                }
                Parents parents = seen.merge(
                        child,
                        new Parents(1, parent.end()),
                        (a, b) -> new Parents(a.count() + 1, Math.max(a.end(), b.end())));
                if (parents.count() == tasks.unsettledParents(child)) {
                    addReady(child, parents.end(), spans);
                }
            }
        }
        return spans;
    }

    private void addReady(int task, double start, List<Span> spans) {
        for (TaskInstance instance : tasks.of(task)) {
            if (instance.state() == TaskState.BLOCKED) {
                spans.add(new Span(
                        instance,
                        start,
                        start + durations.known(instance, instance.site()).orElse(Double.POSITIVE_INFINITY)));
            }
        }
    }
}
