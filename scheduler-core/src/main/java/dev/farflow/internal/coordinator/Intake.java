package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.Platform;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a client adds tasks to an open run. Each addition is checked on the client's thread, and then waits here for the {@link
 * GraphGrower}, which takes all that have come in one step. Any thread may call its public methods, a listener's too.
 */
public final class Intake {
    /** Its lock is held for the whole of an addition. The run never waits for it. */
    private final AdditionReader reader;

    private final List<CheckedAddition> waiting = new ArrayList<>();

    /** The ids of the accepted tasks whose outcomes the client has yet to hear. */
    private final Set<String> unannounced = new LinkedHashSet<>();

    private Runnable wakeRun = () -> {};
    private @Nullable String whyClosed;
    private boolean stopped;

    private Intake(AdditionReader reader) {
        this.reader = reader;
    }

    /** A submission of an open run, whose first tasks are the loader's. There need be none. */
    public static Submission open(
            WorkflowLoader first, Platform platform, PlanOptions planning, WorkflowLoader.Check check)
            throws IOException, InterruptedException {
        AdditionReader reader = new AdditionReader(first, platform, check);
        Problem problem = reader.readFirst(first);
        Intake intake = new Intake(reader);
        problem.workflow().tasksAndExamples().forEach(task -> intake.unannounced.add(task.id()));
        return new Submission(problem, planning).fedBy(intake);
    }

    /**
     * Adds all of the loader's tasks or, if it throws, none.
     *
     * @return their ids, for each of which the listener will hear one {@link TaskOutcome}
     * @throws dev.farflow.internal.workflow.BadInputException if they are wrong, or do not fit the earlier ones
     * @throws RunClosedException if the run takes no more
     */
    public List<String> add(WorkflowLoader tasks) throws IOException, InterruptedException {
        synchronized (reader) {
            checkOpen();
            AdditionReader.Reading reading = reader.read(tasks);
            enqueue(reading.checked());
            reader.accept(reading);
            return reading.checked().addition().ids();
        }
    }

    private synchronized void checkOpen() {
        if (whyClosed != null) {
            throw new RunClosedException(whyClosed);
        }
    }

    private synchronized void enqueue(CheckedAddition checked) {
        checkOpen();
        if (!checked.addition().tasks().isEmpty()) {
            waiting.add(checked);
            unannounced.addAll(checked.addition().ids());
            wakeRun.run();
        }
    }

    /** Says that no more tasks will come, so that the run ends when those that it has have ended. */
    public synchronized void close() {
        whyClosed = requireNonNullElse(whyClosed, "it has been closed");
        wakeRun.run();
    }

    public synchronized boolean isOpen() {
        return whyClosed == null;
    }

    /** Whether the run only waits for its client. */
    public synchronized boolean isIdle() {
        return isOpen() && unannounced.isEmpty();
    }

    synchronized void connect(RemoteSites sites, Runnable wake) {
        reader.use(sites);
        wakeRun = wake;
    }

    synchronized boolean hasAdditions() {
        return !waiting.isEmpty();
    }

    /** Whether the client has closed the run, and that has all of its tasks. One that was stopped must not end as a success. */
    synchronized boolean isDrained() {
        return !isOpen() && !stopped && waiting.isEmpty();
    }

    synchronized List<CheckedAddition> take() {
        List<CheckedAddition> taken = List.copyOf(waiting);
        waiting.clear();
        return taken;
    }

    /** Refuses further additions, and drops those that wait. */
    synchronized void stop(String reason) {
        whyClosed = requireNonNullElse(whyClosed, reason);
        stopped = true;
        waiting.clear();
    }

    void setDelivered(String output) {
        reader.earlier.setDelivered(output);
    }

    synchronized void setAnnounced(String task) {
        unannounced.remove(task);
    }

    /** However the run has ended, its client must not be left waiting for a task. */
    void end(RunListener listener) {
        stop("it has ended");
        for (String task : takeUnannounced()) {
            listener.taskEnded(new TaskOutcome(task, TaskOutcome.Status.SKIPPED, "the run stopped before it was done"));
        }
    }

    private synchronized List<String> takeUnannounced() {
        List<String> tasks = List.copyOf(unannounced);
        unannounced.clear();
        return tasks;
    }
}
