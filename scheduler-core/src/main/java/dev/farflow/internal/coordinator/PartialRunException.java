package dev.farflow.internal.coordinator;

import java.io.IOException;

/** A run of only the tasks that changed inputs affect has turned out to need others. Nothing that it has done is lost. */
public final class PartialRunException extends IOException {
    private static final long serialVersionUID = 1;

    PartialRunException(String reason) {
        super(reason + ", so the run starts again with the whole workflow");
    }
}
