package dev.farflow.internal.core.provisioning;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.Pool;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.Durations;
import dev.farflow.internal.core.task.ReadyQueue;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.RunningAttempts;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.workflow.Demand;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.ObjDoubleConsumer;

/**
 * Sizes the pools. An elastic one gets nodes for the work that is ready or near, and gives back those that are idle or
 * too close to their time limit. Any other has each node started again when it is lost.
 */
public final class Autoscaler {
    /** A node idles for as long as a new one takes to come, within these bounds. */
    private static final double LEAST_IDLE_SECONDS = 5;

    private static final double MOST_IDLE_SECONDS = 300;
    /** A request keeps its place in the queue through a lull of this length. */
    private static final double WITHDRAW_SECONDS = 10;
    /** If work has waited this long with no start, the tasks ahead of it are longer than was thought. */
    private static final double STALLED_SECONDS = 3;

    private final Cluster cluster;
    private final Dispatcher dispatcher;
    private final TransferScheduler transfers;
    private final Durations durations;
    private final NodeRequests requests;
    private final Drains drains;
    private final Lookahead lookahead;
    private final Map<ClusterNode, Double> idleSince = new HashMap<>();
    private final Map<Pool, Double> surplusSince = new HashMap<>();

    public Autoscaler(
            RunState state,
            Dispatcher dispatcher,
            TransferScheduler transfers,
            RunningAttempts attempts,
            Durations durations,
            NodeRequests requests,
            Drains drains) {
        this.cluster = state.cluster();
        this.dispatcher = dispatcher;
        this.transfers = transfers;
        this.durations = durations;
        this.requests = requests;
        this.drains = drains;
        lookahead = new Lookahead(state, attempts, durations);
    }

    /**
     * Costs time in proportion to the nodes and their attempts, so it is done on a tick and not on every event.
     *
     * @param wantedStores those whose nodes are wanted for the files that they may have
     * @param standby by site, an instance elsewhere that it should have a node ready for
     */
    public void scale(double now, Set<Integer> wantedStores, IntFunction<Optional<TaskInstance>> standby) {
        idleSince.keySet().removeIf(node -> !node.isActive());

        Map<Pool, PoolLoad> loads = new LinkedHashMap<>();
        cluster.pools().filter(Pool::isOpen).forEach(pool -> {
            if (pool.spec().elastic()) {
                loads.put(pool, new PoolLoad(pool));
                requests.request(pool, Iterables.filter(wantedStores, pool.vacant()::contains));
            } else {
                requests.request(pool, pool.vacant());
            }
        });
        if (loads.isEmpty()) {
            return;
        }
        loads.keySet().stream().mapToInt(pool -> pool.spec().site()).distinct().forEach(site -> {
            dispatcher.refresh(site);
            dispatcher
                    .queued(site)
                    .forEachLoad(
                            (first, tasks) -> spread(first, site, tasks, loads, (load, nodes) -> load.queued += nodes));
            dispatcher
                    .gathering(site)
                    .forEachLoad((first, tasks) ->
                            spread(first, site, tasks, loads, (load, nodes) -> load.gathering += nodes));
            standby.apply(site)
                    .ifPresent(instance -> spread(instance, site, 1, loads, (load, nodes) -> load.queued += 1));
        });
        foresee(loads, now);
        loads.values().forEach(load -> resize(load, wantedStores, now));
    }

    private void foresee(Map<Pool, PoolLoad> loads, double now) {
        double horizon =
                loads.values().stream().mapToDouble(PoolLoad::horizon).max().orElseThrow();
        for (Lookahead.Span span : lookahead.within(horizon, now)) {
            TaskInstance instance = span.instance();
            if (span.isRunning()) {
                PoolLoad load = loads.get(instance.node().pool());
                if (load != null
                        && span.end() <= load.horizon()
                        && instance.node().isActive()
                        && load.lasts(instance.node(), now)) {
                    load.nearAndLasting -= 1 / load.perNode(instance);
                }
            } else if (cluster.isElastic(instance.site())) {
                spread(instance, instance.site(), dispatcher.load(instance, instance.site()), loads, (load, nodes) -> {
                    if (span.start() <= load.horizon()) {
                        load.near += nodes;
                        load.nearAndLasting += span.end() > load.horizon() ? nodes : 0;
                    }
                });
            }
        }
    }

