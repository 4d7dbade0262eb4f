package dev.farflow.internal.simulation;

import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.RankOrder;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Workflow;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Queues for tasks that all have the same demand and run once each. Nodes then make no difference to the times, so a
 * site is a count of free places and a bit set of positions in the {@link RankOrder}. That is much quicker than
 * {@link NodeQueues}, and gives the same schedule.
 */
final class UniformQueues implements SlotQueues {
    private final RankOrder order;

    // Indexed by site.
    private final long[] free;
    private final int[] queued;
    private final long[][] positions;

    /** Bit {@code w} says that word {@code w} of the positions is not zero, so a search skips 4,096 tasks at once. */
    private final long[][] usedWords;

    UniformQueues(Problem problem) {
        order = problem.rankOrder();
        Demand demand = problem.workflow().task(0).demand();
        free = problem.platform().sites().stream()
                .mapToLong(site -> site.nodes().stream()
                        .mapToLong(node -> demand.timesIn(node.size()))
                        .sum())
                .toArray();
        queued = new int[free.length];
        int words = problem.workflow().taskCount() / Long.SIZE + 1;
        positions = new long[free.length][words];
        usedWords = new long[free.length][words / Long.SIZE + 1];
    }

    static boolean suit(Workflow workflow) {
        return workflow.taskCount() > 0
                && IntStream.range(1, workflow.taskCount())
                        .allMatch(task -> workflow.task(task)
                                .demand()
                                .equals(workflow.task(0).demand()));
    }

    @Override
    public void add(int task, int site) {
        int position = order.positionOf(task);
        positions[site][position >> 6] |= 1L << position;
        usedWords[site][position >> 12] |= 1L << (position >> 6);
        queued[site]++;
    }

    @Override
    public void dispatch(int site, IntConsumer start) {
        for (; free[site] > 0 && queued[site] > 0; free[site]--, queued[site]--) {
            start.accept(order.taskAt(removeFirst(positions[site], usedWords[site])));
        }
    }

    private static int removeFirst(long[] bits, long[] used) {
        int block = 0;
        while (used[block] == 0) {
            block++;
        }
        int word = block * Long.SIZE + Long.numberOfTrailingZeros(used[block]);
        int position = word * Long.SIZE + Long.numberOfTrailingZeros(bits[word]);
        bits[word] &= bits[word] - 1;
        if (bits[word] == 0) {
            used[block] &= used[block] - 1;
        }
        return position;
    }

    @Override
    public void release(int task, int site) {
        free[site]++;
    }
}
