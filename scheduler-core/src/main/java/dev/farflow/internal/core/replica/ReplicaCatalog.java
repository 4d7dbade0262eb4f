package dev.farflow.internal.core.replica;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.primitives.ImmutableIntArray;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.reuse.RecoveredState;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.ReplicaKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Each file's current version and the stores that hold it, indexed both ways. A replica in a durable store stays on
 * record while no node can reach it.
 */
public final class ReplicaCatalog {
    private static final BitSet NO_STORES = new BitSet(0);

    private static final class FileState {
        /** Shared among files, so it is replaced and never changed. */
        BitSet stores = NO_STORES;

        @Nullable
        Version version;

        long nativeSites;
        Set<Host> hosts = Set.of();
        Set<Integer> deliveredTo = Set.of();
        boolean everDelivered;
    }

    private static final class StoreState {
        /** The set of this store alone, which most of its files have. */
        final BitSet alone = new BitSet(0);

        /** With those that it has lost since they were last listed, and so with some twice. */
        ImmutableIntArray.Builder files = ImmutableIntArray.builder();

        long bytes;

        StoreState(int store) {
            alone.set(store);
        }
    }

    private final TaskGraph graph;
    private final Cluster cluster;
    private final List<FileState> files = new ArrayList<>();
    private final List<StoreState> stores = new ArrayList<>();
    private final UnclaimedReplicas unclaimed = new UnclaimedReplicas();
    private final Map<String, Set<Host>> hostsByKey = new HashMap<>();
    /** Brought up to date only when a listing comes, since most runs have none after their start. */
    private final Map<String, Integer> filesByKey = new HashMap<>();

    private final BitSet unindexed = new BitSet();
    private boolean knowsHosts;

    public ReplicaCatalog(TaskGraph graph, Cluster cluster) {
        this.graph = graph;
        this.cluster = cluster;
    }

    /** Takes in the files that the graph has gained, with the versions of the inputs among them. */
    public void addFiles(RecoveredState past) {
        while (files.size() < graph.fileCount()) {
            files.add(new FileState());
        }
        past.results().keySet().forEach(file -> files.get(file).everDelivered = true);
        past.inputs().forEach((file, version) -> {
            setVersion(file, version);
            addHosts(file, graph.file(file).hosts());
            for (int store : graph.file(file).userStores()) {
                setReplica(file, store, true);
                setNative(file, cluster.store(store).site(), true);
            }
        });
    }

    private StoreState stateOf(int store) {
        while (stores.size() <= store) {
            stores.add(new StoreState(stores.size()));
        }
        return stores.get(store);
    }

    /** Takes in a listing of replicas by key and size. */
    public void addHoldings(int store, Map<String, Long> holdings) {
        if (holdings.isEmpty()) {
            return;
        }
        unclaimed.add(store, holdings);
        unindexed.stream().filter(this::isKnown).forEach(file -> filesByKey.put(key(file), file));
        unindexed.clear();
        for (String key : holdings.keySet()) {
            Integer file = filesByKey.get(key);
            if (file != null && isKnown(file)) {
                claim(file);
            }
        }
    }

    /** Notes where a distributed file system keeps the replicas that are about to be listed. */
    public void addHosts(Map<String, Set<Host>> byKey) {
        hostsByKey.putAll(byKey);
    }

    private void claim(int file) {
        for (int store : unclaimed.claim(graph.path(file), version(file))) {
            setReplica(file, store, true);
            if (cluster.store(store).kind() == StoreSpec.Kind.STORAGE) {
                addHosts(file, hostsByKey.getOrDefault(key(file), Set.of()));
            }
        }
    }

    private void addHosts(int file, Set<Host> hosts) {
        if (!hosts.isEmpty()) {
            files.get(file).hosts = Set.copyOf(Sets.union(files.get(file).hosts, hosts));
            knowsHosts = true;
        }
    }

    /** Whether a distributed file system has said where it keeps any file. */
    public boolean knowsHosts() {
        return knowsHosts;
    }

    /** Whether the site's distributed file system keeps the file on the node's own disk. */
    public boolean liesOn(int file, NodeSpec node) {
        return !Collections.disjoint(files.get(file).hosts, node.hosts());
    }

    public Set<Host> hosts(int file) {
        return files.get(file).hosts;
    }

    /** Forgets all that a store holds. */
    public void clear(int store) {
        unclaimed.forget(store);
        Arrays.stream(filesIn(store)).forEach(file -> setReplica(file, store, false));
    }

    public Version version(int file) {
        return requireNonNull(files.get(file).version);
    }

    public List<Version> versions(int[] which) {
        return Arrays.stream(which).mapToObj(this::version).toList();
    }

    /** Whether the file has a version: it is an input, or its task has succeeded. */
    public boolean isKnown(int file) {
        return files.get(file).version != null;
    }

    public boolean isCurrent(int file, Version version) {
        return version.equals(files.get(file).version);
    }

    public boolean needsStaging(int file) {
        return graph.file(file).needsStaging(version(file));
    }

    public String key(int file) {
        return ReplicaKey.of(graph.path(file), version(file));
    }

    /** Replaces or withdraws the version. The old one's replicas are forgotten, and unclaimed ones of the new count. */
    public void setVersion(int file, @Nullable Version version) {
        Arrays.stream(holders(file).toArray()).forEach(store -> setReplica(file, store, false));
        files.get(file).version = version;
        files.get(file).deliveredTo = Set.of();
        files.get(file).hosts = Set.of();
        if (version != null) {
            unindexed.set(file);
            claim(file);
        }
    }

