package dev.farflow.internal.core.outcome;

import org.jspecify.annotations.Nullable;

/**
 * A reason why a run cannot succeed.
 *
 * @param exitCode that of the task's command, or 0 if it gave none
 * @param logTail the end of the task's log, or empty
 * @param folderNote a sentence on what became of the task's folder, or empty
 */
public record Failure(
        Kind kind, String message, @Nullable String task, int exitCode, String logTail, String folderNote) {
    public enum Kind {
        /** A command exited with an error. */
        COMMAND,
        /** A command broke its task's declaration. */
        TASK,
        TIMEOUT,
        /** An input file changed or vanished during the run. */
        INPUT,
        TRANSFER,
        /** A node or its disk let us down. */
        SYSTEM
    }

    public Failure(Kind kind, String message, @Nullable String task, int exitCode, String logTail) {
        this(kind, message, task, exitCode, logTail, "");
    }

    public Failure withFolderNote(String note) {
        return new Failure(kind, message, task, exitCode, logTail, note);
    }

    public static Failure of(Kind kind, String message) {
        return new Failure(kind, message, null, 0, "");
    }

    public static Failure ofTask(Kind kind, String message, String task) {
        return new Failure(kind, message, task, 0, "");
    }
}
