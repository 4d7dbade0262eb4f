package dev.farflow.internal.coordinator;

/** Tasks were added to a run that takes no more. */
public final class RunClosedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RunClosedException(String reason) {
        super("the run takes no more tasks, since " + reason);
    }
}
