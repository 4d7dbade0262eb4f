package dev.farflow.internal.history.review;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.farflow.internal.journal.AttemptTable;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.KeptFolderTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status} says of a task that the user names, beyond its state.
 *
 * @param reason why it ran; null if it has not been started, or an earlier release ran it
 * @param attempts those that have ended in the run that its state is about, oldest first
 */
public record TaskDetails(
        @Nullable String reason, List<AttemptTable.Attempt> attempts, KeptFolderTable.@Nullable Row folder) {
    /**
     * Gives the tasks of this name their details, and adds those whose last attempt in an earlier run did not succeed.
     *
     * @param known by id, the tasks that are unfinished in this run or have succeeded in any
     */
    static void addTo(Map<String, RunStatus.TaskState> known, Journal journal, RunStatus status, String name)
            throws IOException {
        AttemptTable table = new AttemptTable(journal);
        ListMultimap<String, AttemptTable.Attempt> attempts =
                Multimaps.index(table.attempts(name), AttemptTable.Attempt::task);
        Map<String, String> reruns = status.isUnderWay() ? table.reruns(name) : Map.of();
        Map<String, KeptFolderTable.Row> folders = new KeptFolderTable(journal).current();
        for (String task : List.copyOf(Sets.union(
                Maps.filterValues(known, state -> state.isNamed(name)).keySet(), attempts.keySet()))) {
            List<AttemptTable.Attempt> all = attempts.get(task);
            RunStatus.TaskState state = known.get(task);
            long run = status.run();
            if (state == null || state.state().equals("done")) {
                AttemptTable.Attempt last = deciding(all, status);
                state = state != null && last.succeeded() ? state : stateAfter(last);
                run = last.run();
            }
            List<AttemptTable.Attempt> shown = inRun(all, run);
            String reason = reruns.getOrDefault(
                    task, shown.isEmpty() ? null : shown.get(shown.size() - 1).reason());
            if (reason == null
                    && state.state().equals("running")
                    && all.stream().noneMatch(AttemptTable.Attempt::succeeded)) {
                reason = AttemptTable.FIRST_RUN;
            }
            known.put(
                    task,
                    new RunStatus.TaskState(
                            task, state.state(), state.detail(), new TaskDetails(reason, shown, folders.get(task))));
        }
    }

    /**
     * A failure in a later run outweighs a success, unless the run that is under way has reused that. An attempt that
     * was only stopped does not.
     */
    private static AttemptTable.Attempt deciding(List<AttemptTable.Attempt> attempts, RunStatus status) {
        AttemptTable.Attempt last = attempts.get(attempts.size() - 1);
        return Lists.reverse(attempts).stream()
                .filter(AttemptTable.Attempt::succeeded)
                .findFirst()
                .filter(success -> success.run() == last.run() || last.wasStopped() || status.isUnderWay())
                .orElse(last);
    }

    private static RunStatus.TaskState stateAfter(AttemptTable.Attempt last) {
        return new RunStatus.TaskState(
                last.task(),
                last.outcome(),
                "on " + last.node() + " at site " + last.site() + ", in run " + last.run());
    }

    private static List<AttemptTable.Attempt> inRun(List<AttemptTable.Attempt> attempts, long run) {
        return attempts.stream().filter(attempt -> attempt.run() == run).toList();
    }
}
