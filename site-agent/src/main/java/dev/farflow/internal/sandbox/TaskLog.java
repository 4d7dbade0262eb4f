package dev.farflow.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.function.Predicate;

/** The file that receives an attempt's standard output and standard error. */
public final class TaskLog {
    private static final int TAIL_BYTES = 2000;

    private static final int EXCERPT_BYTES = 32_000;

    private static final int LIVE_EXCERPT_BYTES = 1 << 20;

    private final Path path;
    private final long start;

    /** With a heading, earlier attempts' lines are kept above it. */
    public TaskLog(Path path, String heading) throws IOException {
        this.path = path;
        if (heading.isEmpty()) {
            Files.write(path, new byte[0]);
            start = 0;
        } else {
            Files.writeString(path, heading + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            start = Files.size(path);
        }
    }

    public Path path() {
        return path;
    }

    /** The end of what this attempt printed. */
    String tail() throws IOException {
        return new String(end(TAIL_BYTES), UTF_8);
    }

    /** A longer {@link #tail}. If nothing was printed, it costs one system call. */
    String recent() throws IOException {
        return path.toFile().length() <= start ? "" : new String(end(EXCERPT_BYTES), UTF_8);
    }

    /** Whether any line that this attempt printed passes the test. A very long line is tested in overlapping parts. */
    boolean anyLine(Predicate<String> test) throws IOException {
        try (InputStream log = Files.newInputStream(path)) {
            log.skipNBytes(Math.min(start, Files.size(path)));
            byte[] overlap = {};
            for (byte[] next = log.readNBytes(EXCERPT_BYTES); next.length > 0; next = log.readNBytes(EXCERPT_BYTES)) {
                if (new String(Bytes.concat(overlap, next), UTF_8).lines().anyMatch(test)) {
                    return true;
                }
                overlap = Arrays.copyOfRange(next, Math.max(0, next.length - TAIL_BYTES), next.length);
            }
            return false;
        }
    }

    /** Adds this attempt's output, cut at the front to a size that is cheap to send to the coordinator. */
    void addExcerptTo(Wire.AttemptEnded.Builder report) throws IOException {
        report.setLog(ByteString.copyFrom(end(EXCERPT_BYTES)))
                .setLogOffset(start)
                .setLogOmittedBytes(Math.max(0, Files.size(path) - start - EXCERPT_BYTES));
    }

    /** What this attempt has printed beyond its first bytes, cut at the front if that is much. */
    Rpc.LogExcerpt since(long known) throws IOException {
        long length = Math.max(0, Files.size(path) - start);
        long omitted = Math.max(known, length - LIVE_EXCERPT_BYTES);
        return Rpc.LogExcerpt.newBuilder()
                .setBegun(true)
                .setOffset(start)
                .setOmitted(omitted)
                .setData(ByteString.copyFrom(MoreFiles.asByteSource(path)
                        .slice(start + omitted, LIVE_EXCERPT_BYTES)
                        .read()))
                .build();
    }

    private byte[] end(int bytes) throws IOException {
        try (InputStream log = Files.newInputStream(path)) {
            log.skipNBytes(Math.max(Math.min(start, Files.size(path)), Files.size(path) - bytes));
            return log.readNBytes(bytes);
        }
    }
}
