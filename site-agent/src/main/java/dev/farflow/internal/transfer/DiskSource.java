package dev.farflow.internal.transfer;

import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.TreeReader;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A tree on this machine. */
final class DiskSource implements Source {
    private final Path path;
    private @Nullable TreeReader reader;

    DiskSource(Path path) {
        this.path = path;
    }

    @Override
    public @Nullable Piece next() throws SourceException {
        try {
            if (reader == null) {
                reader = new TreeReader(path);
            }
            return reader.next();
        } catch (IOException e) {
            throw SourceException.unreadable(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (reader != null) {
            reader.close();
        }
    }
}
