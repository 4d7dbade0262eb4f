package dev.farflow.internal.core.task;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.PipelineDepth;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.workflow.Demand;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives slots to queued instances. A node serves those that prefer its store first, then any of its site, and last, if
 * its site has nothing queued that belongs there, the instances elsewhere that may change site.
 */
public final class Dispatcher {
    /** Less work than this for each slot is not worth a node's start. */
    private static final double FULL_LOAD_SECONDS = 10;

    private static final class SiteQueue {
        final ReadyQueue queue = new ReadyQueue();
        /** The instances that wait for inputs. They are kept only at a site with pools, which may have to act on them. */
        final ReadyQueue gathering = new ReadyQueue();
        /** The instances queued at other sites that this one may take when it is idle. */
        final ReadyQueue offered = new ReadyQueue();
        /** By store, the nodes that take work and have a free core. */
        final BitSet freeNodes = new BitSet();
        /** By store, the nodes that may be able to take what they could not before. */
        final BitSet changedNodes = new BitSet();
        /** The queue has something of a new kind, which any free node may be able to take. */
        boolean hasNews;
    }

    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final FetchPolicy fetching;
    private final Durations durations;
    private final List<SiteQueue> sites;
    private final Map<Integer, ReadyQueue> byStore = new HashMap<>();
    private final BitSet fullStores = new BitSet();

