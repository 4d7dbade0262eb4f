package dev.farflow.internal.core;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.RunningAttempts;
import dev.farflow.internal.core.task.TaskState;
import dev.farflow.internal.core.task.TaskTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Keeps each store under its cap by evicting what nothing needs, and keeps work from a node while its own is over. */
final class StoreEviction {
    /** Eviction stops at this share of the cap, which leaves room for what the running tasks will write. */
    private static final double LOW_WATER = 0.8;

    private static final class CappedStore {
        /** Files that were of no more use when last looked at, those of longest ago first. */
        final Set<Integer> spareFiles = new LinkedHashSet<>();

        long capBytes = StoreSpec.NO_CAP;
    }

    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final StepQueue steps;
    private final TransferScheduler transfers;
    private final Dispatcher dispatcher;
    private final RunningAttempts attempts;
    private final Map<Integer, CappedStore> capped = new HashMap<>();

    // By store.
    private final BitSet overflowed = new BitSet();
    private final BitSet full = new BitSet();
    private final BitSet changed = new BitSet();

    private boolean keepsUnclaimed;

    StoreEviction(RunState state, TransferScheduler transfers, Dispatcher dispatcher, RunningAttempts attempts) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.steps = state.steps();
        this.transfers = transfers;
        this.dispatcher = dispatcher;
        this.attempts = attempts;
    }

    void lowerCap(int store, long bytes) {
        CappedStore entry = capped.computeIfAbsent(store, unused -> new CappedStore());
        entry.capBytes = Math.min(entry.capBytes, bytes);
        changed.set(store);
    }

    /** For a halted run. It no longer finds out which old replicas are still good, so it must take them all to be. */
    void keepUnclaimed() {
        keepsUnclaimed = true;
    }

    /** For when the store's holdings have been listed anew. */
    void relisted(int store) {
        if (capped.containsKey(store)) {
            changed.set(store);
            Arrays.stream(catalog.filesIn(store)).forEach(this::reconsider);
        }
    }

    /** What the store holds now is evidently all that it can. */
    void diskFull(ClusterNode node) {
        overflowed.set(node.store());
        lowerCap(node.store(), catalog.bytesIn(node.store()));
        relisted(node.store());
        evict(node.spec().store(), node, -1);
    }

    private void reconsider(int file) {
        boolean needed = isNeeded(file);
        catalog.holders(file).filter(capped::containsKey).forEach(store -> {
            changed.set(store);
            if (!needed) {
                requireNonNull(capped.get(store)).spareFiles.add(file);
            }
        });
    }

    /** A pending transfer counts as a reader, and so does the user, until a result is delivered. */
    private boolean isNeeded(int file) {
        return tasks.unfinishedReaders(file) > 0
                || transfers.isMoving(file)
                || isBeingWritten(file)
                || graph.file(file).goal() == FileSpec.Goal.KEEP
                || !catalog.hasReachedUser(file);
    }

    /** An order to remove the old replica could arrive just after the new one has taken its place. */
    private boolean isBeingWritten(int file) {
        return !graph.isInput(file)
                && tasks.of(graph.producer(file)).stream().anyMatch(instance -> instance.state() == TaskState.RUNNING);
    }

    /** Looks at the files and stores that the last steps touched. */
    void settle() {
        for (Integer file = steps.nextTouchedFile(); file != null; file = steps.nextTouchedFile()) {
            if (!capped.isEmpty()) {
                reconsider(file);
            }
        }
        // Until the first tasks are known, what an earlier run stored may all be needed.
        if (graph.taskCount() == 0) {
            return;
        }
        changed.or(full);
        changed.or(overflowed);
        changed.stream().mapToObj(cluster::store).forEach(this::keepUnderCap);
        changed.clear();
    }

    /** A storage that is full of needed files stops no work, since only its nodes' stores can run out of room. */
    private void keepUnderCap(StoreSpec store) {
        boolean storage = store.kind() == StoreSpec.Kind.STORAGE;
        ClusterNode node = storage ? cluster.copier(store.site(), 0) : cluster.nodeOn(store.id());
        if (node == null) {
            return;
        }
        long cap = requireNonNull(capped.get(store.id())).capBytes;
        evict(store, node, (long) (LOW_WATER * (double) cap));
        if (!storage) {
            full.set(store.id(), catalog.bytesIn(store.id()) >= cap);
            dispatcher.setFull(node, full.get(store.id()));
        }
    }

    private List<ClusterNode> liveNodes(BitSet stores) {
        return stores.isEmpty()
                ? List.of()
                : stores.stream()
                        .mapToObj(cluster::nodeOn)
                        .filter(Objects::nonNull)
                        .toList();
    }

    private void evict(StoreSpec store, ClusterNode node, long downTo) {
        // An attempt may write the very file that an unclaimed replica holds, and an order to remove it would hit both.
        if (!keepsUnclaimed && attempts.countOn(node) == 0) {
            evictUnclaimed(store, node, overflowed.get(store.id()) ? -1 : downTo);
        }
        Iterator<Integer> candidates =
                requireNonNull(capped.get(store.id())).spareFiles.iterator();
        while (catalog.bytesIn(store.id()) > downTo && candidates.hasNext()) {
            int file = candidates.next();
            candidates.remove();
            if (catalog.isIn(file, store.id()) && !isNeeded(file)) {
                remove(file, store, node);
            }
        }
    }

    private void evictUnclaimed(StoreSpec store, ClusterNode node, long downTo) {
        while (catalog.bytesIn(store.id()) > downTo) {
            Optional<String> key = catalog.dropUnclaimed(store.id());
            if (key.isEmpty()) {
                return;
            }
            steps.emit(new Action.Remove(node.spec(), store, key.get()));
        }
    }

    /** For a node on which nothing runs: what it only caches can be loaded again for its next reader. Says whether any went. */
    boolean dropCachedCopies(ClusterNode node) {
        int[] copies = Arrays.stream(catalog.filesIn(node.store()))
                .filter(file -> canBeLoadedAgain(file) && !transfers.isMoving(file))
                .toArray();
        Arrays.stream(copies).forEach(file -> remove(file, node.spec().store(), node));
        return copies.length > 0;
    }

    private boolean canBeLoadedAgain(int file) {
        return catalog.holders(file)
                .filter(cluster::isReachable)
                .mapToObj(cluster::store)
                .anyMatch(store -> graph.isInput(file) ? store.isUsers() : store.kind() == StoreSpec.Kind.STORAGE);
    }

    private void remove(int file, StoreSpec store, ClusterNode node) {
        catalog.setReplica(file, store.id(), false);
        steps.emit(new Action.Remove(node.spec(), store, catalog.key(file)));
    }

    /** The nodes that take no work for want of room. */
    List<ClusterNode> fullNodes() {
        return liveNodes(full).stream().filter(ClusterNode::isActive).toList();
    }
}
