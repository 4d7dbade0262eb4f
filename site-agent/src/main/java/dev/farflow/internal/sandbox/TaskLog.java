package dev.farflow.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The file that takes an attempt's standard output and standard error. */
final class TaskLog {
    private static final int TAIL_BYTES = 2000;

    private final Path path;
    private final long start;

    /** With a heading, earlier attempts' lines are kept above it. */
    TaskLog(Path path, String heading) throws IOException {
        this.path = path;
        if (heading.isEmpty()) {
            Files.write(path, new byte[0]);
            start = 0;
        } else {
            Files.writeString(path, heading + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            start = Files.size(path);
        }
    }

    Path path() {
        return path;
    }

    /** The end of what this attempt printed. */
    String tail() throws IOException {
        try (InputStream log = Files.newInputStream(path)) {
            log.skipNBytes(Math.max(Math.min(start, Files.size(path)), Files.size(path) - TAIL_BYTES));
            return new String(log.readNBytes(TAIL_BYTES), UTF_8);
        }
    }
}
