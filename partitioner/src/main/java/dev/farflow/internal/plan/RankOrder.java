package dev.farflow.internal.plan;

import java.util.Arrays;

/** The tasks in the order in which they get slots: the highest rank first, and of equals the first declared. */
public final class RankOrder {
    private final int[] tasks;
    private final int[] positions;

    RankOrder(double[] ranks) {
        double[] ascending = ranks.clone();
        Arrays.sort(ascending);
        // Equal ranks find the same index, so one sort of longs orders by rank and then by task, with no boxing.
        long[] keys = new long[ranks.length];
        Arrays.setAll(keys, task -> (long) (ranks.length - Arrays.binarySearch(ascending, ranks[task])) << 32 | task);
        Arrays.sort(keys);
        tasks = new int[keys.length];
        positions = new int[keys.length];
        for (int position = 0; position < keys.length; position++) {
            tasks[position] = (int) keys[position];
            positions[tasks[position]] = position;
        }
    }

    public int taskAt(int position) {
        return tasks[position];
    }

    public int positionOf(int task) {
        return positions[task];
    }
}
