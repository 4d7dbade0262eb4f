package dev.farflow.internal.detach;

import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.journal.FileQueries;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RecordedSubmission;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.SitesFile;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;

/** Stops a state folder's run, wherever it is, and whatever a killed one has left at the sites. */
public final class Cancellation {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final String PURPOSE = "farflow cancel";

    /** What there was to stop. */
    public enum Result {
        NOTHING,
        /** The run had ended at a site, and its results are still to be brought. */
        UNCOLLECTED,
        RUN,
        /** Only the agents and jobs of a run that had been killed. */
        LEFTOVERS
    }

    private Cancellation() {}

    /** Returns when all has stopped. */
    @SuppressWarnings("try")
    public static Result carryOut(StateFolder state) throws IOException, InterruptedException {
        Platform detachedSites =
                DetachedRun.read(state).map(DetachedRun::platform).orElse(null);
        boolean stopped = false;
        CurrentRun.Phase phase;
        try (MovingRun run = new MovingRun(state)) {
            do {
                // It asks again and again, since a coordinator that is killed meanwhile forgets.
                for (CurrentRun now = run.current(Overview.Selection.NONE);
                        now.isUnderWay();
                        now = run.current(Overview.Selection.NONE)) {
                    stopped = true;
                    run.cancel();
                    Thread.sleep(POLL.toMillis());
                }
                phase = run.current(Overview.Selection.NONE).phase();
                stopped |= phase == CurrentRun.Phase.KILLED;
            } while (run.bringHome());
        } catch (RemoteRun.UnreachableException e) {
            throw new IOException(
                    e.getMessage() + "\nThe run may well be going on; cancel it again when that site answers", e);
        } catch (RemoteRun.GoneException e) {
            phase = CurrentRun.Phase.KILLED;
            stopped = true;
        }
        boolean leftovers = Files.exists(state.keys());
        if (phase == CurrentRun.Phase.KILLED || leftovers || stopped) {
            try (FolderLock lock = FolderLock.takeDespiteDetachedRun(state, PURPOSE, Duration.ofSeconds(10));
                    Journal journal = Journal.open(state)) {
                endOnRecord(state, journal, phase);
                Platform sites = detachedSites != null || !leftovers
                        ? detachedSites
                        : new FileQueries(journal)
                                .sitesFiles().stream()
                                        .findFirst()
                                        .map(SitesFile::read)
                                        .orElse(null);
                if (sites != null) {
                    dismissAgents(state, journal, sites);
                }
            }
        }
        return phase == CurrentRun.Phase.UNCOLLECTED
                ? Result.UNCOLLECTED
                : stopped ? Result.RUN : leftovers ? Result.LEFTOVERS : Result.NOTHING;
    }

    private static void endOnRecord(StateFolder state, Journal journal, CurrentRun.Phase phase) throws IOException {
        if (Files.exists(state.placement())) {
            journal.outrankCopies();
            Files.delete(state.placement());
        }
        if (phase == CurrentRun.Phase.KILLED) {
            new DetachedFiles(state).end(Ending.of(new RunError(RunError.Kind.INTERRUPTED, "the run was cancelled")));
        }
        journal.cancelLatestRun();
        journal.commit();
    }

    /** Ends the agents and the jobs that a killed coordinator has left, if it has. The caller holds the folder's lock. */
    static void dismissAgents(StateFolder state, Journal journal, Platform sites)
            throws IOException, InterruptedException {
        if (Files.exists(state.keys())) {
            Map<String, String> settings = sites.file() == null
                    ? Map.of()
                    : Map.of(RecordedSubmission.SITES_FILE, sites.file().toString());
            RemoteSites.dismiss(
                    sites,
                    state,
                    journal.beginEpochOfLatestRun(new RecordedSubmission(PURPOSE, state.path(), settings)));
        }
    }
}
