package dev.farflow.internal.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.farflow.internal.content.Stamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What lies in a folder.
 *
 * @param bytes of the files that have no hard link outside it, which is what removing it frees
 * @param shared the other files, relative to it
 * @param links the symbolic links, likewise
 */
record FolderContents(long bytes, List<Path> shared, List<Path> links) {
    /** It follows no link, and leaves out the given files. */
    static FolderContents of(Path root, Set<Path> ignored) throws IOException {
        long bytes = 0;
        ListMultimap<Long, Path> namesByInode = ArrayListMultimap.create();
        List<Path> links = new ArrayList<>();
        try (Stream<Path> walk = Files.walk(root)) {
            for (Iterator<Path> paths = walk.iterator(); paths.hasNext(); ) {
                Path path = paths.next();
                Stamp stamp = Stamp.of(path, NOFOLLOW_LINKS);
                if (stamp.isLink()) {
                    links.add(root.relativize(path));
                } else if (stamp.isFile() && !ignored.contains(path)) {
                    List<Path> names = namesByInode.get(stamp.inode());
                    names.add(root.relativize(path));
                    if (names.size() >= stamp.links()) {
                        bytes += stamp.bytes();
                        names.clear();
                    }
                }
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        return new FolderContents(bytes, List.copyOf(namesByInode.values()), links);
    }
}
