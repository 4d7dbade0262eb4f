package dev.farflow.internal.detach;

import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.journal.FileQueries;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RecordedSubmission;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.SitesFile;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Stops a state folder's run, wherever it is, and whatever a killed one has left at the sites. */
public final class Cancellation {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Overview.Selection NO_TASKS = new Overview.Selection("", 0);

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
    public static Result carryOut(StateFolder state) throws IOException, InterruptedException {
        boolean asked = false;
        boolean killed = false;
        Placement placement = Placement.read(state).orElse(null);
        if (placement != null) {
            try (RemoteRun remote = new RemoteRun(placement)) {
                asked = stop(remote);
                killed = remote.standing(NO_TASKS).ending() == null;
                Homecoming.bring(state, remote);
            }
        }
        LocalRun local = new LocalRun(state);
        asked |= stop(local);
        Standing.Phase phase = local.standing(NO_TASKS).phase();
        if (phase == Standing.Phase.UNCOLLECTED) {
            return Result.UNCOLLECTED;
        }
        killed |= phase == Standing.Phase.KILLED;
        boolean leftovers = Files.exists(state.keys());
        if (killed || leftovers) {
            endKilledRun(state, killed);
        }
        return asked || killed ? Result.RUN : leftovers ? Result.LEFTOVERS : Result.NOTHING;
    }

    /** It asks again and again, since a coordinator that is killed meanwhile forgets. Returns whether a run was under way. */
    private static boolean stop(RunAccess run) throws IOException, InterruptedException {
        boolean underWay = false;
        while (run.standing(NO_TASKS).isUnderWay()) {
            underWay = true;
            run.cancel();
            Thread.sleep(POLL.toMillis());
        }
        return underWay;
    }

    @SuppressWarnings("try")
    private static void endKilledRun(StateFolder state, boolean detached) throws IOException, InterruptedException {
        try (FolderLock lock = FolderLock.takeForRun(state, "farflow cancel");
                Journal journal = Journal.open(state)) {
            if (detached) {
                new DetachedFiles(state)
                        .end(Ending.of(new RunError(RunError.Kind.INTERRUPTED, "the run was cancelled")));
            }
            journal.cancelLatestRun();
            journal.commit();
            List<Path> sitesFiles = new FileQueries(journal).sitesFiles();
            if (Files.exists(state.keys()) && !sitesFiles.isEmpty()) {
                Path sites = sitesFiles.get(0);
                long epoch = journal.beginEpoch(new RecordedSubmission(
                        "farflow cancel", state.path(), Map.of(RecordedSubmission.SITES_FILE, sites.toString())));
                RemoteSites.dismiss(SitesFile.read(sites), state, epoch);
            }
        }
    }
}
