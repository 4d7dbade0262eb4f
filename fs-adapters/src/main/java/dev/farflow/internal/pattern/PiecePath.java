package dev.farflow.internal.pattern;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The path of one piece of a split task's input or output, such as {@code .farflow/split/1f0c/3/out/hits.txt}.
 *
 * @param group tells apart the ways in which one file is cut or made
 * @param number from 1
 * @param whole the path at which the command sees the piece
 */
public record PiecePath(String group, int number, String whole) {
    private static final String FOLDER = ".farflow/split/";
    private static final Pattern PARTS = Pattern.compile(Pattern.quote(FOLDER) + "(?s)(\\w+)/(\\d{1,9})/(.+)");

    public static Optional<PiecePath> parse(String path) {
        if (!path.startsWith(FOLDER)) {
            return Optional.empty();
        }
        Matcher parts = PARTS.matcher(path);
        return parts.matches()
                ? Optional.of(new PiecePath(parts.group(1), Integer.parseInt(parts.group(2)), parts.group(3)))
                : Optional.empty();
    }

    /** The file that the path is a piece of, or else the path itself. */
    public static String wholeOf(String path) {
        return parse(path).map(PiecePath::whole).orElse(path);
    }

    /** The path of a file that is used to cut the group's pieces, and is none itself. */
    public static String workFile(String group, String name) {
        return FOLDER + group + "/" + name;
    }

    @Override
    public String toString() {
        return FOLDER + group + "/" + number + "/" + whole;
    }
}
