package dev.farflow.internal.workflow;

/** Something that the user gave cannot be used. It is raised before anything runs, and says how to mend it. */
public final class BadInputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BadInputException(String message) {
        super(message);
    }

    public BadInputException(Location location, String message) {
        super(location + ": " + message);
    }
}
