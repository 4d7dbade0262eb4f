package dev.farflow.api.run;

import dev.farflow.api.Flow;
import dev.farflow.api.Planning;
import dev.farflow.internal.embedding.EmbeddedRun;
import dev.farflow.internal.facade.FlowSource;
import dev.farflow.internal.facade.PlanningChoices;

/** A run under way, on a thread of its own. As on the command line, running the same workflow again resumes it. */
public interface Run extends AutoCloseable {

    static Run start(Flow flow, Planning planning) {
        return start(flow, planning, new Listener() {});
    }

    /** Returns at once. */
    static Run start(Flow flow, Planning planning, Listener listener) {
        return new EmbeddedRun((FlowSource) flow, (PlanningChoices) planning, listener);
    }

    /** Stops the tasks, and keeps what has been made. It does not wait, and any thread may call it, a listener too. */
    void cancel();

    /**
     * Waits for the end. A task that fails is no exception: see {@link Report#status}.
     *
     * @throws dev.farflow.api.FarflowException if the workflow is wrong, a site cannot be reached, or the folder is in
     *     use by another run
     */
    Report await() throws InterruptedException;

    /** Cancels the run if it has not ended, and waits until its tasks have stopped. */
    @Override
    void close();

    /** Follows a run, on the run's own thread: it should return soon. If it throws, the run stops and {@link #await} throws. */
    interface Listener {
        /** A task has succeeded. A reused one is not reported; one whose output was lost may be reported twice. */
        default void taskFinished(TaskEvent event) {}

        /** Called only in an {@link OpenRun}, once for each task. After a success, the task's results are in the folder. */
        default void taskEnded(OutcomeEvent event) {}

        /** Called a few times a second. */
        default void progressed(ProgressEvent event) {}

        /** Something out of the ordinary, such as a retry or a lost node, in words for people. */
        default void noticed(String message) {}
    }

    /** One success of a task. */
    interface TaskEvent {
        String task();

        String site();

        String node();

        double seconds();
    }

    /** How a task of an {@link OpenRun} has ended. */
    interface OutcomeEvent {
        /** A task is skipped if one that it depends on fails, or the run stops first. */
        enum Status {
            SUCCEEDED,
            REUSED,
            FAILED,
            SKIPPED
        }

        /** The task's id. */
        String task();

        Status status();

        /** Whether it has run or been reused. */
        default boolean succeeded() {
            return status() == Status.SUCCEEDED || status() == Status.REUSED;
        }

        /** Why it failed or was skipped; otherwise empty. */
        String message();

        /** That of a failed command, or else 0. */
        int exitCode();

        /** The end of what a failed task printed. It may be empty. */
        String logTail();
    }

    /** How far a run has come. */
    interface ProgressEvent {
        /** Includes the tasks that were reused. */
        int tasksDone();

        int tasksInAll();

        long crossSiteBytes();
    }
}
