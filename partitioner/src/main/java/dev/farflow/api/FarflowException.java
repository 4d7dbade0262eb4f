package dev.farflow.api;

/** The workflow, the sites or an option is wrong, or something failed before any task could run. The message says what. */
public final class FarflowException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public FarflowException(String message, Throwable cause) {
        super(message, cause);
    }
}
