package dev.farflow.internal.transfer;

import dev.farflow.internal.content.Piece;
import java.io.Closeable;
import org.jspecify.annotations.Nullable;

/** Where a transfer's pieces come from. */
interface Source extends Closeable {
    /** The next piece, or null at the end. */
    @Nullable
    Piece next() throws SourceException, InterruptedException;
}
