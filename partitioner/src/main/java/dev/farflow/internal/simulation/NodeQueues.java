package dev.farflow.internal.simulation;

import static dev.farflow.internal.simulation.NodePool.NO_NODE;
import static dev.farflow.internal.workflow.Workflow.NO_TASK;

import dev.farflow.internal.plan.Executions;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** Queues for tasks of any demand. Each execution is given a node that has room for it. */
final class NodeQueues implements SlotQueues {
    private final Executions executions;
    private final NodePool[] pools;
    private final WaitingTasks[] queues;

    /** By execution. */
    private int[] nodes;

    NodeQueues(Executions executions, int taskCount, NodePool[] pools, Demands demands) {
        this.executions = executions;
        this.pools = pools;
        queues = new WaitingTasks[pools.length];
        Arrays.setAll(queues, site -> new WaitingTasks(task -> executions.rank(executions.at(task, site)), demands));
        nodes = new int[taskCount];
    }

    /** The nodes on which the first {@code count} executions ran. */
    int[] nodes(int count) {
        return Arrays.copyOf(nodes, count);
    }

    @Override
    public void add(int execution, int site) {
        if (execution >= nodes.length) {
            nodes = Arrays.copyOf(nodes, executions.count());
        }
        queues[site].add(executions.task(execution));
    }

    @Override
    public void dispatch(int site, IntConsumer start) {
        int node = pools[site].nextFree(NO_NODE);
        while (node != NO_NODE && !queues[site].isEmpty()) {
            int task = queues[site].firstFitting(pools[site].room(node));
            if (task == NO_TASK) {
                node = pools[site].nextFree(node);
            } else {
                int execution = executions.at(task, site);
                queues[site].remove(task);
                nodes[execution] = pools[site].chooseNode(task, node, nodes);
                pools[site].occupy(nodes[execution], task);
                start.accept(execution);
            }
        }
    }

    @Override
    public void release(int execution, int site) {
        pools[site].release(nodes[execution], executions.task(execution));
    }
}
