package dev.farflow.internal.core.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.farflow.internal.workflow.Demand;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stores, pools and nodes of each site. A node store has at most one live node at a time. */
public final class Cluster {
    private static final class Members {
        /** The active nodes that have slots. */
        final List<ClusterNode> workers = new ArrayList<>();
        /** The active nodes that have none, and only keep and send files. */
        final List<ClusterNode> servers = new ArrayList<>();

        final List<ClusterNode> draining = new ArrayList<>();
        /** The active nodes of no pool. */
        final List<ClusterNode> unpooled = new ArrayList<>();

        final List<Pool> pools = new ArrayList<>();
        final Map<StoreSpec.Kind, StoreSpec> siteStores = new EnumMap<>(StoreSpec.Kind.class);
        final BitSet servedStores = new BitSet();
        final BitSet durableStores = new BitSet();
        boolean elastic;

        List<ClusterNode> listOf(ClusterNode node) {
            return !node.isActive() ? draining : node.spec().slots() > 0 ? workers : servers;
        }
    }

    private final Topology topology;
    private final List<Members> sites;
    private final List<StoreSpec> stores = new ArrayList<>();
    private final Map<Integer, ClusterNode> nodes = new HashMap<>();
    private final List<@Nullable ClusterNode> nodeByStore = new ArrayList<>();
    private final Map<Integer, Pool> poolByStore = new HashMap<>();
    private final ListMultimap<Host, ClusterNode> nodesByHost = ArrayListMultimap.create();
    private final Map<Integer, String> lastLosses = new HashMap<>();
    private final BitSet awaitedStores = new BitSet();

    public Cluster(Topology topology) {
        this.topology = topology;
        sites = Stream.generate(Members::new).limit(topology.siteCount()).toList();
    }

    public Topology topology() {
        return topology;
    }

    public void add(StoreSpec store) {
        checkArgument(store.id() == stores.size(), "store %s is out of order", store);
        stores.add(store);
        nodeByStore.add(null);
        Members site = sites.get(store.site());
        site.durableStores.set(store.id(), store.durable());
        if (store.kind() != StoreSpec.Kind.NODE) {
            site.siteStores.put(store.kind(), store);
        }
    }

    /** None of its stores may have had a node yet. */
    public void add(PoolSpec spec) {
        Pool pool = new Pool(spec);
        sites.get(spec.site()).pools.add(pool);
        sites.get(spec.site()).elastic |= spec.elastic();
        spec.stores().forEach(store -> poolByStore.put(store, pool));
    }

    /** Whether a node of this id has ever joined. */
    public boolean knows(int id) {
        return nodes.containsKey(id);
    }

    /** Makes the node active. It is the node that knows whether its store is durable. */
    public ClusterNode join(NodeSpec spec, double now) {
        int store = spec.store().id();
        checkState(!knows(spec.id()) && nodeOn(store) == null, "node %s cannot join", spec);
        Pool pool = poolOf(store);
        ClusterNode node = new ClusterNode(spec, pool, now);
        Members site = sites.get(spec.site());
        nodes.put(spec.id(), node);
        site.listOf(node).add(node);
        if (pool == null) {
            site.unpooled.add(node);
        } else if (pool.join(node, now)) {
            node.cameAsRequested(pool.typicalWait());
        }
        stores.set(store, spec.store());
        site.durableStores.set(store, spec.store().durable());
        site.servedStores.set(store);
        nodeByStore.set(store, node);
        spec.hosts().forEach(host -> nodesByHost.put(host, node));
        return node;
    }

    public void drain(ClusterNode node) {
        unlist(node);
        node.enter(ClusterNode.State.DRAINING);
        sites.get(node.site()).draining.add(node);
    }

    public void remove(ClusterNode node) {
        unlist(node);
        node.enter(ClusterNode.State.LOST);
        sites.get(node.site()).servedStores.clear(node.store());
        nodeByStore.set(node.store(), null);
        node.spec().hosts().forEach(host -> nodesByHost.remove(host, node));
        Optional.ofNullable(node.pool()).ifPresent(pool -> pool.leave(node));
    }

    private void unlist(ClusterNode node) {
        sites.get(node.site()).listOf(node).remove(node);
        sites.get(node.site()).unpooled.remove(node);
    }

    public void close(Pool pool) {
        pool.close();
    }

    public void noteLoss(StoreSpec store, String cause) {
        lastLosses.put(store.site(), "node " + store.name() + ": " + cause);
    }

    /** Which node of the site was lost last, and why, as the end of a sentence. Empty if none was. */
    public String lastLoss(int site) {
        return lastLosses.containsKey(site) ? " (" + lastLosses.get(site) + ")" : "";
    }

    public ClusterNode node(int id) {
        return requireNonNull(nodes.get(id), "an unknown node");
    }

    /** The live node of a store, if it has one. */
    public @Nullable ClusterNode nodeOn(int store) {
        return nodeByStore.get(store);
    }

