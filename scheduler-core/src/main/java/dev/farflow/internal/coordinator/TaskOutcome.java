package dev.farflow.internal.coordinator;

/**
 * How a task of an open run has ended.
 *
 * @param message why it failed or was skipped; otherwise empty
 * @param exitCode that of a failed command, or else 0
 * @param logTail the end of a failed task's log, or empty
 */
public record TaskOutcome(String task, Status status, String message, int exitCode, String logTail) {
    /** A task is skipped if one that it depends on fails, or the run stops first. */
    public enum Status {
        SUCCEEDED,
        REUSED,
        FAILED,
        SKIPPED
    }

    TaskOutcome(String task, Status status, String message) {
        this(task, status, message, 0, "");
    }
}
