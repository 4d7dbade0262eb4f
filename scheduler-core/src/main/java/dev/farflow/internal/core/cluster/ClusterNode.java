package dev.farflow.internal.core.cluster;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Doubles;
import dev.farflow.internal.workflow.Demand;
import org.jspecify.annotations.Nullable;

/** A node, with its state and its free capacity. Times are in seconds of the run. */
public final class ClusterNode {
    /** A node only moves down this list. */
    public enum State {
        ACTIVE,
        /** It finishes its attempts and serves its files, but starts no task. */
        DRAINING,
        LOST
    }

    // Tasks are to end this much of the time limit before it, which leaves time to store and report their outputs.
    private static final double MARGIN_SHARE = 0.02;
    private static final double LEAST_MARGIN_SECONDS = 3;
    private static final double MOST_MARGIN_SECONDS = 120;

    /** A node that has less of its time limit left when it joins is not as good as new. */
    private static final double FRESH_SHARE = 0.75;

    private final NodeSpec spec;
    private final @Nullable Pool pool;
    private final NodeCapacity capacity;
    private final double joinedAt;
    private State state = State.ACTIVE;
    private double expiresAt;
    /** From the request for it until it came; NaN if it was not asked for. */
    private double waitSeconds = Double.NaN;

    private double lastStart = Double.NEGATIVE_INFINITY;

    ClusterNode(NodeSpec spec, @Nullable Pool pool, double now) {
        this.spec = spec;
        this.pool = pool;
        capacity = new NodeCapacity(spec);
        joinedAt = now;
        expiresAt = spec.expiresAt();
    }

    void enter(State next) {
        checkState(next.compareTo(state) > 0, "node %s cannot go from %s to %s", name(), state, next);
        state = next;
    }

    public boolean isActive() {
        return state == State.ACTIVE;
    }

    /** Whether it takes orders: it is active or draining. */
    public boolean isLive() {
        return state != State.LOST;
    }

    public NodeSpec spec() {
        return spec;
    }

    /** Null for a node that cannot be started again. */
    public @Nullable Pool pool() {
        return pool;
    }

    public boolean isElastic() {
        return pool != null && pool.spec().elastic();
    }

    public NodeCapacity capacity() {
        return capacity;
    }

    public int id() {
        return spec.id();
    }

    public String name() {
        return spec.name();
    }

    public int site() {
        return spec.site();
    }

    public int store() {
        return spec.store().id();
    }

    /** Whether the demand fits when the node is otherwise idle. */
    public boolean fits(Demand demand) {
        return NodeCapacity.covers(spec.slots(), spec.memoryBytes(), spec.resources(), demand);
    }

    public double joinedAt() {
        return joinedAt;
    }

    void cameAsRequested(double waitSeconds) {
        this.waitSeconds = waitSeconds;
    }

    public double waitSeconds() {
        return waitSeconds;
    }

    public void started(double now) {
        lastStart = now;
    }

    /** When it last started an attempt; negative infinity if it never has. */
    public double lastStart() {
        return lastStart;
    }

    public void expireAt(double time) {
        expiresAt = time;
    }

    /** That of its pool. */
    public double timeLimit() {
        return pool == null ? NodeSpec.NEVER : pool.spec().timeLimit();
    }

    private double margin() {
        return Doubles.constrainToRange(
                MARGIN_SHARE * Math.min(timeLimit(), expiresAt - joinedAt), LEAST_MARGIN_SECONDS, MOST_MARGIN_SECONDS);
    }

    /** The time that a task which starts now has to end in. It is infinite if the node does not expire. */
    public double secondsLeft(double now) {
        return expiresAt == NodeSpec.NEVER ? NodeSpec.NEVER : expiresAt - margin() - now;
    }

    /** Whether it has just come, so that no node of its pool will ever have more time for a task. */
    public boolean isFresh(double now) {
        return !Double.isNaN(waitSeconds)
                && now - joinedAt <= margin()
                && (timeLimit() == NodeSpec.NEVER || expiresAt - joinedAt >= FRESH_SHARE * timeLimit());
    }
}