    public @Nullable Pool poolOf(int store) {
        return poolByStore.get(store);
    }

    /** A view, in the order of adding. */
    public List<Pool> poolsAt(int site) {
        return Collections.unmodifiableList(sites.get(site).pools);
    }

    public Stream<Pool> pools() {
        return sites.stream().flatMap(site -> site.pools.stream());
    }

    /** Whether the site has a pool that grows and shrinks. */
    public boolean isElastic(int site) {
        return sites.get(site).elastic;
    }

    /** A view of the active nodes that have slots, in the order of joining. */
    public List<ClusterNode> workersAt(int site) {
        return Collections.unmodifiableList(sites.get(site).workers);
    }

    public Stream<ClusterNode> workers() {
        return sites.stream().flatMap(site -> site.workers.stream());
    }

    public boolean hasWorker(int site) {
        return !sites.get(site).workers.isEmpty();
    }

    public List<ClusterNode> activeOn(Host host) {
        return nodesByHost.get(host).stream().filter(ClusterNode::isActive).toList();
    }

    public int activeSlots(int site) {
        return workersAt(site).stream().mapToInt(node -> node.spec().slots()).sum();
    }

    public boolean hasLiveNode(int site) {
        return !sites.get(site).servedStores.isEmpty();
    }

    /** Whether the site has no live node, but one is being started whether or not there is work for it. */
    public boolean isAwaited(int site) {
        return !hasLiveNode(site) && restartsANode(site);
    }

    /** Whether the site has a node that is started again whenever it is lost. */
    public boolean restartsANode(int site) {
        return poolsAt(site).stream()
                .anyMatch(pool -> pool.isOpen() && !pool.spec().elastic());
    }

    /** Says whether the store of a lost node is expected back with its files, once the node has been started again. */
    public void setAwaited(int store, boolean awaited) {
        awaitedStores.set(store, awaited);
    }

    /** Whether a node that is yet to join will be able to read the store. */
    public boolean isAwaited(StoreSpec store) {
        return awaitedStores.get(store.id()) || isAwaited(store.site());
    }

    /** Whether the site has a node for a task of this demand that needs so many seconds there, or can get one. */
    public boolean serves(int site, Demand demand, double seconds) {
        Members members = sites.get(site);
        for (ClusterNode node : members.unpooled) {
            if (node.fits(demand)) {
                return true;
            }
        }
        for (Pool pool : members.pools) {
            if (pool.serves(demand, seconds)) {
                return true;
            }
        }
        return false;
    }

    /** An active node of the site that fits the demand. Successive turns spread over the nodes. */
    public @Nullable ClusterNode worker(int site, int turn, Demand demand) {
        List<ClusterNode> workers = sites.get(site).workers;
        for (int step = 0; step < workers.size(); step++) {
            ClusterNode node = workers.get((turn + step) % workers.size());
            if (node.fits(demand)) {
                return node;
            }
        }
        return null;
    }

    /** An active node of the site that has no slots. At a batch site, it outlasts the jobs. */
    public @Nullable ClusterNode server(int site) {
        return Iterables.getFirst(sites.get(site).servers, null);
    }

    /** A live node of the store's site, to receive a file: the store's own, if that is active. */
    public @Nullable ClusterNode copierNear(StoreSpec store) {
        ClusterNode own = nodeOn(store.id());
        return own != null && own.isActive()
                ? own
                : copier(store.site(), store.kind() == StoreSpec.Kind.NODE ? store.id() : 0);
    }

    /** A live node of the site: a worker if possible, and a draining one last. Successive turns spread over the nodes. */
    public @Nullable ClusterNode copier(int site, long turn) {
        Members members = sites.get(site);
        List<ClusterNode> choices = !members.workers.isEmpty()
                ? members.workers
                : members.servers.isEmpty() ? members.draining : members.servers;
        return choices.isEmpty() ? null : choices.get((int) (turn % choices.size()));
    }

    public int storeCount() {
        return stores.size();
    }

    public StoreSpec store(int id) {
        return stores.get(id);
    }

    public Optional<StoreSpec> storage(int site) {
        return Optional.ofNullable(sites.get(site).siteStores.get(StoreSpec.Kind.STORAGE));
    }

    public @Nullable StoreSpec data(int site) {
        return sites.get(site).siteStores.get(StoreSpec.Kind.DATA);
    }

    /** The store that stands for the workflow's folder. */
    public StoreSpec homeFolder() {
        return requireNonNull(sites.get(topology.home()).siteStores.get(StoreSpec.Kind.USER));
    }

    /** Whether some live node can read the store. */
    public boolean isReachable(int store) {
        return nodeOn(store) != null
                || (store(store).durable() && hasLiveNode(store(store).site()));
    }

    /** Whether some live node of the site can read one of these stores. */
    public boolean reachesAny(int site, BitSet among) {
        Members members = sites.get(site);
        return among.intersects(members.servedStores) || (hasLiveNode(site) && among.intersects(members.durableStores));
    }
}
