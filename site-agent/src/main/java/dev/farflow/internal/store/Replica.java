package dev.farflow.internal.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * A file in the store, watched for changes.
 *
 * <p>Its metadata is recorded again after each link that the store adds or removes, so any other difference was made by
 * a task. A new size, mode or modification time marks it as damaged. A new change time alone has it hashed again.
 */
final class Replica {
    private final Wire.File file;
    private final Path path;

    /** Other nodes link to it too, so a new change time means nothing, and any node may have caused a change. */
    private final boolean shared;

    private Listing listing;
    private boolean verified;
    private boolean damaged;
    private int users;
    private long linkCount;

    /**
     * A replica from an earlier run is not {@code verified}, since that run may have died while a task was changing it.
     */
    Replica(Wire.File file, Path path, boolean verified, boolean shared) throws IOException {
        this.shared = shared;
        this.file = file;
        this.path = path;
        this.listing = Listing.of(path);
        this.verified = verified;
    }

    Wire.File file() {
        return file;
    }

    Path path() {
        return path;
    }

    synchronized Listing listing() {
        return listing;
    }

    synchronized boolean isIntact() throws IOException {
        if (damaged) {
            return false;
        }
        try {
            Listing now = Listing.of(path);
            if (!verified || !(shared ? looksLike(now) : now.stamps().equals(listing.stamps()))) {
                damaged = !looksLike(now) || !Trees.identify(path, now).equals(Messages.version(file));
                verified = true;
                listing = now;
            }
        } catch (NoSuchFileException | AccessDeniedException e) {
            damaged = true;
        }
        return !damaged;
    }

    private boolean looksLike(Listing now) {
        List<Stamp> before = listing.stamps();
        return now.stamps().size() == before.size()
                && IntStream.range(0, before.size())
                        .allMatch(i -> now.stamps().get(i).looksLike(before.get(i)));
    }

    /**
     * Hard-links the replica to the target.
     *
     * @return a number for {@link #wasSoleUser}, or empty if the replica is not intact
     */
    synchronized OptionalLong link(Path target) throws IOException {
        if (!isIntact()) {
            return OptionalLong.empty();
        }
        link(path, listing, target);
        acceptOwnChange();
        linkCount++;
        return OptionalLong.of(users++ == 0 ? linkCount : -1);
    }

    /** Like {@link #link}, for a place that no attempt uses. */
    synchronized void pin(Path target) throws IOException {
        if (isIntact()) {
            link(path, listing, target);
            acceptOwnChange();
        }
    }

    static void link(Path tree, Listing listing, Path target) throws IOException {
        for (TreeEntry entry : listing.entries()) {
            Path link = target.resolve(entry.path());
            switch (entry.kind()) {
                case FILE -> Files.createLink(link, tree.resolve(entry.path()));
                case DIRECTORY -> Files.setAttribute(Files.createDirectories(link), "unix:mode", entry.mode());
                case LINK -> Files.createSymbolicLink(link, Path.of(entry.target()));
            }
        }
    }

    /** Whether no other attempt had the replica staged during the use that {@link #link} gave this number. */
    synchronized boolean wasSoleUser(long use) {
        return !shared && use == linkCount;
    }

    /**
     * Removes the links at the target, and says whether the replica is still intact.
     *
     * @param spareAdditions leave what the attempt has added to a directory
     */
    synchronized boolean unlink(Path target, boolean spareAdditions) throws IOException {
        users--;
        if (!isIntact()) {
            return false;
        }
        if (spareAdditions && Files.isDirectory(target, NOFOLLOW_LINKS)) {
            deleteLinksIn(target);
        } else {
            Trees.delete(target);
        }
        acceptOwnChange();
        return !damaged;
    }

    private void deleteLinksIn(Path directory) throws IOException {
        for (TreeEntry entry : listing.entries()) {
            Path link = directory.resolve(entry.path());
            // The attempt may have made this path lead to a file of the user's, or to the replica itself.
            if (Files.isRegularFile(link, NOFOLLOW_LINKS) && link.toRealPath().equals(link)) {
                Files.delete(link);
            }
        }
    }

    private void acceptOwnChange() throws IOException {
        Listing now = Listing.of(path);
        damaged = !looksLike(now);
        listing = now;
    }
}
