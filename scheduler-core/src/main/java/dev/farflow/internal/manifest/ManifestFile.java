package dev.farflow.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.state.StateFolder;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;

/**
 * The state folder's manifest. It counts only while the journal is exactly as the run that wrote it left it, so whatever
 * else writes or replaces the journal need not know of it. It is a cache: it is not synced, and a torn one is ignored.
 *
 * <p>The file has a header, the {@linkplain ManifestCodec encoded} manifest, and a checksum. The caller of each method
 * holds the folder's lock and does not have the journal open, since closing a file drops the process's locks on it.
 *
 * @param key the {@link ManifestKey}. It covers the program, so another release's encoding is never decoded
 */
public record ManifestFile(StateFolder state, String key) {
    /** SQLite's header, which counts the transactions that have changed the file. */
    private static final int JOURNAL_HEADER_BYTES = 100;

    /** Empty unless there is one for this key, and for the journal as it is. */
    public Optional<Manifest> read() throws IOException {
        byte[] header = header().getBytes(UTF_8);
        try (InputStream in = Files.newInputStream(state.manifest())) {
            if (!Arrays.equals(header, in.readNBytes(header.length))) {
                return Optional.empty();
            }
            ByteBuffer rest = ByteBuffer.wrap(in.readAllBytes());
            int length = rest.limit() - Long.BYTES;
            Checksum checksum = new CRC32();
            checksum.update(rest.array(), 0, Math.max(0, length));
            return length > 0 && rest.getLong(length) == checksum.getValue()
                    ? Optional.of(ManifestCodec.decode(rest))
                    : Optional.empty();
        }
    }

    public void write(Manifest manifest) throws IOException {
        Checksum checksum = new CRC32();
        Files.deleteIfExists(state.manifest());
        Files.createFile(
                state.manifest(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try (OutputStream file = Files.newOutputStream(state.manifest())) {
            file.write(header().getBytes(UTF_8));
            DataOutputStream out =
                    new DataOutputStream(new BufferedOutputStream(new CheckedOutputStream(file, checksum), 1 << 16));
            ManifestCodec.encode(manifest, out);
            out.flush();
            out.writeLong(checksum.getValue());
            out.flush();
        }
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
