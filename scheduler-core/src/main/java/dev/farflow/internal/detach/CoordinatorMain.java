package dev.farflow.internal.detach;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.coordinator.CoordinatorService;
import dev.farflow.internal.coordinator.Resumption;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.coordinator.RunHandle;
import dev.farflow.internal.coordinator.RunListener;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.diagnostics.RunLogProvider;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.site.ThisMachine;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One life of a detached run's coordinator. Its argument is the state folder. It exits with 0 if it is not to be started
 * again: the run has ended, or is another's.
 */
public final class CoordinatorMain implements Resumption.Saver {
    private static final Duration LOCK_WAIT = Duration.ofMinutes(5);
    private static final int MOST_NOTICES = 1000;

    private final StateFolder state;
    private final DetachedFiles files;
    private final String id = UUID.randomUUID().toString();
    private final DetachedRun run;
    private int notices;
    private volatile @Nullable Submission submission;

    private CoordinatorMain(StateFolder state) throws IOException {
        this.state = state;
        files = new DetachedFiles(state);
        Files.writeString(files.coordinatorId(), id);
        run = DetachedRun.read(state).orElseThrow();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        RunLogProvider.install();
        StateFolder state = new StateFolder(Path.of(args[0]));
        try (FolderLock only = FolderLock.takeDetached(state).orElse(null)) {
            if (only != null && Files.exists(state.detachedRun())) {
                new CoordinatorMain(state).live(args.length > 1);
            }
        }
        System.exit(0);
    }

    @SuppressWarnings("try")
    private void live(boolean givesUp) throws IOException, InterruptedException {
        Ending known = RecordJson.read(files.earlyEnding(), Ending.class).orElse(null);
        Ending ending = known != null
                ? known
                : givesUp
                        ? Ending.of(new RunError(
                                RunError.Kind.SYSTEM,
                                "the coordinator was killed or crashed again and again, as at a limit on memory or CPU time; the same run command carries on\n"
                                        + files.lastOutput()))
                        : coordinate();
        if (!isLatest()) {
            return;
        }
        RecordJson.write(files.earlyEnding(), ending);
        if (run.atSite() != null) {
            Trees.tidyAway(run.atSite().folder());
        } else if (known != null && known.report() != null) {
            dismissAgents();
        }
        if (run.onEnd() != null) {
            new EndCommand(run.onEnd())
                    .call(
                            run.workflow().name(),
                            ending,
                            run.atSite() == null ? run.workflow().folder() : ThisMachine.home(),
                            this::notice);
        }
        try (FolderLock lock = FolderLock.takeDespiteDetachedRun(state, "a run that is ending", LOCK_WAIT)) {
            files.end(ending);
        }
    }

    private Ending coordinate() throws InterruptedException {
        Submission.Loader loader = () -> {
            Submission loaded = run.toRun(
                    state,
                    RecordJson.read(files.checkpoint(), DetachedFiles.Checkpoint.class)
                            .orElseThrow()
                            .now(),
                    this,
                    this::notice);
            submission = loaded;
            return loaded;
        };
        try (RunHandle handle = new CoordinatorService().submit(state, loader, RunListener.ofNotices(this::notice))) {
            return endingWith(handle.await());
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            return Ending.of(RunError.of(e));
        }
    }

    /** The last coordinator was killed as it shut them down. At a site, that is left to attach. */
    @SuppressWarnings("try")
    private void dismissAgents() throws InterruptedException {
        try (FolderLock lock = FolderLock.takeDespiteDetachedRun(state, "a run that is ending", LOCK_WAIT);
                Journal journal = Journal.open(state)) {
            Cancellation.dismissAgents(state, journal, run.platform());
        } catch (IOException e) {
            notice("its agents will leave when their lease ends: " + Trees.describe(e));
        }
    }

    @Override
    public void saveProgress(RunReport soFar) throws IOException {
        files.save(soFar);
    }

    @Override
    public void saveEnd(RunReport report) throws IOException {
        RecordJson.write(files.earlyEnding(), endingWith(report));
    }

    private Ending endingWith(RunReport report) {
        return Ending.of(run.outline(requireNonNull(submission)), report);
    }

    private synchronized void notice(String message) {
        try {
            if (++notices <= MOST_NOTICES && isLatest()) {
                Files.writeString(
                        files.notices(),
                        RecordJson.format(message) + "\n",
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            System.err.println(message);
        }
    }

    /** False once the run has been ended from outside, or where locks do not work, has another coordinator. */
    private boolean isLatest() throws IOException {
        return Files.exists(state.detachedRun())
                && Files.readString(files.coordinatorId()).equals(id);
    }
}
