package dev.farflow.internal.site;

import dev.farflow.internal.workflow.Demand;
import java.util.Map;

/**
 * A machine with its own store.
 *
 * @param index its number among all the platform's nodes
 * @param site the number of its site
 * @param remote whether it is reached through SSH or Slurm
 * @param storeBytes the cap on its store's size, or {@link #NO_CAP}
 */
public record Node(
        int index,
        int site,
        String name,
        int slots,
        long memoryBytes,
        Map<String, Long> resources,
        boolean remote,
        long storeBytes) {
    public static final long NO_CAP = Long.MAX_VALUE;

    /** A node on this machine. */
    public Node(int index, int site, String name, int slots, long memoryBytes, Map<String, Long> resources) {
        this(index, site, name, slots, memoryBytes, resources, false, NO_CAP);
    }

    public boolean hasStoreCap() {
        return storeBytes != NO_CAP;
    }

    public Demand size() {
        return new Demand(slots, memoryBytes, resources);
    }
}
