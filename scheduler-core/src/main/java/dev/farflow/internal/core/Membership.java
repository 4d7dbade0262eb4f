package dev.farflow.internal.core;

import com.google.common.primitives.Ints;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.Pool;
import dev.farflow.internal.core.cluster.Topology;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.provisioning.NodeRequests;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.core.task.AttemptResults;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.Lifecycle;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.RunningAttempts;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.core.task.WaitingRequests;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows nodes as they join, fall silent, are lost and are released. A change costs time in proportion to the node's
 * own work and files. Only when a site gains or loses a whole kind of node does it look at every task or request.
 */
final class Membership {
    private static final double SILENCE_SECONDS = 45;
    /** A longer gap between ticks means that the coordinator itself was asleep, which is no node's fault. */
    private static final double LONGEST_TICK_SECONDS = 1;

    private static final double RECALL_SECONDS = 10;
    private static final int MOST_REQUEUED = 10_000;

    /** The parts of the core that have work on nodes. */
    record Work(
            Lifecycle lifecycle,
            TransferScheduler transfers,
            Dispatcher dispatcher,
            RunningAttempts attempts,
            AttemptResults results,
            WaitingRequests waiting) {}

    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final StepQueue steps;
    private final Work work;
    private final NodeRequests requests;
    private final AwaitedStores awaited;

    /** The seconds for which the coordinator has been awake. */
    private double awake;
    /** By node, when it joined or last sent a heartbeat. The longest silent comes first. */
    private final Map<Integer, Double> lastHeard = new LinkedHashMap<>();
    /** By store, a remote node that was given up for its silence, with the time at which it may next be recalled. */
    private final Map<Integer, Recall> recallable = new HashMap<>();

    private record Recall(int node, double notBefore) {}

