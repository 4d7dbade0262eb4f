package dev.farflow.internal.storage;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A stretch of a file that lies within one of its blocks, which HDFS offers as a file of its own.
 *
 * <p>HDFS allows no colon in a name, so these paths hide no real file. The directory {@code reads/:1000/} lists the
 * ranges of {@code reads} that have at most 1,000 bytes, such as {@code 0-1000} and, as the last, {@code 1000-}.
 *
 * @param end empty for the last range, which reaches the end of the file even if that has grown since it was listed
 */
public record BlockRange(String file, long start, OptionalLong end) {
    private static final Pattern RANGE = Pattern.compile("(?s)(.+)/:\\d{1,18}/(\\d{1,18})-(\\d{1,18})?");
    private static final Pattern DIRECTORY = Pattern.compile("(?s)(.+)/:([1-9]\\d{0,17})");

    /** The directory that lists a file's ranges. */
    record Directory(String file, long maxBytes) {
        static Optional<Directory> parse(String path) {
            Matcher parts = DIRECTORY.matcher(path);
            return parts.matches()
                    ? Optional.of(new Directory(parts.group(1), Long.parseLong(parts.group(2))))
                    : Optional.empty();
        }
    }

    /** The directory of the ranges of a file, which is given by its path or URI. */
    public static String directoryOf(String file, long maxBytes) {
        return file + "/:" + maxBytes + "/";
    }

    public static Optional<BlockRange> parse(String path) {
        if (!path.contains("/:")) {
            return Optional.empty();
        }
        Matcher parts = RANGE.matcher(path);
        return parts.matches()
                ? Optional.of(new BlockRange(
                        parts.group(1),
                        Long.parseLong(parts.group(2)),
                        parts.group(3) == null
                                ? OptionalLong.empty()
                                : OptionalLong.of(Long.parseLong(parts.group(3)))))
                : Optional.empty();
    }

    /** The file that the path is a range of, or else the path itself. */
    public static String fileOf(String path) {
        return parse(path).map(BlockRange::file).orElse(path);
    }

    /** Its name in its directory. */
    String name() {
        return start + "-" + (end.isPresent() ? end.getAsLong() : "");
    }
}
