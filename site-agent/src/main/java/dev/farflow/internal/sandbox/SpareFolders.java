package dev.farflow.internal.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.io.MoreFiles;
import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Folders that tasks have worked in, emptied for the next. On many file systems, making and removing a directory costs
 * more than running a brief command. Safe for many threads.
 */
final class SpareFolders {

    /** A directory stays as large as it has been, and would be slow to list. */
    private static final long LARGEST_DIRECTORY_BYTES = 64 * 1024;

    private final Deque<Path> spare = new ConcurrentLinkedDeque<>();

    private final AtomicLong made = new AtomicLong();
    private final Path parent;
    private final String prefix;
    private volatile int modeWhenNew;

    SpareFolders(Path parent, String prefix) {
        this.parent = parent;
        this.prefix = prefix;
    }

    Path take() throws IOException {
        Path folder = spare.poll();
        if (folder == null) {
            folder = Files.createDirectories(parent.resolve(prefix + made.incrementAndGet()));
            modeWhenNew = Stamp.of(folder).typeAndMode();
        }
        return folder;
    }

    /** Deletes all that is in the folder, but leaves the given directories there, empty. */
    void giveBack(Path folder, Set<Path> kept) {
        try {
            if (isUsable(folder)) {
                empty(folder, kept);
                spare.push(folder);
                return;
            }
        } catch (IOException e) {
            // It has been kept for the user, or holds what is not ours to remove.
        }
        Trees.tidyAway(folder);
    }

    private void empty(Path folder, Set<Path> kept) throws IOException {
        for (Path child : MoreFiles.listFiles(folder)) {
            if (kept.contains(child) && isUsable(child)) {
                empty(child, Set.of());
            } else {
                Trees.delete(child);
            }
        }
    }

    /** The command may have changed its mode, or put a link in its place. */
    private boolean isUsable(Path directory) throws IOException {
        Stamp stamp = Stamp.of(directory, NOFOLLOW_LINKS);
        return stamp.typeAndMode() == modeWhenNew && stamp.bytes() <= LARGEST_DIRECTORY_BYTES;
    }
}
