package dev.farflow.internal.core.graph;

import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Tasks and files that join the graph together, numbered on from the last that it has. A task may read any file of
 * this batch or an earlier one, and write only files of this batch. The tasks must form no cycle.
 *
 * @param known the sender's own arrays. A graph keeps those that equal its own, so that the edges take memory once
 */
public record TaskBatch(
        List<FileSpec> files,
        List<TaskSpec> tasks,
        @Nullable Edges known) {
    /** As {@link TaskGraph} gives them. */
    public record Edges(IntFunction<int[]> readers, IntFunction<int[]> parents, IntFunction<int[]> children) {}

    public TaskBatch(List<FileSpec> files, List<TaskSpec> tasks) {
        this(files, tasks, null);
    }
}
