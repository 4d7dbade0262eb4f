package dev.farflow.internal.montage;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What a mosaic is made from. */
public sealed interface Sky {
    /**
     * The FITS files that lie directly in a folder.
     *
     * @param header a Montage header template for the mosaic's region; without one, the region holds every image
     */
    record Images(Path folder, @Nullable Path header) implements Sky {}

    /** A generated star field in the geometry of 2MASS. The same seed gives the same bytes. */
    record Synthetic(int images, long seed) implements Sky {}
}
