package dev.farflow.internal.format;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Operations on a workflow's paths as plain text, without a disk or a locale. A directory's path ends in a slash. */
final class PathText {
    static final String STATE_FOLDER = ".farflow/";

    /** The wildcard in a pattern, for a {@code *} or a capture. No file name or value can contain this NUL. */
    static final char HOLE = '\0';

    private PathText() {}

    /** Drops {@code .} and doubled slashes, and every {@code ..} but those that lead a relative path. */
    static String normalize(String path) {
        if (isPlain(path)) {
            return path;
        }
        boolean absolute = path.startsWith("/");
        Deque<String> kept = new ArrayDeque<>();
        boolean directory = false;
        for (String name : path.split("/", -1)) {
            directory = name.isEmpty() || name.equals(".") || name.equals("..");
            if (!directory) {
                kept.addLast(name);
            } else if (name.equals("..")) {
                if (!kept.isEmpty() && !kept.getLast().equals("..")) {
                    kept.removeLast();
                } else if (!absolute) {
                    kept.addLast(name);
                }
            }
        }
        return (absolute ? "/" : "") + String.join("/", kept) + (directory && !kept.isEmpty() ? "/" : "");
    }

    /** A quick test that the path is already normalised: no name in it is empty or ends in a dot. */
    private static boolean isPlain(String path) {
        for (int slash = path.indexOf('/', 1); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            if (path.charAt(slash - 1) == '.' || path.charAt(slash - 1) == '/') {
                return false;
            }
        }
        return !path.endsWith(".");
    }

    /** Where the name that begins at {@code start} ends, after its slash if it has one. */
    static int endOfName(String path, int start) {
        int slash = path.indexOf('/', start);
        return slash < 0 ? path.length() : slash + 1;
    }

    /** The directory that holds the path; empty at the top. */
    static String parent(String path) {
        return path.substring(0, path.lastIndexOf('/', path.length() - 2) + 1);
    }

    /** Adds or removes the trailing slash. */
    static String otherKind(String path) {
        return path.endsWith("/") ? path.substring(0, path.length() - 1) : path + "/";
    }

    static boolean leavesFolder(String path) {
        return path.startsWith("/") || path.startsWith("../");
    }

    static boolean isState(String path) {
        return path.startsWith(STATE_FOLDER) || path.equals(".farflow");
    }

    static boolean isPattern(String path) {
        return path.indexOf(HOLE) >= 0;
    }

    static String show(String pattern) {
        return pattern.replace(HOLE, '*');
    }

    /** Compares by code points, which is the order of UTF-8 bytes. {@link String#compareTo} differs above U+D7FF. */
    static int compare(String first, String second) {
        int shared = Math.min(first.length(), second.length());
        for (int i = 0; i < shared; i++) {
            if (first.charAt(i) != second.charAt(i)) {
                return first.codePointAt(i) - second.codePointAt(i);
            }
        }
        return first.length() - second.length();
    }

    static String withoutSlash(String path) {
        return path.endsWith("/") ? otherKind(path) : path;
    }

    /** Makes an absolute or {@code ../} path relative to the folder, if it leads into that. The folder ends in a slash. */
    static String within(String folder, String path) {
        if (!leavesFolder(path)) {
            return path;
        }
        String absolute = path.startsWith("/") ? path : normalize(folder + path);
        return absolute.startsWith(folder) ? absolute.substring(folder.length()) : path;
    }

    /** The path and each directory above it, both as a file and as a directory. */
    static List<String> placesAround(String path) {
        List<String> places = new ArrayList<>();
        for (String place = path; !place.isEmpty(); place = parent(place)) {
            places.add(place);
            places.add(otherKind(place));
        }
        return places;
    }
}
