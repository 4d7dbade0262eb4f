package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.reuse.LastSuccess;
import dev.farflow.internal.core.reuse.ReuseRule;
import dev.farflow.internal.foldersync.FolderSync;
import dev.farflow.internal.journal.History;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the journal and the files outside the workflow say of each task, as the {@link ReuseRule} asks for it. A resumed run has the files' word from its baseline. */
record PastRuns(
        History history,
        Set<Integer> forced,
        OutsideReads outside,
        @Nullable FolderSync sync,
        @Nullable Baseline baseline)
        implements ReuseRule.Evidence {
    @Override
    public @Nullable LastSuccess lastSuccess(int task) {
        return history.of(task)
                .map(entry -> new LastSuccess(
                        entry.recipe(),
                        entry.ingredients(),
                        entry.outputs(),
                        entry.site(),
                        entry.node(),
                        baseline == null
                                ? outside.nodeCopies(task)
                                : baseline.nodeCopies().getOrDefault(task, Map.of())))
                .orElse(null);
    }

    @Override
    public long sequence(int task) {
        return history.latest(task);
    }

    @Override
    public boolean isForced(int task) {
        return (baseline == null ? forced : baseline.forced()).contains(task);
    }

    @Override
    public Optional<String> changeOnNode(int task) {
        return baseline == null
                ? outside.reasonToRerun(task)
                : Optional.ofNullable(baseline.changesOnNodes().get(task));
    }

    @Override
    public Optional<String> changeInFolder(int task) {
        if (baseline != null) {
            return Optional.ofNullable(baseline.changesInFolder().get(task));
        }
        return sync == null ? Optional.empty() : sync.reasonToRerun(task);
    }
}
