package dev.farflow.internal.simulation;

import static java.util.Objects.requireNonNull;

import com.google.common.math.IntMath;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The workflow's distinct demands as vectors of amounts: cores, then each named resource, then memory.
 *
 * <p>The sorted demands are the leaves of a segment tree, in which vertex {@code v} has the children {@code 2v} and
 * {@code 2v + 1}. An inner vertex holds the minimum of each amount below it, so one comparison can rule out a whole
 * subtree.
 */
final class Demands {
    static final int ROOT = 1;
    static final int CORES = 0;

    private final List<String> resources;
    private final int firstLeaf;
    private final long[][] amounts;
    private final int[] leaves;

    Demands(Workflow workflow) {
        Map<Demand, Integer> leafOf = new HashMap<>();
        for (int task = 0; task < workflow.taskCount(); task++) {
            leafOf.putIfAbsent(workflow.task(task).demand(), ROOT);
        }
        resources = leafOf.keySet().stream()
                .flatMap(demand -> demand.resources().keySet().stream())
                .distinct()
                .sorted()
                .toList();
        List<Demand> sorted = new ArrayList<>(leafOf.keySet());
        sorted.sort(Comparator.comparing(this::vector, Arrays::compare));

        firstLeaf = IntMath.ceilingPowerOfTwo(Math.max(1, sorted.size()));
        amounts = new long[2 * firstLeaf][resources.size() + 2];
        for (int i = 0; i < firstLeaf; i++) {
            if (i < sorted.size()) {
                amounts[firstLeaf + i] = vector(sorted.get(i));
                leafOf.put(sorted.get(i), firstLeaf + i);
            } else {
                Arrays.fill(amounts[firstLeaf + i], Long.MAX_VALUE);
            }
        }
        for (int vertex = firstLeaf - 1; vertex >= ROOT; vertex--) {
            long[] left = amounts[2 * vertex];
            long[] right = amounts[2 * vertex + 1];
            Arrays.setAll(amounts[vertex], i -> Math.min(left[i], right[i]));
        }
        leaves = new int[workflow.taskCount()];
        Arrays.setAll(
                leaves, task -> requireNonNull(leafOf.get(workflow.task(task).demand())));
    }

    /** The node's total resources, as a vector. */
    long[] capacity(Node node) {
        return vector(node.size());
    }

    private long[] vector(Demand demand) {
        long[] vector = new long[resources.size() + 2];
        vector[CORES] = demand.cores();
        for (int i = 0; i < resources.size(); i++) {
            vector[1 + i] = demand.resources().getOrDefault(resources.get(i), 0L);
        }
        vector[vector.length - 1] = demand.memoryBytes();
        return vector;
    }

    int firstLeaf() {
        return firstLeaf;
    }

    int leaf(int task) {
        return leaves[task];
    }

    long[] of(int task) {
        return amounts[leaves[task]];
    }

    /** Whether the vertex's amounts fit the room. If an inner vertex does not fit, no demand below it does. */
    boolean fits(int vertex, long[] room) {
        long[] needed = amounts[vertex];
        for (int i = 0; i < needed.length; i++) {
            if (needed[i] > room[i]) {
                return false;
            }
        }
        return true;
    }
}
