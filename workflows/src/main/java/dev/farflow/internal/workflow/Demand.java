package dev.farflow.internal.workflow;

import com.google.common.math.LongMath;
import java.util.HashMap;
import java.util.Map;

/** What a task occupies on its node while it runs, or all that a node offers. */
public record Demand(int cores, long memoryBytes, Map<String, Long> resources) {
    /** The named resource whose units are devices, which are requested from a batch system and assigned to tasks. */
    public static final String GPU = "gpu";

    public static final Demand ONE_CORE = new Demand(1, 0, Map.of());

    /** Whether the demand is one core and nothing else, so that the task fits in any slot. */
    public boolean isPlain() {
        return equals(ONE_CORE);
    }

    public Demand plus(Demand other) {
        Map<String, Long> sum = new HashMap<>(resources);
        other.resources.forEach((name, amount) -> sum.merge(name, amount, LongMath::saturatedAdd));
        return new Demand(cores + other.cores, LongMath.saturatedAdd(memoryBytes, other.memoryBytes), Map.copyOf(sum));
    }

    public long gpus() {
        return resources.getOrDefault(GPU, 0L);
    }

    /** How many tasks of this demand fit at once in what a node offers. */
    public long timesIn(Demand offer) {
        long times = offer.cores / cores;
        if (memoryBytes > 0) {
            times = Math.min(times, offer.memoryBytes / memoryBytes);
        }
        for (Map.Entry<String, Long> need : resources.entrySet()) {
            if (need.getValue() > 0) {
                times = Math.min(times, offer.resources.getOrDefault(need.getKey(), 0L) / need.getValue());
            }
        }
        return times;
    }

    public boolean fitsIn(Demand offer) {
        return timesIn(offer) > 0;
    }

    /** Whether a node has named resources, and this needs none of them. */
    public boolean leavesUnused(Map<String, Long> offered) {
        return offered.values().stream().anyMatch(amount -> amount > 0)
                && resources.values().stream().allMatch(amount -> amount == 0);
    }
}
