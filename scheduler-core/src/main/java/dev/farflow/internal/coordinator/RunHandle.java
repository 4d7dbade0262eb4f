package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A submitted run, which first loads its submission and then carries it out. Any thread may call any method. */
public final class RunHandle implements AutoCloseable {
    private final StateFolder state;
    private final Submission.Loader loader;
    private final RunListener listener;
    private final Thread thread = new Thread(this::runToTheEnd, "farflow-run");
    private final CompletableFuture<Submission> loaded = new CompletableFuture<>();
    private final CompletableFuture<RunReport> ended = new CompletableFuture<>();

    private boolean loading = true;
    private boolean cancelled;
    private @Nullable Coordinator coordinator;

    RunHandle(StateFolder state, Submission.Loader loader, RunListener listener) {
        this.state = state;
        this.loader = loader;
        this.listener = listener;
    }

    void start() {
        thread.start();
    }

    /** Waits until the submission is loaded. It throws what {@link #await} does, if the run ends before that. */
    public Submission awaitLoaded() throws IOException, InterruptedException {
        return valueOf(loaded);
    }

    /**
     * Waits for the end. A failed task is no exception: the report has it. {@link RunError#of} puts any exception into
     * words.
     *
     * @throws dev.farflow.internal.workflow.BadInputException if the input is wrong, and nothing ran
     * @throws CancellationException if the run was cancelled before it had a plan
     * @throws InternalErrorException in place of any exception that points to a bug
     */
    public RunReport await() throws IOException, InterruptedException {
        return valueOf(ended);
    }

    /** Runs the action when {@link #await} no longer blocks: on the run's thread, or now if the run has ended. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void onEnd(Runnable action) {
        ended.whenComplete((report, failure) -> action.run());
    }

    /** Stops the tasks, and keeps what has been made. It does not wait. */
    public synchronized void cancel() {
        cancelled = true;
        if (loaded.isDone() && !loaded.isCompletedExceptionally()) {
            loaded.join().intake().ifPresent(intake -> intake.stop("it has been cancelled"));
        }
        if (loading) {
            thread.interrupt();
        } else if (coordinator != null) {
            coordinator.cancel();
        }
    }

    /** Cancels the run if it has not ended, and waits until its tasks have stopped. */
    @Override
    public void close() {
        cancel();
        if (!thread.equals(Thread.currentThread())) {
            Uninterruptibles.joinUninterruptibly(thread);
        }
    }

    /** Returns whether the run and its {@link #onEnd} actions ended in time. */
    boolean join(Duration timeout) {
        Uninterruptibles.joinUninterruptibly(thread, timeout);
        return !thread.isAlive();
    }

    private void runToTheEnd() {
        try {
            ended.complete(runWithLog());
        } catch (Throwable e) {
            loaded.completeExceptionally(e);
            ended.completeExceptionally(e);
        }
    }

    private RunReport runWithLog() throws IOException, InterruptedException {
        try (LoggingListener log = new LoggingListener(state, listener)) {
            try {
                Submission submission = load();
                loaded.complete(submission);
                RunReport report = carryOut(submission, log);
                log.ended(report);
                return report;
            } catch (Throwable e) {
                log.failed(e);
                if (RunError.of(e).kind() == RunError.Kind.INTERNAL) {
                    throw new InternalErrorException(e, log.path());
                }
                throw e;
            }
        }
    }

    private RunReport carryOut(Submission submission, LoggingListener log) throws IOException, InterruptedException {
        try {
            log.started(submission);
            return coordinate(submission, log).run();
        } finally {
            submission.intake().ifPresent(intake -> intake.end(log));
        }
    }

    private Submission load() throws IOException, InterruptedException {
        Submission submission;
        try {
            submission = loader.load();
        } catch (Throwable e) {
            // An interrupted loader may fail in any way, and then the cancellation is the real cause.
            endLoading();
            throw e;
        }
        endLoading();
        return submission;
    }

    private synchronized void endLoading() {
        loading = false;
        if (cancelled) {
            Thread.interrupted();
            throw new CancellationException();
        }
    }

    private synchronized Coordinator coordinate(Submission submission, RunListener log) {
        if (cancelled) {
            throw new CancellationException();
        }
        coordinator = new Coordinator(submission, state, log);
        return coordinator;
    }

    /** Waits for a step of a run, and throws what it threw. */
    public static <T> T valueOf(Future<T> future) throws IOException, InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            Throwables.throwIfInstanceOf(cause, IOException.class);
            Throwables.throwIfInstanceOf(cause, InterruptedException.class);
            Throwables.throwIfUnchecked(cause);
            throw new InternalErrorException(cause, null);
        }
    }
}
