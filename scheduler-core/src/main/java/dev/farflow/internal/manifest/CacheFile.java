package dev.farflow.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;

/**
 * A private file of a header, a body, the position at which to start reading that, and a checksum. It is not synced: one that is torn, or has another header than is
 * expected, counts as absent.
 */
record CacheFile(Path path, String header) {
    /** It is read whole into one array. */
    private static final long MOST_BYTES = 1L << 30;

    Optional<BinaryReader> read() throws IOException {
        byte[] expected = header.getBytes(UTF_8);
        try (DataInputStream in = new DataInputStream(Files.newInputStream(path))) {
            long length = Files.size(path) - expected.length - 2 * Long.BYTES;
            if (length < 0 || length > MOST_BYTES || !Arrays.equals(expected, in.readNBytes(expected.length))) {
                return Optional.empty();
            }
            byte[] body = new byte[(int) length];
            in.readFully(body);
            Checksum checksum = new CRC32();
            checksum.update(body);
            long start = in.readLong();
            checksum.update(Longs.toByteArray(start));
            return in.readLong() == checksum.getValue()
                    ? Optional.of(new BinaryReader(body, (int) start))
                    : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    void write(BinaryWriter.ItemWriter<BinaryWriter> body) throws IOException {
        Files.deleteIfExists(path);
        Files.createFile(path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try (OutputStream file = Files.newOutputStream(path)) {
            file.write(header.getBytes(UTF_8));
            Checksum checksum = new CRC32();
            OutputStream checked = new CheckedOutputStream(file, checksum);
            BinaryWriter out = new BinaryWriter(checked);
            body.write(out);
            out.flush();
            checked.write(Longs.toByteArray(out.start()));
            file.write(Longs.toByteArray(checksum.getValue()));
        }
    }
}
