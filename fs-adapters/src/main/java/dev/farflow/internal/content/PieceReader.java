package dev.farflow.internal.content;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A file or directory as a sequence of pieces: parents first, siblings by name. For one thread at a time. */
public interface PieceReader extends Closeable {
    /** The next piece, or null at the end. */
    @Nullable
    Piece next() throws IOException;

    /** For a tree that fits in one piece. */
    static PieceReader of(Piece only) {
        return new PieceReader() {
            private @Nullable Piece left = only;

            @Override
            public @Nullable Piece next() {
                Piece piece = left;
                left = null;
                return piece;
            }

            @Override
            public void close() {}
        };
    }
}
