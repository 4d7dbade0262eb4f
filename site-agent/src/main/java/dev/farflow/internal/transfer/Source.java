package dev.farflow.internal.transfer;

import dev.farflow.internal.content.Piece;
import dev.farflow.internal.protocol.Wire;
import java.io.Closeable;
import org.jspecify.annotations.Nullable;

/** Where a transfer's pieces come from. */
interface Source extends Closeable {
    /** The fault lies at the far end, or on the way. */
    final class SourceException extends Exception {
        private static final long serialVersionUID = 1;
        final Wire.TransferOutcome outcome;

        SourceException(Wire.TransferOutcome outcome, String cause) {
            super(cause);
            this.outcome = outcome;
        }
    }

    /** The next piece, or null at the end. */
    @Nullable
    Piece next() throws SourceException, InterruptedException;
}
