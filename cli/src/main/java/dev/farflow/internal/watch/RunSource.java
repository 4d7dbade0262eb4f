package dev.farflow.internal.watch;

import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.report.RunSection;
import java.io.IOException;
import java.util.Optional;

/** All that {@code watch} reads. One thread calls it, and a call may block. The page shows an exception's message. */
public interface RunSource {
    /** Empty if no run is under way. It is called up to once a second. */
    Optional<LiveStatus> live() throws IOException;

    /** Cheap, and different whenever {@link #latest} may be. It is called while no run is under way. */
    String revision() throws IOException;

    /** The latest run in full, or empty if there has been none. It is called once for each revision. */
    Optional<RunSection> latest() throws IOException;
}
