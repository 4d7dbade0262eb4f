package dev.farflow.internal.manifest;

import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.Optional;

/**
 * The state folder's manifest. It counts only while the journal is exactly as the run that wrote it left it, so whatever
 * else writes or replaces the journal need not know of it.
 *
 * <p>The caller of each method holds the folder's lock. It does not have the journal open, since closing a file drops
 * all of the process's locks on it.
 *
 * @param key the {@link ManifestKey}. It covers the program, so another release's encoding is never decoded
 */
public record ManifestFile(StateFolder state, String key) {
    /** SQLite's header, which counts the transactions that have changed the file. */
    private static final int JOURNAL_HEADER_BYTES = 100;

    /** Empty unless there is one for this key, and for the journal as it is. */
    public Optional<Manifest> read() throws IOException {
        return new CacheFile(state.manifest(), header()).read().map(ManifestCodec::decode);
    }

    public void write(Manifest manifest) throws IOException {
        new CacheFile(state.manifest(), header()).write(out -> ManifestCodec.encode(manifest, out));
    }

    /** The line that a manifest must begin with now. It changes with every write to the journal. */
    public String header() throws IOException {
        Stamp stamp = Stamp.of(state.journal());
        try (InputStream journal = Files.newInputStream(state.journal())) {
            return key + " " + stamp.inode() + " " + stamp.bytes() + " " + stamp.modifiedNanos() + " "
                    + HexFormat.of().formatHex(journal.readNBytes(JOURNAL_HEADER_BYTES)) + "\n";
        }
    }
}
