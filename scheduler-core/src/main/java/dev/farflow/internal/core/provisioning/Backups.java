package dev.farflow.internal.core.provisioning;

import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.ReplicaRequest;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.core.task.RunState;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A job that is cancelled or pre-empted has no time to hand its files on. So where jobs keep them on their own disks,
 * those that are much quicker to copy than to make again are copied to the login node as soon as they exist.
 */
public final class Backups {
    private static final double LEAST_SECONDS = 2;
    private static final double MOST_BYTES_PER_SECOND_OF_WORK = 5e6;
    /** For each site, since the login node's store may lie in a small home directory. */
    private static final long MOST_BYTES = 10_000_000_000L;

    private static final class Kept {
        /** By file, its size. The oldest comes first. */
        final Map<Integer, Long> files = new LinkedHashMap<>();

        long bytes;
    }

    private final RunState state;
    private final ReplicaCatalog catalog;
    private final TransferScheduler transfers;

    /** By file that has no backup, the seconds that making it again would take, with its inputs that have none. */
    private final Map<Integer, Double> atStake = new HashMap<>();

    private final Map<Integer, Kept> bySite = new HashMap<>();

    public Backups(RunState state, TransferScheduler transfers) {
        this.state = state;
        this.catalog = state.catalog();
        this.transfers = transfers;
    }

    /** For a task that has just succeeded on the node. */
    public void made(int task, ClusterNode node, double seconds) {
        ClusterNode server = node.isElastic() && !node.spec().store().durable()
                ? state.cluster().server(node.site())
                : null;
        if (server == null || state.cluster().storage(node.site()).isPresent()) {
            return;
        }
        double work = seconds
                + Arrays.stream(state.graph().reads(task))
                        .mapToDouble(file -> atStake.getOrDefault(file, 0.0))
                        .max()
                        .orElse(0);
        int[] files = Arrays.stream(state.graph().writes(task))
                .filter(file -> isNeeded(file)
                        && catalog.needsStaging(file)
                        && !catalog.version(file).isStream())
                .toArray();
        long bytes = Arrays.stream(files)
                .mapToLong(file -> catalog.version(file).bytes())
                .sum();
        Kept kept = bySite.computeIfAbsent(node.site(), site -> new Kept());
        boolean worthIt = work >= Math.max(LEAST_SECONDS, (double) bytes / MOST_BYTES_PER_SECOND_OF_WORK)
                && makeRoom(kept, bytes, server);
        for (int file : files) {
            atStake.compute(file, (unused, earlier) -> worthIt ? null : work);
            if (worthIt) {
                long size = catalog.version(file).bytes();
                kept.bytes += size - Objects.requireNonNullElse(kept.files.put(file, size), 0L);
                transfers.request(new ReplicaRequest(
                        file,
                        ReplicaRequest.Scope.STORE,
                        server.spec().store(),
                        new SpareCopy(catalog, file, node, server, cause -> {})));
            }
        }
    }

    private boolean isNeeded(int file) {
        return state.tasks().isWanted(file) || state.graph().file(file).goal() == FileSpec.Goal.KEEP;
    }

    /** Removes the oldest backups, up to the first that is still needed. */
    private boolean makeRoom(Kept kept, long bytes, ClusterNode server) {
        Iterator<Map.Entry<Integer, Long>> oldest = kept.files.entrySet().iterator();
        while (bytes <= MOST_BYTES && kept.bytes + bytes > MOST_BYTES && oldest.hasNext()) {
            Map.Entry<Integer, Long> backup = oldest.next();
            int file = backup.getKey();
            if (state.tasks().isWanted(file) || transfers.isMoving(file)) {
                break;
            }
            // A result would have been handed on at the run's end anyway.
            if (!state.graph().isResult(file) && catalog.isIn(file, server.store())) {
                state.steps()
                        .emit(new Action.Remove(server.spec(), server.spec().store(), catalog.key(file)));
                catalog.setReplica(file, server.store(), false);
            }
            kept.bytes -= backup.getValue();
            oldest.remove();
        }
        return kept.bytes + bytes <= MOST_BYTES;
    }
}
