package dev.farflow.internal.core.event;

/**
 * Why a task that had succeeded or been reused in this run has to run again.
 *
 * @param subject the number of a file or of a task, as the cause says
 */
public record Redo(Cause cause, int subject) {
    public enum Cause {
        /** This output of its own is needed, and no copy is left. */
        OUTPUT_LOST,
        /** The subject is its stream, which nothing has kept and a task is to read again. */
        STREAM_NEEDED,
        /** This file, from which it descends, was made again and came out different. */
        ANCESTOR_DIFFERS,
        /** This task, for which it or one of its ancestors waits, has run again. */
        AWAITED_RAN
    }
}
