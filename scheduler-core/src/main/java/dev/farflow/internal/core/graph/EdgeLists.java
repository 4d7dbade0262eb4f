package dev.farflow.internal.core.graph;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.function.IntFunction;

/** A growing list of numbers for each vertex, without boxing, since a graph may have millions of edges. */
final class EdgeLists {
    private static final int[] NONE = {};

    private int[][] lists = {};
    private int[] sizes = {};

    void add(int vertex, int neighbour) {
        if (vertex >= sizes.length) {
            int known = sizes.length;
            sizes = Ints.ensureCapacity(sizes, vertex + 1, vertex);
            lists = Arrays.copyOf(lists, sizes.length);
            Arrays.fill(lists, known, lists.length, NONE);
        }
        lists[vertex] = Ints.ensureCapacity(lists[vertex], sizes[vertex] + 1, sizes[vertex]);
        lists[vertex][sizes[vertex]++] = neighbour;
    }

    /** Adds the edge unless it is the vertex's newest, and says whether it did. */
    boolean addUnlessLast(int vertex, int neighbour) {
        if (vertex < sizes.length && sizes[vertex] > 0 && lists[vertex][sizes[vertex] - 1] == neighbour) {
            return false;
        }
        add(vertex, neighbour);
        return true;
    }

    /** From this vertex on, takes the other's array wherever it is equal. It is full, so an addition makes a copy. */
    void share(int first, IntFunction<int[]> other) {
        for (int vertex = first; vertex < sizes.length; vertex++) {
            int[] theirs = sizes[vertex] == 0 ? NONE : other.apply(vertex);
            if (Arrays.equals(lists[vertex], 0, sizes[vertex], theirs, 0, theirs.length)) {
                lists[vertex] = theirs;
            }
        }
    }

    int[] of(int vertex) {
        if (vertex >= sizes.length) {
            return NONE;
        }
        if (lists[vertex].length != sizes[vertex]) {
            lists[vertex] = Arrays.copyOf(lists[vertex], sizes[vertex]);
        }
        return lists[vertex];
    }
}
