package dev.farflow.internal.split;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognises files whose newline bytes do not end lines, and which a cut would therefore spoil. */
public final class BinaryFormats {
    private static final int SAMPLE_BYTES = 8192;

    /** The signatures of gzip, compress, bzip2, xz, zstd, lz4, zip and 7z. */
    private static final Pattern COMPRESSED = Pattern.compile(
            "\\x1f[\\x8b\\x9d]|BZh[1-9]1AY&SY|\\xfd7zXZ|\\x28\\xb5\\x2f\\xfd|\\x04\\x22\\x4d\\x18|PK\\x03\\x04|7z\\xbc\\xaf");

    private BinaryFormats() {}

    /** Why the file cannot be cut, worded to follow its name. Empty if it begins like text. */
    public static Optional<String> objection(Path file) throws IOException {
        String start;
        try (InputStream in = Files.newInputStream(file)) {
            start = new String(in.readNBytes(SAMPLE_BYTES), StandardCharsets.ISO_8859_1);
        }
        if (COMPRESSED.matcher(start).lookingAt()) {
            return Optional.of("is compressed; have another task unpack it, and split that task's output");
        }
        return start.indexOf(0) < 0
                ? Optional.empty()
                : Optional.of("has NUL bytes, so it is binary or UTF-16; have another task convert it to UTF-8 text");
    }
}
