package dev.farflow.internal.content;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** A file that lists a directory. Each entry is a size, a space, a path and a NUL, since a name may hold anything else. */
public final class NameList {
    private NameList() {}

    /** A plain file in place of the directory is listed under the empty path. A link is listed as what it leads to, but not entered. One that leads nowhere is left out. */
    public static void write(Path directory, Path file) throws IOException {
        Listing listing = Listing.of(directory);
        try (Writer out = Files.newBufferedWriter(file)) {
            for (int i = listing.stamps().get(0).isDirectory() ? 1 : 0;
                    i < listing.entries().size();
                    i++) {
                String path = listing.entries().get(i).path();
                Stamp stamp = listing.stamps().get(i);
                if (stamp.isLink() && Files.exists(directory.resolve(path))) {
                    stamp = Stamp.of(directory.resolve(path));
                }
                if (!stamp.isLink()) {
                    out.write(stamp.isDirectory() ? "0 " + path + "/\0" : stamp.bytes() + " " + path + "\0");
                }
            }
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
