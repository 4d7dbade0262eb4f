package dev.farflow.internal.cli;

import dev.farflow.internal.history.inventory.Cleanup;
import dev.farflow.internal.history.inventory.RecordedSites;
import dev.farflow.internal.history.inventory.SiteCleanup;
import dev.farflow.internal.journal.FileQueries;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.output.CleanupSummary;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;

@CommandLine.Command(
        name = "clean",
        description = "Frees the space of superseded files, copies of inputs and failed tasks' folders.")
final class CleanCommand implements Subcommand {
    @CommandLine.Option(names = "--all", description = "Remove intermediates and logs too. The journal stays.")
    boolean all;

    @CommandLine.Option(names = "--force", description = "With --all, remove even a result's only copy.")
    boolean force;

    @CommandLine.Option(
            names = {"-n", "--dry-run"},
            description = "Say how much would be freed, and remove nothing.")
    boolean dryRun;

    @CommandLine.Mixin
    SitesOption sites;

    @CommandLine.Mixin
    RecordOptions records;

    @Override
    @SuppressWarnings("try")
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        StateFolder state = records.state(invocation);
        if (force && !all) {
            throw new BadInputException("--force has a meaning only with --all");
        } else if (!Files.exists(state.journal())) {
            throw records.nothingRecorded(invocation);
        }
        Cleanup.Scope scope = force ? Cleanup.Scope.EVERYTHING : all ? Cleanup.Scope.REPLACEABLE : Cleanup.Scope.STALE;
        try (FolderLock lock = FolderLock.takeFor(state, "farflow clean");
                Journal journal = dryRun ? Journal.openReadOnly(state) : Journal.open(state);
                SiteCleanup remote = new SiteCleanup()) {
            Path named = sites.resolve(invocation);
            for (Path file : named == null ? new FileQueries(journal).sitesFiles() : List.of(named)) {
                // A sites file that is gone has most often been renamed, and is among the later ones.
                if (named != null || Files.exists(file)) {
                    remote.add(RecordedSites.of(state, named, Optional.of(file)));
                }
            }
            remote.obstacles().forEach(obstacle -> invocation.console().error("not cleaned: " + obstacle));
            Cleanup cleanup = new Cleanup(journal, state, invocation.folder(), scope, remote);
            if (!dryRun) {
                cleanup.carryOut();
            }
            CleanupSummary summary = new CleanupSummary(cleanup, dryRun);
            records.print(invocation, summary::text, summary::writeJson);
            return named != null && !remote.obstacles().isEmpty() ? Main.FAILED : Main.SUCCEEDED;
        }
    }
}
