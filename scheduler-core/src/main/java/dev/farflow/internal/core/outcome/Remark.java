package dev.farflow.internal.core.outcome;

/**
 * Something that fails no run, but that the user should know, mostly to trust its results. The summary lists remarks by kind.
 *
 * @param subject the file or task that it is about; of several remarks of one kind about it, the first is kept
 * @param message a whole statement, which names the subject
 */
public record Remark(Kind kind, String subject, String message) {
    /** In the order in which the summary shows them. */
    public enum Kind {
        /** A site's copy of an input differs from the one that counts. */
        COPY_PASSED_OVER,
        /** An input is not what the run began with: on a node that reads it in place, or in the folder after a detached run. */
        INPUT_DIFFERS,
        /** The user has edited a result, and no task read the edit. */
        EDIT_NOT_USED,
        /** A file of the user's was moved out of a result's way. */
        SET_ASIDE,
        /** The folder holds another version of an intermediate file than the run used. */
        STALE_FILE,
        /** Files that a job wrote beside its outputs did not come with them. */
        SIDE_FILES_STAY,
        /** A task that is not repeatable was started more than once. */
        STARTED_TWICE,
        /** Tasks ran without a container that they only hint at, since their site could not provide it. */
        HINT_NOT_MET,
        /** A kind of task used far more or far less memory or CPU than it asks for. */
        REQUEST_FAR_OFF
    }
}
