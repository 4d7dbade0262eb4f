package dev.farflow.internal.core.placement;

import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.TaskTable;
import dev.farflow.internal.plan.SiteSets;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Tells whether a new plan came too late. Tasks that it would move may have started while it was made, and applying only
 * the rest of it can cost more bytes than either the old plan or the new.
 *
 * @param planned the tasks that were open when the plan was asked for
 */
record StalePlanCheck(RunState state, List<TaskAdvice> advice, BitSet planned) {
    /** Less is not worth a pause for another plan. */
    private static final long MATERIAL_BYTES = 1_000_000;

    boolean isStale() {
        TaskTable tasks = state.tasks();
        IntToLongFunction before = task -> tasks.sites(task, instance -> true);
        IntToLongFunction meant = task -> planned.get(task) ? advice.get(task).sites() : before.applyAsLong(task);
        IntToLongFunction mixed = task -> (tasks.isOpen(task) ? meant : before).applyAsLong(task);
        long[] bytesBefore = bytes(before);
        long[] bytesMeant = bytes(meant);
        long[] bytesMixed = bytes(mixed);
        // Files that cross only because the two plans meet. Gains elsewhere would hide them in a total.
        long seam = 0;
        long saved = 0;
        for (int file = 0; file < bytesMixed.length; file++) {
            seam += Math.max(0, bytesMixed[file] - Math.max(bytesBefore[file], bytesMeant[file]));
            saved += bytesBefore[file] - bytesMixed[file];
        }
        return seam > Math.max(MATERIAL_BYTES, saved);
    }

    /** By file, what would be sent if each task ran at these sites. */
    private long[] bytes(IntToLongFunction sitesOf) {
        TaskGraph graph = state.graph();
        long[] sites = IntStream.range(0, graph.taskCount()).mapToLong(sitesOf).toArray();
        long[] bytes = new long[graph.fileCount()];
        for (int file = 0; file < graph.fileCount(); file++) {
            if (graph.isInput(file)) {
                bytes[file] = crossings(file, state.catalog().nativeSites(file), sites)
                        * state.catalog().version(file).bytes();
            }
        }
        for (int task = 0; task < advice.size(); task++) {
            for (int i = 0; i < graph.writes(task).length; i++) {
                int file = graph.writes(task)[i];
                bytes[file] =
                        crossings(file, sites[task], sites) * advice.get(task).outputBytes()[i];
            }
        }
        return bytes;
    }

    private int crossings(int file, long holders, long[] sites) {
        long wanting = state.graph().file(file).goal() == FileSpec.Goal.DELIVER
                ? SiteSets.only(state.cluster().topology().home())
                : 0;
        for (int reader : state.graph().readers(file)) {
            wanting |= sites[reader];
        }
        return Long.bitCount(wanting & ~holders);
    }
}