    public Dispatcher(RunState state, FetchPolicy fetching, Durations durations) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.fetching = fetching;
        this.durations = durations;
        sites = Stream.generate(SiteQueue::new)
                .limit(cluster.topology().siteCount())
                .toList();
    }

    private ReadyQueue queueOf(int store) {
        return byStore.computeIfAbsent(store, id -> new ReadyQueue());
    }

    private void issueTicket(TaskInstance instance) {
        int site = instance.site();
        int timeClass = 0;
        if (cluster.isElastic(site)) {
            instance.inputBytes = catalog.bytesRead(instance.task());
            timeClass = Math.getExponent(Math.max(1, durations.expected(instance, site)));
        }
        instance.ticket = new ReadyQueue.Ticket(
                new ReadyQueue.Needs(
                        instance.demand(),
                        graph.allowedSites(instance.task()),
                        timeClass,
                        instance.offer.indifferent()),
                cluster.isElastic(site) ? load(instance, site) : 1);
    }

    /** How much of its slots an instance is reason to ask for. One of unknown length may be long. */
    public double load(TaskInstance instance, int site) {
        return Math.min(1, durations.known(instance, site).orElse(FULL_LOAD_SECONDS) / FULL_LOAD_SECONDS);
    }

    void addGathering(TaskInstance instance) {
        if (!cluster.poolsAt(instance.site()).isEmpty()) {
            issueTicket(instance);
            sites.get(instance.site()).gathering.add(instance);
        }
    }

    /** Queues an instance at its site, and offers it to a set of other sites. */
    void add(TaskInstance instance, Offer offer) {
        SiteQueue site = sites.get(instance.site());
        instance.offer = offer;
        issueTicket(instance);
        queueOf(instance.store().id()).add(instance);
        site.hasNews |= site.queue.add(instance);
        site.changedNodes.set(instance.store().id());
        for (long left = offer.otherSites(); left != 0; left = SiteSets.rest(left)) {
            sites.get(SiteSets.first(left)).offered.add(instance);
        }
    }

    /** Takes a gathering or queued instance out of its queues. It does nothing to any other. */
    void remove(TaskInstance instance) {
        if (instance.ticket == null) {
            return;
        }
        SiteQueue site = sites.get(instance.site());
        if (instance.state() == TaskState.GATHERING) {
            site.gathering.remove(instance);
        } else {
            queueOf(instance.store().id()).remove(instance);
            site.hasNews |= site.queue.isLong();
            site.queue.remove(instance);
            for (long left = instance.offer.otherSites(); left != 0; left = SiteSets.rest(left)) {
                sites.get(SiteSets.first(left)).offered.remove(instance);
            }
        }
        instance.ticket = null;
    }

    void release(ClusterNode node, Demand demand) {
        node.capacity().release(demand);
        refresh(node);
    }

    /** Call it when the node's state has changed. */
    public void refresh(ClusterNode node) {
        noteFreeCores(node.site(), node.store());
        sites.get(node.site()).changedNodes.set(node.store());
    }

    /** Has every free node of the site look at the queue again, for when time or the site's other nodes have changed. */
    public void refresh(int site) {
        sites.get(site).hasNews = true;
    }

    private void noteFreeCores(int site, int store) {
        ClusterNode node = cluster.nodeOn(store);
        sites.get(site)
                .freeNodes
                .set(store, node != null && takesWork(node) && node.capacity().freeCores() > 0);
    }

    /** A node whose store is full is given no work. */
    public void setFull(ClusterNode node, boolean full) {
        if (fullStores.get(node.store()) != full) {
            fullStores.set(node.store(), full);
            refresh(node);
        }
    }

    public boolean takesWork(ClusterNode node) {
        return node.isActive() && !fullStores.get(node.store());
    }

    public boolean isEmpty() {
        return sites.stream().allMatch(site -> site.queue.isEmpty());
    }

    /** The instances that wait for slots at the site. */
    public ReadyQueue queued(int site) {
        return sites.get(site).queue;
    }

    /** The instances that wait for their inputs at a site with pools. */
    public ReadyQueue gathering(int site) {
        return sites.get(site).gathering;
    }

    /** Gives a queued instance its slots on a node. */
    void assign(TaskInstance instance, ClusterNode node) {
        remove(instance);
        instance.bind(node);
        node.capacity().occupy(instance.demand());
        noteFreeCores(node.site(), node.store());
    }

    /** The free cores of a site that has nothing queued. */
    public int idleCores(int site) {
        return sites.get(site).queue.isEmpty()
                ? freeNodes(site).mapToInt(node -> node.capacity().freeCores()).sum()
                : 0;
    }

    /** A node of the site that could start the instance now. */
    public Optional<ClusterNode> freeNodeFor(TaskInstance instance, int site) {
        return freeNodes(site).filter(node -> admits(node, instance)).findFirst();
    }

    private Stream<ClusterNode> freeNodes(int site) {
        return sites.get(site).freeNodes.stream().mapToObj(store -> requireNonNull(cluster.nodeOn(store)));
    }

    private boolean admits(ClusterNode node, TaskInstance instance) {
        return node.capacity().admits(instance.demand())
                && durations.endsInTime(instance, node)
                && !isTooGood(node, instance);
    }

    /** A job with GPUs, say, is not kept going by work that needs none, while the site has a plainer one that can do it. */
    private boolean isTooGood(ClusterNode node, TaskInstance instance) {
        return node.isElastic()
                && instance.demand().leavesUnused(node.spec().resources())
                && cluster.poolsAt(node.site()).stream()
                        .anyMatch(pool -> !pool.live().isEmpty()
                                && !instance.demand()
                                        .leavesUnused(pool.spec().size().resources())
                                && pool.serves(instance.demand(), durations.required(instance, node.site())));
    }

    /** Returns the instances that have got slots, each bound to its node. */
    List<TaskInstance> dispatch() {
        List<TaskInstance> assigned = new ArrayList<>();
        for (SiteQueue site : sites) {
            if (site.hasNews || !site.changedNodes.isEmpty()) {
                dispatch(site, assigned);
            }
        }
        for (SiteQueue site : sites) {
            if (!site.offered.isEmpty() && site.queue.mostUrgent(queued -> !queued.offer.indifferent()) == null) {
                fill(site, site.freeNodes, site.offered, store -> site.offered, assigned);
            }
        }
        return assigned;
    }

    private void dispatch(SiteQueue site, List<TaskInstance> assigned) {
        fill(site, site.changedNodes, site.queue, this::queueOf, assigned);
        fill(site, site.hasNews ? site.freeNodes : site.changedNodes, site.queue, store -> site.queue, assigned);
        site.changedNodes.stream().forEach(store -> sendAhead(site, store, assigned));
        site.changedNodes.clear();
        site.hasNews = site.queue.isLong() && site.hasNews && !assigned.isEmpty();
    }

    /** Offers the free nodes among these one instance each in turn, while the pool lasts and any of them takes one. */
    private void fill(
            SiteQueue site,
            BitSet stores,
            ReadyQueue pool,
            IntFunction<ReadyQueue> queues,
            List<TaskInstance> assigned) {
        for (int before = -1; before < assigned.size(); ) {
            before = assigned.size();
            for (int store = stores.nextSetBit(0);
                    store >= 0 && !pool.isEmpty();
                    store = stores.nextSetBit(store + 1)) {
                ClusterNode node = cluster.nodeOn(store);
                TaskInstance instance =
                        node != null && site.freeNodes.get(store) ? next(queues.apply(store), node) : null;
                if (node != null && instance != null) {
                    assign(instance, node);
                    assigned.add(instance);
                }
            }
        }
    }

    /** On demand, a site puts first its own instances that are near their inputs, and other sites' that are not. */
    private @Nullable TaskInstance next(ReadyQueue queue, ClusterNode node) {
        TaskInstance preferred = fetching.isOnDemand()
                ? queue.mostUrgent(
                        queued -> queued.offer.indifferent() == (queued.site() != node.site()) && admits(node, queued))
                : null;
        return preferred != null ? preferred : queue.mostUrgent(queued -> admits(node, queued));
    }

    /** Stops at a task that is not plain, which would never get slots if plain ones kept passing them on. */
    private void sendAhead(SiteQueue site, int store, List<TaskInstance> assigned) {
        ClusterNode node = cluster.nodeOn(store);
        while (node != null && takesWork(node) && node.capacity().admitsAhead()) {
            ReadyQueue own = queueOf(store);
            TaskInstance first = site.queue.mostUrgent();
            TaskInstance next = own.isEmpty() ? first : own.mostUrgent();
            if (first == null
                    || next == null
                    || !first.demand().isPlain()
                    || !next.demand().isPlain()
                    || !isCheapToTakeBack(next, node)
                    || !durations.endsInTime(next, node)
                    || isTooGood(node, next)) {
                return;
            }
            assign(next, node);
            assigned.add(next);
        }
    }

    private boolean isCheapToTakeBack(TaskInstance instance, ClusterNode node) {
        return !fetching.fetchesLate(instance.site())
                && PipelineDepth.suits(instance.seconds(), catalog.bytesMissingIn(instance.task(), node.store()));
    }
}
