package dev.farflow.internal.core.cluster;

import dev.farflow.internal.workflow.Demand;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeSet;

/** Which of a pool's stores have a node, have been asked one for, or are vacant; and how long the asking takes. */
public final class Pool {
    /** What a queue is taken to need, until it has started a node. */
    private static final double FIRST_WAIT_SECONDS = 10;

    private static final double LEAST_WAIT_SECONDS = 2;

    private final PoolSpec spec;
    private final NavigableSet<Integer> vacant;
    /** By store, when its node was asked for. The oldest comes first. */
    private final Map<Integer, Double> requested = new LinkedHashMap<>();

    private final Set<ClusterNode> live = new LinkedHashSet<>();
    /** The stores that no node of this run has looked into. */
    private final Set<Integer> untried;

    private boolean closed;
    private double typicalWait = FIRST_WAIT_SECONDS;
    private double waitingSince = Double.NaN;
    /** By store, when the batch system expects to start its node. */
    private final Map<Integer, Double> announcedStarts = new HashMap<>();

    private String reason = "";

    Pool(PoolSpec spec) {
        this.spec = spec;
        vacant = new TreeSet<>(spec.stores());
        untried = new HashSet<>(spec.stores());
    }

    public PoolSpec spec() {
        return spec;
    }

    /** Whether it may still get nodes. */
    public boolean isOpen() {
        return !closed;
    }

    void close() {
        closed = true;
    }

    /** Whether one of its nodes could take a task of this demand that needs so many seconds there. */
    public boolean serves(Demand demand, double seconds) {
        return !closed && seconds <= spec.timeLimit() && demand.fitsIn(spec.size());
    }

    public NavigableSet<Integer> vacant() {
        return Collections.unmodifiableNavigableSet(vacant);
    }

    public Map<Integer, Double> requested() {
        return Collections.unmodifiableMap(requested);
    }

    /** The active and the draining nodes. */
    public Set<ClusterNode> live() {
        return Collections.unmodifiableSet(live);
    }

    public boolean isUntried(int store) {
        return !closed && untried.contains(store);
    }

    public void request(int store, double now) {
        if (vacant.remove(store)) {
            requested.put(store, now);
            waitingSince = Double.isNaN(waitingSince) ? now : waitingSince;
        }
    }

    /** The node is no longer wanted. */
    public void withdraw(int store) {
        vacate(store);
        if (requested.isEmpty()) {
            waitingSince = Double.NaN;
        }
    }

    /** The node will not come. The wait goes on, since another is asked for in its place. */
    public void refuse(int store, String cause) {
        vacate(store);
        untried.remove(store);
        reason = cause;
    }

    private void vacate(int store) {
        requested.remove(store);
        announcedStarts.remove(store);
        vacant.add(store);
    }

    /** Takes the batch system's word on a node that was asked for. The start is NaN if it has no estimate. */
    public void pending(int store, String why, double startsAt) {
        reason = why;
        announcedStarts.compute(store, (unused, earlier) -> Double.isNaN(startsAt) ? null : startsAt);
    }

    /** Why its nodes have not come, as far as that is known. */
    public String reason() {
        return reason;
    }

    /** Returns whether the node had been asked for. */
    boolean join(ClusterNode node, double now) {
        Double since = requested.get(node.store());
        vacate(node.store());
        vacant.remove(node.store());
        untried.remove(node.store());
        live.add(node);
        closed = false;
        waitingSince = requested.isEmpty() ? Double.NaN : now;
        if (since != null) {
            typicalWait = now - since;
        }
        if (requested.isEmpty()) {
            reason = "";
        }
        return since != null;
    }

    void leave(ClusterNode node) {
        live.remove(node);
        vacant.add(node.store());
    }

    public boolean isWaiting() {
        return !closed && !Double.isNaN(waitingSince);
    }

    /** How long its last node took to come. */
    public double typicalWait() {
        return typicalWait;
    }

    /**
     * The seconds until its next node, or empty if it waits for none. Without the batch system's estimate, a wait is
     * expected to last as long again as it has lasted.
     */
    public OptionalDouble expectedWait(double now) {
        if (!isWaiting()) {
            return OptionalDouble.empty();
        }
        double announced = announcedStarts.values().stream()
                .mapToDouble(at -> at - now)
                .min()
                .orElse(0);
        return OptionalDouble.of(Math.max(LEAST_WAIT_SECONDS, announced > 0 ? announced : now - waitingSince));
    }
}
