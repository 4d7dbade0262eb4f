package dev.farflow.internal.detach;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.coordinator.CoordinatorService;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.coordinator.RunHandle;
import dev.farflow.internal.coordinator.RunListener;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.diagnostics.RunLogProvider;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.site.ThisMachine;
import dev.farflow.internal.state.DeposedException;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/**
 * One life of a detached run's coordinator. Its argument is the state folder. It exits with 0 if it is not to be started
 * again: the run has ended, or is another's.
 */
public final class CoordinatorMain {
    private static final Duration LOCK_WAIT = Duration.ofMinutes(1);
    private static final int MOST_NOTICES = 1000;

    private final StateFolder state;
    private final DetachedFiles files;
    private final String id;
    private int notices;

    private CoordinatorMain(StateFolder state) throws IOException {
        this.state = state;
        files = new DetachedFiles(state);
        id = Files.readString(files.id());
    }

    @SuppressWarnings("try")
    public static void main(String[] args) throws IOException, InterruptedException {
        RunLogProvider.install();
        StateFolder state = new StateFolder(Path.of(args[0]));
        // The run's own lock is not held from a coordinator's start to its end, and two keepers may be at work.
        try (FolderLock only =
                FolderLock.tryTake(new StateFolder(state.detached())).orElse(null)) {
            if (only != null && Files.exists(state.detachedRun())) {
                new CoordinatorMain(state).live(args.length > 1);
            }
        }
        System.exit(0);
    }

    private void live(boolean givesUp) throws IOException, InterruptedException {
        DetachedRun run = DetachedRun.read(state).orElseThrow();
        Ending ending;
        try {
            ending = givesUp
                    ? Ending.of(new RunError(
                            RunError.Kind.SYSTEM,
                            "the coordinator was killed or crashed again and again, as at a limit on memory or CPU time; the same run command carries on\n"
                                    + files.lastOutput()))
                    : Ending.of(run.outline(), coordinate(run));
        } catch (DeposedException e) {
            // Whoever has taken over decides how the run ends.
            notice(String.valueOf(e.getMessage()));
            return;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            ending = Ending.of(RunError.of(e));
        }
        if (run.onEnd() != null && isOwn()) {
            new EndCommand(run.onEnd())
                    .call(
                            run.workflow().name(),
                            ending,
                            run.atSite() == null ? run.workflow().folder() : ThisMachine.home(),
                            this::notice);
        }
        record(ending);
    }

    private RunReport coordinate(DetachedRun run) throws IOException, InterruptedException {

        Submission.Loader loader = () -> run.toRun(
                state,
                RecordJson.read(files.checkpoint(), DetachedFiles.Checkpoint.class)
                        .orElseThrow()
                        .now(),
                this::save);
        try (RunHandle handle = new CoordinatorService().submit(state, loader, RunListener.ofNotices(this::notice))) {
            return handle.await();
        }
    }

    private void save(RunReport soFar) {
        try {
            files.save(soFar);
        } catch (IOException e) {
            // The totals matter only after a kill, and the journal will soon meet the same fault.
            System.err.println(Trees.describe(e));
        }
    }

    private synchronized void notice(String message) {
        try {
            if (++notices <= MOST_NOTICES && isOwn()) {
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

    /** Whether the files are still this run's. */
    private boolean isOwn() throws IOException {
        return Files.exists(state.detachedRun()) && Files.readString(files.id()).equals(id);
    }

    /** The lock keeps a new run from beginning between the look and the writing. */
    @SuppressWarnings("try")
    private void record(Ending ending) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + LOCK_WAIT.toNanos();
        while (isOwn() && System.nanoTime() - deadline < 0) {
            try (FolderLock lock = FolderLock.tryTake(state).orElse(null)) {
                if (lock != null && isOwn()) {
                    files.end(ending);
                    return;
                }
            }
            Thread.sleep(50);
        }
    }
}
