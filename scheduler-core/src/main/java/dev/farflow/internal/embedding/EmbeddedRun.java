package dev.farflow.internal.embedding;

import static java.util.Objects.requireNonNullElse;

import dev.farflow.api.FarflowException;
import dev.farflow.api.run.Report;
import dev.farflow.api.run.Run;
import dev.farflow.internal.coordinator.CoordinatorService;
import dev.farflow.internal.coordinator.InternalErrorException;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.coordinator.RunHandle;
import dev.farflow.internal.coordinator.RunListener;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.coordinator.TaskOutcome;
import dev.farflow.internal.coordinator.WorkflowLoader;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.facade.FlowSource;
import dev.farflow.internal.facade.PlanningChoices;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The Java API's client of the {@link CoordinatorService}. */
public final class EmbeddedRun implements Run {
    private static final CoordinatorService SERVICE = new CoordinatorService();

    private record Success(String task, String site, String node, double seconds) implements Run.TaskEvent {}

    private record Counts(int tasksDone, int tasksInAll, long crossSiteBytes) implements Run.ProgressEvent {}

    private record Ending(String task, Run.OutcomeEvent.Status status, String message, int exitCode, String logTail)
            implements Run.OutcomeEvent {}

    /** Reads the workflow, on the run's thread. */
    interface Submitter {
        Submission load(WorkflowLoader loader) throws IOException, InterruptedException;
    }

    private final ListenerAdapter listener;
    private final RunHandle handle;

    public EmbeddedRun(FlowSource flow, PlanningChoices planning, Run.Listener callersListener) {
        this(flow, callersListener, loader -> load(loader, planning));
    }

    EmbeddedRun(FlowSource flow, Run.Listener callersListener, Submitter submitter) {
        listener = new ListenerAdapter(callersListener);
        StateFolder state = StateFolder.in(flow.folder());
        WorkflowLoader loader =
                new WorkflowLoader(flow.folder(), state, flow.options().withWarnings(listener::noticed), flow.reader());
        handle = SERVICE.submit(state, () -> submitter.load(loader).deliveringTo(loader.folder()), listener);
    }

    private static Submission load(WorkflowLoader loader, PlanningChoices planning)
            throws IOException, InterruptedException {
        return loader.submission(planning.platform(), planning.options(), workflow -> {
            if (workflow.isTrace()) {
                throw new BadInputException(
                        workflow.name() + " has no commands that Farflow can run; it can only be planned");
            }
        });
    }

    Submission awaitLoaded() throws InterruptedException {
        try {
            return handle.awaitLoaded();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            throw translate(e);
        }
    }

    @Override
    public void cancel() {
        handle.cancel();
    }

    @Override
    public Report await() throws InterruptedException {
        try {
            return ApiReport.of(handle.await());
        } catch (CancellationException e) {
            return ApiReport.CANCELLED_BEFORE_THE_START;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            throw translate(e);
        }
    }

    private FarflowException translate(Throwable thrown) {
        Throwable cause =
                thrown instanceof InternalErrorException ? requireNonNullElse(thrown.getCause(), thrown) : thrown;
        // These two are the calling program's affair, so Farflow's advice would mislead.
        boolean callers = cause.equals(listener.thrown) || cause instanceof OutOfMemoryError;
        return new FarflowException(
                callers
                        ? requireNonNullElse(cause.getMessage(), cause.toString())
                        : RunError.of(thrown).message(),
                cause);
    }

    @Override
    public void close() {
        handle.close();
    }

    private static final class ListenerAdapter implements RunListener {
        private final Run.Listener target;
        private volatile @Nullable Throwable thrown;

        ListenerAdapter(Run.Listener target) {
            this.target = target;
        }

        @Override
        public void progressed(Progress progress, double elapsedSeconds) {
            call(() -> target.progressed(new Counts(progress.done(), progress.total(), progress.crossSiteBytes())));
        }

        @Override
        public void finished(String task, String site, String node, double seconds) {
            call(() -> target.taskFinished(new Success(task, site, node, seconds)));
        }

        @Override
        public void taskEnded(TaskOutcome outcome) {
            Run.OutcomeEvent.Status status =
                    Run.OutcomeEvent.Status.valueOf(outcome.status().name());
            call(() -> target.taskEnded(
                    new Ending(outcome.task(), status, outcome.message(), outcome.exitCode(), outcome.logTail())));
        }

        @Override
        public void noticed(String message) {
            call(() -> target.noticed(message));
        }

        private void call(Runnable callback) {
            try {
                callback.run();
            } catch (RuntimeException | Error e) {
                thrown = e;
                throw e;
            }
        }
    }
}
