package dev.farflow.internal.cwl.document;

import dev.farflow.internal.workflow.Location;

/** The document is valid CWL, but requires something that Farflow does not do. {@code cwl-runner} has an exit code for this. */
public final class UnsupportedFeatureException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnsupportedFeatureException(Location location, String message) {
        super(location + ": " + message);
    }
}
