package dev.farflow.internal.cwl.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Converts between the {@code location} of a File and a path. Between steps, a location is the file's path in the
 * workflow, with percent escapes. A URI of another scheme than {@code file} is its own path.
 */
public final class Locations {
    /** Begins the location of a literal, which is on no disk. */
    public static final String LITERAL = "_:";

    private static final String FILE_SCHEME = "file://";
    private static final Pattern URI = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*://");
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
    private static final Escaper ESCAPER = new PercentEscaper("/-_.~", false);

    private Locations() {}

    public static boolean isRemote(String location) {
        return !location.startsWith(FILE_SCHEME) && URI.matcher(location).lookingAt();
    }

    public static String of(String path) {
        return URI.matcher(path).lookingAt() ? path : ESCAPER.escape(path);
    }

    public static String of(Path absolute) {
        return FILE_SCHEME + ESCAPER.escape(absolute.toString());
    }

    public static String path(String location) {
        if (isRemote(location)) {
            return location;
        }
        String path = location.startsWith(FILE_SCHEME) ? location.substring(FILE_SCHEME.length()) : location;
        return path.indexOf('%') < 0
                ? path
                : ESCAPES.matcher(path)
                        .replaceAll(escapes -> Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), UTF_8)));
    }

    /** The last name of the path. */
    public static String name(String location) {
        String path = CharMatcher.is('/').trimTrailingFrom(path(location));
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public static String child(String directory, String name) {
        return CharMatcher.is('/').trimTrailingFrom(directory) + "/" + escape(directory, name);
    }

    public static String sibling(String location, String name) {
        return location.substring(0, location.lastIndexOf('/') + 1) + escape(location, name);
    }

    private static String escape(String location, String name) {
        return isRemote(location) ? name : ESCAPER.escape(name);
    }
}