    public void setReplica(int file, int store, boolean present) {
        if (isIn(file, store) != present) {
            FileState state = files.get(file);
            if (state.stores.isEmpty()) {
                state.stores = stateOf(store).alone;
            } else {
                state.stores = (BitSet) state.stores.clone();
                state.stores.set(store, present);
            }
            if (present) {
                stateOf(store).files.add(file);
            }
            stateOf(store).bytes += (present ? 1 : -1) * version(file).bytes();
        }
    }

    public boolean isIn(int file, int store) {
        return files.get(file).stores.get(store);
    }

    /** Whether a task on a node's store can start with the file as it is: in that store, or in the site's data. */
    public boolean isReadableFrom(int file, int store) {
        StoreSpec data = cluster.data(cluster.store(store).site());
        return isIn(file, store) || (data != null && isIn(file, data.id()));
    }

    public IntStream holders(int file) {
        return files.get(file).stores.stream();
    }

    public int[] filesIn(int store) {
        StoreState state = stateOf(store);
        int[] held = state.files.build().stream()
                .filter(file -> isIn(file, store))
                .sorted()
                .distinct()
                .toArray();
        state.files = ImmutableIntArray.builder(held.length).addAll(held);
        return held;
    }

    /** With those of its unclaimed replicas. */
    public long bytesIn(int store) {
        return stateOf(store).bytes + unclaimed.bytesIn(store);
    }

    /** Forgets one of the store's unclaimed replicas, and returns its key. */
    public Optional<String> dropUnclaimed(int store) {
        return unclaimed.dropOne(store);
    }

    /** Whether any store holds the file, even one that no node reaches now. */
    public boolean isKept(int file) {
        return !files.get(file).stores.isEmpty();
    }

    /** Whether some live node can read the file. */
    public boolean isReachable(int file) {
        return holders(file).anyMatch(cluster::isReachable);
    }

    /** Whether some live node can read the file, and may give it to the site. */
    public boolean canReach(int file, int site) {
        return holders(file)
                .anyMatch(store -> cluster.isReachable(store)
                        && graph.file(file).mayGo(cluster.store(store).site(), site));
    }

    /** The site of a store that has the file, and that a node which is yet to join will be able to read. */
    public OptionalInt awaitedSite(int file) {
        return holders(file)
                .mapToObj(cluster::store)
                .filter(cluster::isAwaited)
                .mapToInt(StoreSpec::site)
                .findFirst();
    }

    /** Whether a live node of the site can read the file. */
    public boolean isAtSite(int file, int site) {
        return cluster.reachesAny(site, files.get(file).stores);
    }

    /** The set of the sites at which a live node can read the file. */
    public long sitesWith(int file) {
        return holders(file)
                .filter(cluster::isReachable)
                .mapToLong(store -> SiteSets.only(cluster.store(store).site()))
                .reduce(0, (a, b) -> a | b);
    }

    /** The set of the sites that made the file or held it at the start. */
    public long nativeSites(int file) {
        return files.get(file).nativeSites;
    }

    public void setNative(int file, int site, boolean value) {
        long others = nativeSites(file) & ~SiteSets.only(site);
        files.get(file).nativeSites = value ? others | SiteSets.only(site) : others;
    }

    public void setDelivered(int file, int store) {
        FileState state = files.get(file);
        state.deliveredTo = Set.copyOf(Sets.union(state.deliveredTo, Set.of(store)));
        state.everDelivered |= cluster.store(store).kind() == StoreSpec.Kind.USER;
    }

    /** Whether the file has been put in one of the user's places, whatever the user has done with it since. */
    public boolean isDelivered(int file, int store) {
        return files.get(file).deliveredTo.contains(store);
    }

    /** Whether the file has reached a place for publishing, by any of its stores. */
    public boolean isPublished(int file, List<Integer> ways) {
        return ways.stream().anyMatch(store -> isDelivered(file, store));
    }

    /** Whether the file has reached the workflow's folder if it must, and each place at which it is published. */
    public boolean hasReachedUser(int file) {
        FileSpec spec = graph.file(file);
        return (spec.goal() != FileSpec.Goal.DELIVER
                        || isDelivered(file, cluster.homeFolder().id()))
                && spec.publications().stream().allMatch(ways -> isPublished(file, ways));
    }

    /** Whether any version of a result has been in the workflow's folder. */
    boolean wasEverDelivered(int file) {
        return files.get(file).everDelivered;
    }

    /** The size of all that a task reads. */
    public long bytesRead(int task) {
        return Arrays.stream(graph.reads(task))
                .mapToLong(file -> graph.file(file).bytesRead(version(file)))
                .sum();
    }

    /** The size of what must be copied to a store before the task can run on it. */
    public long bytesMissingIn(int task, int store) {
        return Arrays.stream(graph.reads(task))
                .filter(file -> !isReadableFrom(file, store) && needsStaging(file))
                .mapToLong(file -> version(file).bytes())
                .sum();
    }

    /** The size of a task's inputs that are at a site. */
    public long bytesAt(int task, int site) {
        return Arrays.stream(graph.reads(task))
                .filter(file -> isAtSite(file, site))
                .mapToLong(file -> version(file).bytes())
                .sum();
    }
}
