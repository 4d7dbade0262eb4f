package dev.farflow.internal.faults;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import dev.farflow.internal.core.graph.TaskGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Picks files that may be pipes, by brute force: the groups that they join must be trees, and depend on one another in no cycle. */
final class StreamPicker {
    private StreamPicker() {}

    static List<Integer> pick(TaskGraph graph, IntPredicate mayBe) {
        List<Integer> picked = new ArrayList<>();
        int[] groups = IntStream.range(0, graph.taskCount()).toArray();
        for (int file = 0; file < graph.fileCount(); file++) {
            if (!graph.isInput(file) && graph.readers(file).length == 1 && mayBe.test(file)) {
                int writer = graph.producer(file);
                int reader = graph.readers(file)[0];
                int from = groups[writer];
                int to = groups[reader];
                int[] joined = Arrays.stream(groups)
                        .map(group -> group == to ? from : group)
                        .toArray();
                picked.add(file);
                if (from != to
                        && !graph.staysWithInput(writer)
                        && !graph.staysWithInput(reader)
                        && isAcyclic(graph, joined, picked)) {
                    groups = joined;
                } else {
                    picked.remove(picked.size() - 1);
                }
            }
        }
        return picked;
    }

    private static boolean isAcyclic(TaskGraph graph, int[] groups, List<Integer> pipes) {
        MutableGraph<Integer> waits =
                GraphBuilder.directed().allowsSelfLoops(true).build();
        for (int task = 0; task < groups.length; task++) {
            for (int file : graph.reads(task)) {
                if (!graph.isInput(file) && !pipes.contains(file)) {
                    waits.putEdge(groups[graph.producer(file)], groups[task]);
                }
            }
            for (int awaited : graph.after(task)) {
                waits.putEdge(groups[awaited], groups[task]);
            }
        }
        return !Graphs.hasCycle(waits);
    }
}