    Membership(RunState state, Work work, NodeRequests requests, AwaitedStores awaited) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.steps = state.steps();
        this.work = work;
        this.requests = requests;
        this.awaited = awaited;
    }

    void join(NodeSpec spec, Map<String, Long> holdings) {
        if (cluster.knows(spec.id())) {
            return;
        }
        int store = spec.store().id();
        int site = spec.site();
        ClusterNode replaced = cluster.nodeOn(store);
        List<Boolean> before = presence(site);
        // What is known of a durable store still holds, and a listing may be older than that.
        boolean known =
                cluster.store(store).durable() && spec.store().durable() && replaced == null && !isUntried(store);
        if (replaced != null) {
            leave(replaced);
        }
        recallable.remove(store);
        awaited.remove(store);
        ClusterNode node = cluster.join(spec, steps.now());
        work.dispatcher().refresh(node);
        heard(node.id());
        if (graph.taskCount() > 0 && !node.isElastic()) {
            steps.tell("node " + node.name() + " has joined");
        }
        int[] files = known ? new int[0] : relist(store, holdings);
        if (replaced != null) {
            evacuate(replaced, new Event.NodeLost(replaced.id(), "its agent has joined again"));
        }
        review(site, before, files);
        if (catalog.knowsHosts()) {
            preferHost(spec);
        }
    }

    private boolean isUntried(int store) {
        Pool pool = cluster.poolOf(store);
        return pool == null || pool.isUntried(store);
    }

    /** Returns the files that the store has lost or gained. */
    private int[] relist(int store, Map<String, Long> holdings) {
        int[] before = catalog.filesIn(store);
        catalog.clear(store);
        catalog.addHoldings(store, holdings);
        return Ints.concat(before, catalog.filesIn(store));
    }

    /** Work that was queued before the node had a name may find its input on this very host. */
    private void preferHost(NodeSpec node) {
        work.dispatcher()
                .queued(node.site())
                .groups()
                .flatMap(group -> group.mostUrgentFirst().limit(MOST_REQUEUED))
                .filter(instance ->
                        Arrays.stream(graph.reads(instance.task())).anyMatch(file -> catalog.liesOn(file, node)))
                .toList()
                .forEach(instance -> work.lifecycle().move(instance, instance.store()));
    }

    void heard(int id) {
        ClusterNode node = cluster.node(id);
        Recall recall = recallable.get(node.store());
        if (node.isLive()) {
            lastHeard.remove(id);
            lastHeard.put(id, awake);
        } else if (recall != null && recall.node() == id && steps.now() >= recall.notBefore()) {
            recallable.put(node.store(), new Recall(id, steps.now() + RECALL_SECONDS));
            steps.emit(new Action.Recall(node.spec()));
        }
    }

    void tick(double now) {
        double passed = Math.min(now - steps.now(), LONGEST_TICK_SECONDS);
        awake += passed;
        for (int id : lastHeard.entrySet().stream()
                .takeWhile(heard -> awake - heard.getValue() > SILENCE_SECONDS)
                .map(Map.Entry::getKey)
                .toList()) {
            lose(new Event.NodeLost(id, "no heartbeat for " + (int) SILENCE_SECONDS + " s"));
            if (cluster.node(id).spec().remote()) {
                recallable.put(cluster.node(id).store(), new Recall(id, 0));
            }
        }
        awaited.tick(passed).forEach(this::loseStore);
    }

    void lose(Event.NodeLost loss) {
        ClusterNode node = cluster.node(loss.node());
        recallable.computeIfPresent(node.store(), (store, recall) -> recall.node() == node.id() ? null : recall);
        if (!node.isLive()) {
            return;
        }
        Pool pool = node.pool();
        steps.tell("node " + node.name() + " is lost: " + loss.cause()
                + (pool == null || pool.spec().elastic() ? "" : "; it is started again"));
        cluster.noteLoss(node.spec().store(), loss.cause());
        remove(node, loss);
        requests.lost(node);
        closeIfExhausted(pool);
    }

    /** For a drained node that has nothing more to do. */
    void release(ClusterNode node) {
        remove(node, new Event.NodeLost(node.id(), "it was released"));
        steps.emit(new Action.ReleaseNode(node.spec().store()));
        requests.released(node);
    }

    private void remove(ClusterNode node, Event.NodeLost loss) {
        List<Boolean> before = presence(node.site());
        int[] files = new int[0];
        leave(node);
        boolean durable = node.spec().store().durable();
        if (!durable && node.pool() != null && !node.isElastic()) {
            awaited.add(node);
            files = catalog.filesIn(node.store());
        } else if (!durable) {
            files = relist(node.store(), Map.of());
        }
        haltIfHomeIsGone(node.site());
        evacuate(node, loss);
        if (node.pool() == null) {
            work.lifecycle().leaveIfUnserved(node.site());
        }
        review(node.site(), before, files);
    }

    private void leave(ClusterNode node) {
        lastHeard.remove(node.id());
        cluster.remove(node);
        work.dispatcher().refresh(node);
    }

    private void evacuate(ClusterNode node, Event.NodeLost loss) {
        work.attempts().on(node).stream()
                .sorted(TaskInstance.MOST_URGENT_FIRST)
                .forEach(instance -> work.results().interrupted(instance, loss));
        work.lifecycle().unstage(node);
        work.attempts().forgetOn(node);
        work.transfers().abandon(node);
    }

    void refused(Event.NodeRefused refusal) {
        if (requests.refused(refusal)) {
            work.waiting().review(cluster.store(refusal.store()).site());
            closeIfExhausted(cluster.poolOf(refusal.store()));
        }
    }

    void closeIfExhausted(@Nullable Pool pool) {
        if (pool != null && requests.isExhausted(pool)) {
            int site = pool.spec().site();
            // A batch site's jobs are submitted through its login node.
            if (pool.spec().size().cores() == 0) {
                cluster.poolsAt(site).stream()
                        .filter(other -> other.spec().elastic())
                        .forEach(cluster::close);
            }
            cluster.close(pool);
            steps.tell("site " + cluster.topology().name(site) + " gets no more nodes like "
                    + cluster.store(pool.spec().stores().get(0)).name() + ", since they keep failing");
            haltIfHomeIsGone(site);
            pool.spec().stores().stream().filter(awaited::remove).forEach(this::loseStore);
            work.lifecycle().leaveIfUnserved(site);
            work.waiting().reviewAll();
        }
    }

    void loseStore(int store) {
        if (cluster.nodeOn(store) == null) {
            int site = cluster.store(store).site();
            awaited.remove(store);
            review(site, presence(site), relist(store, Map.of()));
        }
    }

    private void haltIfHomeIsGone(int site) {
        Topology topology = cluster.topology();
        if (site == topology.home()
                && topology.resultsComeHome()
                && !cluster.hasLiveNode(site)
                && !cluster.isAwaited(site)) {
            steps.fail(Failure.of(
                    Failure.Kind.SYSTEM,
                    "the home site has no node left, so no result can be delivered" + cluster.lastLoss(site)));
            work.lifecycle().halt();
            work.transfers().withdrawAll();
        }
    }

    /** Whether the site can send a file, and whether it is sent inputs. */
    private List<Boolean> presence(int site) {
        return List.of(cluster.hasLiveNode(site), cluster.hasWorker(site));
    }

    private void review(int site, List<Boolean> presenceBefore, int[] changedFiles) {
        if (presence(site).equals(presenceBefore)) {
            work.waiting().review(site);
        } else {
            work.waiting().reviewAll();
        }
        Arrays.stream(changedFiles).forEach(work.lifecycle()::replicaLost);
    }
}
