package dev.farflow.internal.content;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A file that lists a directory. Each entry is a size, a space, a path and a NUL, since a name may hold anything else. */
public final class NameList {
    private NameList() {}

    /**
     * A plain file in place of the directory is listed under the empty path. A link is listed as what it leads to, unless that is
     * nothing, or a directory around it.
     */
    public static void write(Path directory, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            write(directory, "", new HashSet<>(), out);
        }
    }

    private static void write(Path entry, String path, Set<Path> around, Writer out) throws IOException {
        if (Files.isRegularFile(entry)) {
            out.write(Files.size(entry) + " " + path + "\0");
        } else if (Files.isDirectory(entry) && around.add(entry.toRealPath())) {
            String prefix = path.isEmpty() ? "" : path + "/";
            out.write(path.isEmpty() ? "" : "0 " + prefix + "\0");
            try (Stream<Path> children = Files.list(entry)) {
                for (Path child : children.sorted().toList()) {
                    write(child, prefix + child.getFileName(), around, out);
                }
            }
            around.remove(entry.toRealPath());
        }
    }

    /**
     * The paths within the directory, at any depth and parents first, with their sizes. A subdirectory's path ends in a slash, and
     * its size is that of all the files below it.
     */
    public static Map<String, Long> read(Path file) throws IOException {
        Map<String, Long> sizes = new LinkedHashMap<>();
        for (String entry : Splitter.on('\0').omitEmptyStrings().split(Files.readString(file))) {
            int space = entry.indexOf(' ');
            String path = entry.substring(space + 1);
            long bytes = Long.parseLong(entry, 0, space, 10);
            for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
                sizes.merge(path.substring(0, slash + 1), bytes, Long::sum);
            }
            sizes.putIfAbsent(path, bytes);
        }
        return sizes;
    }
}
