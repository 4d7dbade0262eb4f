package dev.farflow.internal.detach;

import com.google.common.collect.Comparators;
import dev.farflow.internal.coordinator.RunListener;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Runner;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Optional;

/** Follows a state folder's latest run to its end, and brings its results if they wait at the sites. */
public final class Attachment {
    private static final Duration POLL = Duration.ofMillis(500);
    /** A login host is asked less often while nothing changes. */
    private static final Duration LONGEST_POLL = Duration.ofSeconds(3);

    private static final Duration RECONNECT = Duration.ofSeconds(5);
    private static final Duration LOCK_WAIT = Duration.ofMinutes(5);
    /** In a row, with no sign of life between them. */
    private static final int MOST_FUTILE_RESTARTS = 3;

    private final StateFolder state;
    private final RunListener listener;
    private final Runner runner;
    private int noticesShown;
    private int futileRestarts;
    private boolean inContact;
    private boolean everInContact;

    /** The runner carries out the bringing of the results. */
    public Attachment(StateFolder state, RunListener listener, Runner runner) {
        this.state = state;
        this.listener = listener;
        this.runner = runner;
    }

    /** Empty if the run was not detached, and so leaves no report. Interrupting this leaves the run as it is. */
    public Optional<Ending> await() throws IOException, InterruptedException {
        try (MovingRun run = new MovingRun(state)) {
            while (true) {
                CurrentRun current = follow(run);
                if (run.bringHome()) {
                    continue;
                } else if (current.phase() == CurrentRun.Phase.KILLED) {
                    throw new IOException(
                            "the run's coordinator cannot be started again; the same run command carries on\n"
                                    + new DetachedFiles(state).lastOutput());
                } else if (current.phase() != CurrentRun.Phase.UNCOLLECTED) {
                    return Optional.ofNullable(current.ending());
                }
                // If another attach is at it, that is followed like any coordinator.
                try (FolderLock only = FolderLock.takeDetached(state).orElse(null)) {
                    if (only != null && Files.exists(new DetachedFiles(state).reportFromSite())) {
                        return Optional.of(collect());
                    }
                }
            }
        }
    }

    private CurrentRun follow(RunAccess run) throws IOException, InterruptedException {
        Progress last = null;
        Duration pause = POLL;
        while (true) {
            CurrentRun current = ask(run);
            current.notices().stream().skip(noticesShown).forEach(listener::noticed);
            noticesShown = Math.max(noticesShown, current.notices().size());
            LiveStatus live = current.live();
            if (live != null && !live.isStarting()) {
                Progress progress = live.overview().progress();
                listener.progressed(progress, live.elapsedSeconds());
                pause = run.site().isPresent() && progress.equals(last)
                        ? Comparators.min(pause.plus(POLL), LONGEST_POLL)
                        : POLL;
                last = progress;
                futileRestarts = 0;
            } else if (current.phase() == CurrentRun.Phase.KILLED && futileRestarts++ < MOST_FUTILE_RESTARTS) {
                listener.noticed("the run's coordinator has died, and is started again");
                run.restart();
            } else if (!current.isUnderWay()) {
                return current;
            }
            Thread.sleep(pause.toMillis());
        }
    }

    /** Once it has had an answer, it outlasts any break of the connection. */
    private CurrentRun ask(RunAccess run) throws IOException, InterruptedException {
        while (true) {
            try {
                CurrentRun current = run.current(Overview.Selection.NONE);
                inContact = true;
                everInContact = true;
                return current;
            } catch (RemoteRun.UnreachableException e) {
                if (!everInContact) {
                    throw e;
                } else if (inContact) {
                    listener.noticed(e.getMessage() + "; the run goes on, and this keeps trying");
                }
                inContact = false;
                Thread.sleep(RECONNECT.toMillis());
            }
        }
    }

    /** If not all of the results come, the next attach brings the rest. */
    @SuppressWarnings("try")
    private Ending collect() throws IOException, InterruptedException {
        DetachedFiles files = new DetachedFiles(state);
        DetachedRun run = DetachedRun.read(state)
                .orElseThrow(() -> new NoSuchFileException(state.detachedRun().toString()));
        RunReport atSite = RecordJson.read(files.reportFromSite(), RunReport.class)
                .orElseThrow(
                        () -> new NoSuchFileException(files.reportFromSite().toString()));
        Submission collection = run.toCollect(state, atSite);
        RunReport report;
        try {
            report = runner.run(state, () -> collection);
        } catch (SiteException e) {
            throw new IOException(
                    e.getMessage() + "\nThe run " + (atSite.succeeded() ? "succeeded" : "failed")
                            + ", but bringing its results takes all its sites. They wait for the next farflow attach, and farflow get fetches any one from a site that answers",
                    e);
        }
        Outcome before = atSite.outcome();
        Outcome after = report.outcome();
        Ending ending = Ending.of(run.outline(collection), report);
        try (FolderLock lock = FolderLock.takeDespiteDetachedRun(state, "farflow attach", LOCK_WAIT)) {
            if (after.status() == before.status()
                    && after.failures().size() == before.failures().size()) {
                files.end(ending);
            } else {
                Outcome soFar = new Outcome(
                        before.status(),
                        before.failures(),
                        before.placements(),
                        before.tasks(),
                        after.traffic(),
                        after.work(),
                        after.replans(),
                        after.movedTasks());
                RecordJson.write(files.reportFromSite(), report.with(soFar, report.elapsedSeconds()));
            }
        }
        return ending;
    }
}
