package dev.farflow.internal.core.task;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.workflow.Task;
import java.util.OptionalDouble;

/** How long an instance is expected to take at a site, and so whether it can end on a node that expires. */
public final class Durations {
    /** Half of all tasks take longer than their kind's average. */
    private static final double ALLOWANCE_FOR_MEASURED = 1.2;

    private final TaskGraph graph;
    private final Cluster cluster;
    private final StepQueue steps;
    private final Measurements.Collector measurements;

    public Durations(RunState state, Measurements.Collector measurements) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.steps = state.steps();
        this.measurements = measurements;
    }

    /** As declared, or else as measured for its kind. Empty if there is only a guess. */
    public OptionalDouble known(TaskInstance instance, int site) {
        Task task = graph.task(instance.task());
        OptionalDouble seconds = task.estimate().seconds();
        if (seconds.isEmpty()) {
            seconds = measurements.find(task).stream()
                    .mapToDouble(profile -> ALLOWANCE_FOR_MEASURED
                            * (instance.inputBytes < 0
                                    ? profile.meanSeconds()
                                    : profile.seconds((double) instance.inputBytes)))
                    .findFirst();
        }
        return seconds.isEmpty() && instance.leastSeconds == 0
                ? seconds
                : OptionalDouble.of(Math.max(seconds.orElse(0), instance.leastSeconds)
                        / cluster.topology().speed(site));
    }

    public double expected(TaskInstance instance, int site) {
        return known(instance, site)
                .orElse(instance.seconds() / cluster.topology().speed(site));
    }

    /** The shortest time limit that is worth trying. Measurements are left out, since this one task may be quicker. */
    public double required(TaskInstance instance, int site) {
        double declared = graph.task(instance.task()).estimate().seconds().orElse(0);
        return Math.max(declared, Math.nextUp(instance.exceededLimit))
                / cluster.topology().speed(site);
    }

    /** A fresh node takes all that its pool does, since waiting for another would gain nothing. */
    public boolean endsInTime(TaskInstance instance, ClusterNode node) {
        double left = node.secondsLeft(steps.now());
        return left == NodeSpec.NEVER
                || (required(instance, node.site()) <= node.timeLimit()
                        && (node.isFresh(steps.now()) || expected(instance, node.site()) <= left));
    }

    /** Learns from an attempt whose node has reached its time limit. */
    void cutOff(TaskInstance instance) {
        ClusterNode node = instance.node();
        double speed = cluster.topology().speed(node.site());
        instance.leastSeconds = Math.max(instance.leastSeconds, 2 * speed * (steps.now() - instance.startedAt));
        if (instance.startedOnFreshNode && node.timeLimit() != NodeSpec.NEVER) {
            instance.exceededLimit = speed * (node.timeLimit() + 1);
        }
    }
}
