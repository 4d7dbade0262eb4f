package dev.farflow.internal.core.provisioning;

import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.Pool;
import dev.farflow.internal.core.task.TaskInstance;
import org.jspecify.annotations.Nullable;

/** The work that waits for one elastic pool at one moment, counted in nodes. */
final class PoolLoad {
    final Pool pool;

    /** Ready, and without a slot on any node that is there. */
    double queued;
    /** Ready, but for inputs that are on their way. */
    double gathering;
    /** Ready before a node that is asked for now would come. */
    double near;
    /** Of that, what will not have ended by then, less the running work that will have. */
    double nearAndLasting;

    /** The briefest of the instances that were counted. */
    @Nullable
    TaskInstance briefest;

    private double briefestSeconds = Double.POSITIVE_INFINITY;

    PoolLoad(Pool pool) {
        this.pool = pool;
    }

    /** How far ahead work counts: as long as a node takes to come, if it can still be of use then. */
    double horizon() {
        return Math.min(pool.typicalWait(), pool.spec().timeLimit() / 2);
    }

    /** How many tasks like this one fill a node. */
    double perNode(TaskInstance instance) {
        return (double) instance.demand().timesIn(pool.spec().size());
    }

    /** In nodes, what the pool could take on besides its present nodes' work and all that has been counted. */
    double room() {
        return Math.max(0, pool.vacant().size() + pool.requested().size() - queued - gathering - near);
    }

    void consider(TaskInstance instance, double seconds) {
        if (seconds < briefestSeconds) {
            briefestSeconds = seconds;
            briefest = instance;
        }
    }

    /** Whether the node will still have time for some of the work when one that is asked for now would come. */
    boolean lasts(ClusterNode node, double now) {
        return node.secondsLeft(now) >= horizon() + (briefest == null ? 0 : briefestSeconds);
    }
}
