package dev.farflow.internal.montage;

import java.io.IOException;
import java.nio.file.Path;

/** One input image. */
interface Exposure {
    /** What the user calls it. */
    String name();

    /** Cheaply makes a FITS file with this image's headers and length; its pixels may be wrong. */
    void writeStandIn(Path file) throws IOException;

    void write(Path file) throws IOException;
}
