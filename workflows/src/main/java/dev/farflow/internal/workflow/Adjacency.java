package dev.farflow.internal.workflow;

import java.util.Arrays;

/** Lists of neighbours, one for each vertex. */
public final class Adjacency {
    private Adjacency() {}

    /** Turns every edge round. Each list comes out in ascending order. */
    public static int[][] invert(int[][] lists, int targetCount) {
        int[] filled = new int[targetCount];
        for (int[] list : lists) {
            for (int target : list) {
                filled[target]++;
            }
        }
        int[][] inverse = new int[targetCount][];
        Arrays.setAll(inverse, target -> new int[filled[target]]);
        for (int source = lists.length - 1; source >= 0; source--) {
            for (int target : lists[source]) {
                inverse[target][--filled[target]] = source;
            }
        }
        return inverse;
    }

    /** The first {@code count} values in ascending order, each once. Reorders its argument. */
    static int[] distinct(int[] values, int count) {
        Arrays.sort(values, 0, count);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (kept == 0 || values[i] != values[kept - 1]) {
                values[kept++] = values[i];
            }
        }
        return kept == values.length ? values : Arrays.copyOf(values, kept);
    }
}
