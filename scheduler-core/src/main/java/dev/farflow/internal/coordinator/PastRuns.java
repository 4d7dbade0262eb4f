package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.reuse.LastSuccess;
import dev.farflow.internal.core.reuse.ReuseRule;
import dev.farflow.internal.foldersync.FolderSync;
import dev.farflow.internal.journal.History;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the journal and the files outside the workflow say of each task, as the {@link ReuseRule} asks for it. A resumed run has the files' word from its baseline, for the tasks that this covers or that have run since. */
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
                        baselineOf(task)
                                .map(known -> known.nodeCopies().getOrDefault(task, Map.of()))
                                .orElseGet(() -> outside.nodeCopies(task))))
                .orElse(null);
    }

    @Override
    public long sequence(int task) {
        return history.latest(task);
    }

    @Override
    public boolean isForced(int task) {
        return baselineOf(task).map(Baseline::forced).orElse(forced).contains(task);
    }

    @Override
    public Optional<String> changeOnNode(int task) {
        return baselineOf(task)
                .map(known -> Optional.ofNullable(known.changesOnNodes().get(task)))
                .orElseGet(() -> outside.reasonToRerun(task));
    }

    @Override
    public Optional<String> changeInFolder(int task) {
        return baselineOf(task)
                .map(known -> Optional.ofNullable(known.changesInFolder().get(task)))
                .orElseGet(() -> sync == null ? Optional.empty() : sync.reasonToRerun(task));
    }

    private Optional<Baseline> baselineOf(int task) {
        return Optional.ofNullable(baseline).filter(known -> known.covers(task) || known.hasRun(task, history));
    }
}
