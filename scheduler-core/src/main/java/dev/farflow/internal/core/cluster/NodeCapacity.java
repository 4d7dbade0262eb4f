package dev.farflow.internal.core.cluster;

import dev.farflow.internal.workflow.Demand;
import java.util.HashMap;
import java.util.Map;

/**
 * What is still free on one node. A plain task takes one core and nothing else. Plain tasks may outnumber their slots,
 * since they can be sent ahead to wait on the node for one another.
 */
public final class NodeCapacity {
    private final Map<String, Long> resources;
    private final PipelineDepth pipeline;
    private final int slots;
    private int cores;
    private int withheld;
    private long memoryBytes;
    private int plainTasks;
    private int plainSlots;

    NodeCapacity(NodeSpec node) {
        pipeline = new PipelineDepth(node.remote());
        slots = node.slots();
        cores = slots;
        memoryBytes = node.memoryBytes();
        resources = new HashMap<>(node.resources());
    }

    static boolean covers(int cores, long memoryBytes, Map<String, Long> resources, Demand demand) {
        return demand.cores() <= cores
                && demand.memoryBytes() <= memoryBytes
                && (demand.resources().isEmpty()
                        || demand.resources().entrySet().stream()
                                .allMatch(need -> need.getValue() <= resources.getOrDefault(need.getKey(), 0L)));
    }

    /** Leaves so many cores to other people's work. An idle node still takes any one task that it fits. */
    public void withhold(int busyCores) {
        withheld = Math.min(busyCores, Math.max(0, slots - 1));
    }

    public int freeCores() {
        return Math.max(0, cores - withheld);
    }

    public boolean isIdle() {
        return cores == slots && plainTasks == 0;
    }

    public boolean admits(Demand demand) {
        return covers(isIdle() ? cores : freeCores(), memoryBytes, resources, demand);
    }

    /** The share of the node that is free for tasks of this demand, from 0 to 1. */
    public double freeShare(Demand demand, Demand size) {
        return (double) demand.timesIn(new Demand(freeCores(), memoryBytes, resources))
                / Math.max(1, demand.timesIn(size));
    }

    public PipelineDepth pipeline() {
        return pipeline;
    }

    /** Whether one more plain task may be sent ahead. */
    public boolean admitsAhead() {
        return cores >= withheld && tasksAhead() < pipeline.tasks(plainSlots);
    }

    public int tasksAhead() {
        return plainTasks - plainSlots;
    }

    /** The slots that a task of this demand has to share, or 0 if it has its own. */
    public int sharedSlots(Demand demand) {
        return demand.isPlain() && tasksAhead() > 0 ? plainSlots : 0;
    }

    public void occupy(Demand demand) {
        if (!demand.isPlain()) {
            add(demand, -1);
            return;
        }
        plainTasks++;
        if (freeCores() > 0) {
            plainSlots++;
            cores--;
        }
    }

    public void release(Demand demand) {
        if (!demand.isPlain()) {
            add(demand, 1);
        } else if (--plainTasks < plainSlots) {
            plainSlots--;
            cores++;
        }
    }

    private void add(Demand demand, int sign) {
        cores += sign * demand.cores();
        memoryBytes += sign * demand.memoryBytes();
        demand.resources().forEach((name, amount) -> resources.merge(name, sign * amount, Long::sum));
    }
}
