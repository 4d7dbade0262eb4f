package dev.farflow.internal.cwl.value;

/** A value or an expression breaks CWL's rules. The message is for the user; the caller adds the step or the line. */
public final class CwlException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CwlException(String message) {
        super(message);
    }
}
