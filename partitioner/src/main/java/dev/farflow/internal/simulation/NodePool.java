package dev.farflow.internal.simulation;

import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Workflow;
import java.util.BitSet;

/** The room that is left on each node of one site. Nodes go by their numbers in the platform. */
final class NodePool {
    static final int NO_NODE = -1;

    private final Problem problem;
    private final Demands demands;
    private final int firstNode;
    private final long[][] rooms;
    private final BitSet withFreeCore = new BitSet();

    /** By node, the input of the task being settled. Zero between tasks. */
    private final double[] heldBytes;

    NodePool(Problem problem, Demands demands, Site site) {
        this.problem = problem;
        this.demands = demands;
        firstNode = site.nodes().get(0).index();
        rooms = site.nodes().stream().map(demands::capacity).toArray(long[][]::new);
        heldBytes = new double[rooms.length];
        withFreeCore.set(0, rooms.length, site.slots() > 0);
    }

    /** The first node after the given one, or after {@link #NO_NODE}, that has a free core. */
    int nextFree(int after) {
        int found = withFreeCore.nextSetBit(after == NO_NODE ? 0 : after - firstNode + 1);
        return found < 0 ? NO_NODE : firstNode + found;
    }

    long[] room(int node) {
        return rooms[node - firstNode];
    }

    /**
     * The node with room for the task that made the most of its input, or else the idle one.
     *
     * @param nodes where each task that has started ran
     */
    int settle(int task, int idleNode, int[] nodes) {
        if (rooms.length == 1) {
            return idleNode;
        }
        int best = idleNode - firstNode;
        int[] reads = problem.workflow().reads(task);
        for (int file : reads) {
            int maker = maker(file, nodes);
            if (maker != NO_NODE && demands.fits(demands.leaf(task), rooms[maker])) {
                heldBytes[maker] += problem.bytes(file);
                best = heldBytes[maker] > heldBytes[best] ? maker : best;
            }
        }
        for (int file : reads) {
            int maker = maker(file, nodes);
            if (maker != NO_NODE) {
                heldBytes[maker] = 0;
            }
        }
        return firstNode + best;
    }

    /** The position within this site of the node that made the file. */
    private int maker(int file, int[] nodes) {
        int producer = problem.workflow().producer(file);
        int position = producer == Workflow.NO_TASK ? NO_NODE : nodes[producer] - firstNode;
        return position >= 0 && position < rooms.length ? position : NO_NODE;
    }

    void occupy(int node, int task) {
        change(node, task, -1);
    }

    void release(int node, int task) {
        change(node, task, 1);
    }

    private void change(int node, int task, int sign) {
        long[] room = room(node);
        long[] demand = demands.of(task);
        for (int i = 0; i < room.length; i++) {
            room[i] += sign * demand[i];
        }
        withFreeCore.set(node - firstNode, room[Demands.CORES] > 0);
    }
}
