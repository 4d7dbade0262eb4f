package dev.farflow.internal.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.io.MoreFiles;
import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Folders that CWL steps have worked in, emptied for the next. On many file systems, making and removing a step's
 * directories costs more than running a brief tool. Safe for many threads.
 */
final class SpareFolders {
    private static final int OWNER_RIGHTS = 0700;

    private final Deque<Path> spare = new ConcurrentLinkedDeque<>();

    Optional<Path> take() {
        return Optional.ofNullable(spare.poll());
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

    private static void empty(Path folder, Set<Path> kept) throws IOException {
        for (Path child : MoreFiles.listFiles(folder)) {
            if (kept.contains(child) && isUsable(child)) {
                empty(child, Set.of());
            } else {
                Trees.delete(child);
            }
        }
    }

    /** The command may have changed its mode, or put a link in its place. */
    private static boolean isUsable(Path directory) throws IOException {
        Stamp stamp = Stamp.of(directory, NOFOLLOW_LINKS);
        return stamp.isDirectory() && (stamp.mode() & OWNER_RIGHTS) == OWNER_RIGHTS;
    }
}
