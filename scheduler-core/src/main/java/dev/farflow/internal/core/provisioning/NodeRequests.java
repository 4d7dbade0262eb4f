package dev.farflow.internal.core.provisioning;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.Pool;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.RunningAttempts;
import dev.farflow.internal.unit.Units;
import java.util.HashMap;
import java.util.Map;

/** Asks for the nodes of pools, with growing pauses after failures, until a pool has failed too often in a row. */
public final class NodeRequests {
    /** With the pauses between them, these take about a minute. */
    private static final int MOST_FAILURES = 6;

    private static final double LONGEST_PAUSE_SECONDS = 300;

    private static final class Failures {
        /** Nodes that were asked for together fail together, and count once. */
        int rounds;

        double lastAt = Double.NEGATIVE_INFINITY;
        double notBefore;
        String told = "";
    }

    private final Cluster cluster;
    private final StepQueue steps;
    private final RunningAttempts attempts;
    private final Map<Pool, Failures> failures = new HashMap<>();

    public NodeRequests(RunState state, RunningAttempts attempts) {
        this.cluster = state.cluster();
        this.steps = state.steps();
        this.attempts = attempts;
    }

    private Failures of(Pool pool) {
        return failures.computeIfAbsent(pool, unused -> new Failures());
    }

    /** Asks for nodes for some of these vacant stores: for all of them, or after a failure for one at a time. */
    void request(Pool pool, Iterable<Integer> stores) {
        Failures past = of(pool);
        if (past.rounds > 0
                && pool.spec().elastic()
                && pool.live().stream()
                        .anyMatch(node -> node.joinedAt() > past.lastAt && node.lastStart() > past.lastAt)) {
            past.rounds = 0;
        }
        if (!pool.isOpen()
                || steps.now() < past.notBefore
                || (past.rounds >= MOST_FAILURES && pool.live().isEmpty())) {
            return;
        }
        for (int store : ImmutableList.copyOf(Iterables.limit(stores, past.rounds == 0 ? Integer.MAX_VALUE : 1))) {
            pool.request(store, steps.now());
            steps.emit(new Action.RequestNode(cluster.store(store)));
            past.notBefore = past.rounds == 0 ? 0 : steps.now() + pause(past.rounds);
        }
    }

    private static double pause(int rounds) {
        return Math.min(LONGEST_PAUSE_SECONDS, Math.pow(2, rounds));
    }

    void withdraw(Pool pool, int store) {
        pool.withdraw(store);
        steps.emit(new Action.ReleaseNode(cluster.store(store)));
    }

    public void expect(int store) {
        requireNonNull(cluster.poolOf(store)).request(store, steps.now());
    }

    /** News of a request that has been withdrawn is ignored, here and in {@link #refused}. */
    public void pending(Event.NodePending news) {
        Pool pool = cluster.poolOf(news.store());
        if (pool != null && pool.requested().containsKey(news.store())) {
            pool.pending(news.store(), news.reason(), news.startsAt());
            if (pool.live().isEmpty()
                    && pool.requested().keySet().iterator().next() == news.store()
                    && !of(pool).told.equals(news.reason())) {
                of(pool).told = news.reason();
                steps.tell("site " + cluster.topology().name(pool.spec().site()) + " waits: " + news.reason());
            }
        }
    }

    /** Returns whether the refusal was of a standing request. */
    public boolean refused(Event.NodeRefused refusal) {
        Pool pool = cluster.poolOf(refusal.store());
        Double since = pool == null ? null : pool.requested().get(refusal.store());
        if (pool == null || since == null) {
            return false;
        }
        StoreSpec store = cluster.store(refusal.store());
        pool.refuse(store.id(), refusal.cause());
        cluster.noteLoss(store, refusal.cause());
        if (count(pool, since)) {
            steps.tell("node " + store.name() + " did not start: " + refusal.cause());
        }
        if (refusal.permanent()) {
            of(pool).rounds = Math.max(of(pool).rounds, MOST_FAILURES);
        }
        return true;
    }

    /** Counts a failure of a node that was asked for, or had joined, at that time. Says whether it began a new round. */
    private boolean count(Pool pool, double since) {
        Failures past = of(pool);
        if (since < past.lastAt) {
            return false;
        }
        past.lastAt = Math.nextUp(steps.now());
        past.notBefore = Math.max(past.lastAt, steps.now() + pause(++past.rounds));
        return true;
    }

    /** A node that is lost is a failure of its pool only if it has been of no use. */
    public void lost(ClusterNode node) {
        Pool pool = node.pool();
        if (pool == null) {
            return;
        }
        boolean wasOfUse =
                (pool.spec().elastic() ? node.lastStart() : attempts.lastSuccessAt(node.site())) >= node.joinedAt();
        if (wasOfUse) {
            failures.remove(pool);
        } else {
            count(pool, node.joinedAt());
        }
    }

    /** For a node that is given back. One that has worked shows that its pool does. */
    public void released(ClusterNode node) {
        if (node.lastStart() >= node.joinedAt()) {
            lost(node);
        }
    }

    /** For a node whose job was too short for the work that it was asked for, even at its start. */
    void cameTooShort(ClusterNode node) {
        String cause = "its job had only " + Units.formatSeconds(Math.max(0, node.secondsLeft(steps.now())))
                + " left for tasks, which is too little for those that wait";
        cluster.noteLoss(node.spec().store(), cause);
        steps.tell("node " + node.name() + " is given back: " + cause);
        count(requireNonNull(node.pool()), node.joinedAt());
    }

    /** Whether the pool is open, but has failed so often that it should not be. */
    public boolean isExhausted(Pool pool) {
        Failures past = failures.get(pool);
        return past != null
                && past.rounds >= MOST_FAILURES
                && pool.isOpen()
                && pool.live().isEmpty()
                && pool.requested().isEmpty();
    }
}
