package dev.farflow.internal.core.cluster;

import java.util.Map;
import java.util.Set;

/**
 * One life of a node. Its id is never used again.
 *
 * @param hosts the names of its machine, once they are known
 * @param remote orders reach it over a network
 * @param expiresAt when its batch job ends, in seconds of the run, or {@link #NEVER}
 */
public record NodeSpec(
        int id,
        String name,
        StoreSpec store,
        Set<Host> hosts,
        int slots,
        long memoryBytes,
        Map<String, Long> resources,
        boolean remote,
        double expiresAt) {
    public static final double NEVER = Double.POSITIVE_INFINITY;

    public int site() {
        return store.site();
    }

    public NodeSpec expiringAt(double time) {
        return new NodeSpec(id, name, store, hosts, slots, memoryBytes, resources, remote, time);
    }

    public NodeSpec withDurableStore() {
        return new NodeSpec(id, name, store.asDurable(), hosts, slots, memoryBytes, resources, remote, expiresAt);
    }
}