    /**
     * Counts so many tasks like this one toward the pools that can take them, in the order of the sites file. Pools
     * with resources that they would leave unused come into it only if there is no other.
     */
    private void spread(
            TaskInstance like, int site, double tasks, Map<Pool, PoolLoad> loads, ObjDoubleConsumer<PoolLoad> count) {
        List<PoolLoad> fitting = cluster.poolsAt(site).stream()
                .filter(pool -> loads.containsKey(pool) && pool.serves(like.demand(), durations.required(like, site)))
                .map(pool -> requireNonNull(loads.get(pool)))
                .toList();
        List<PoolLoad> plain = fitting.stream()
                .filter(load ->
                        !like.demand().leavesUnused(load.pool.spec().size().resources()))
                .toList();
        List<PoolLoad> choices = plain.isEmpty() ? fitting : plain;
        double left = tasks;
        for (int i = 0; i < choices.size() && left > 0; i++) {
            PoolLoad load = choices.get(i);
            double taken = i == choices.size() - 1 ? left : Math.min(left, load.room() * load.perNode(like));
            count.accept(load, taken / load.perNode(like));
            load.consider(like, durations.expected(like, site));
            left -= taken;
        }
    }

    private void resize(PoolLoad load, Set<Integer> wantedStores, double now) {
        Pool pool = load.pool;
        Demand demand = load.briefest == null ? Demand.ONE_CORE : load.briefest.demand();
        releaseIdle(load, now);
        List<ClusterNode> lasting = pool.live().stream()
                .filter(node -> dispatcher.takesWork(node) && load.lasts(node, now))
                .toList();
        double free = lasting.stream()
                .mapToDouble(
                        node -> node.capacity().freeShare(demand, pool.spec().size()))
                .sum();
        // While a node idles for want of inputs, more nodes would only idle too.
        double missing = load.queued + Math.max(0, (free < 1 ? load.gathering : 0) + load.nearAndLasting - free);
        boolean flowing =
                lasting.stream().anyMatch(node -> now - Math.max(node.joinedAt(), node.lastStart()) < STALLED_SECONDS);
        long wanted = flowing ? Math.round(missing) : roundUp(missing);
        requests.request(
                pool,
                Iterables.limit(
                        pool.vacant(),
                        Ints.saturatedCast(Math.max(0, wanted - pool.requested().size()))));

        long useful = roundUp(load.queued + Math.max(0, load.gathering + load.near - free));
        List<Integer> spare = pool.requested().keySet().stream()
                .filter(store -> !wantedStores.contains(store))
                .skip(useful)
                .toList();
        if (spare.isEmpty()) {
            surplusSince.remove(pool);
        } else if (now - surplusSince.computeIfAbsent(pool, unused -> now) >= WITHDRAW_SECONDS) {
            spare.forEach(store -> requests.withdraw(pool, store));
        }
    }

    /** Sums of shares are not exact. */
    private static long roundUp(double nodes) {
        return (long) Math.ceil(nodes - 1e-9);
    }

    private void releaseIdle(PoolLoad load, double now) {
        long toKeep = roundUp(load.near + Math.min(1, load.gathering));
        double patience = Doubles.constrainToRange(load.pool.typicalWait(), LEAST_IDLE_SECONDS, MOST_IDLE_SECONDS);
        for (ClusterNode node : List.copyOf(load.pool.live())) {
            if (!node.isActive() || !node.capacity().isIdle() || transfers.involves(node)) {
                idleSince.remove(node);
                continue;
            }
            double idle = now - Math.max(node.lastStart(), idleSince.computeIfAbsent(node, unused -> now));
            boolean hasTime = load.briefest == null || durations.endsInTime(load.briefest, node);
            if (load.queued > 0 && isTooShortForTheQueue(node)) {
                if (node.lastStart() < node.joinedAt()) {
                    requests.cameTooShort(node);
                }
                drains.begin(node);
            } else if (hasTime && (load.queued > 0 || toKeep-- > 0)) {
                idleSince.remove(node);
            } else if (idle >= patience) {
                drains.begin(node);
            }
        }
    }

    private boolean isTooShortForTheQueue(ClusterNode node) {
        List<TaskInstance> fitting = dispatcher
                .queued(node.site())
                .groups()
                .map(ReadyQueue.Group::first)
                .filter(first -> node.fits(first.demand()))
                .toList();
        return !fitting.isEmpty() && fitting.stream().noneMatch(first -> durations.endsInTime(first, node));
    }
}
