package dev.farflow.internal.store;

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
 * <p>Its stamps are taken again after each link that we add or remove, so any other difference is someone else's
 * doing. A new size, mode or modification time condemns it; a new change time alone has it read again.
 */
final class Replica {
    private final Wire.File file;
    private final Path path;

    /** Other nodes link to it too. Then a new change time means nothing, and a change may be any node's doing. */
    private final boolean shared;

    private Listing listing;
    private boolean verified;
    private boolean spoiled;
    private int borrowers;
    private long loansMade;

    /** One that an earlier run left is not yet {@code verified}: that run may have died while a task changed it. */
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
        if (spoiled) {
            return false;
        }
        try {
            Listing now = Listing.of(path);
            if (!verified || !(shared ? looksLike(now) : now.stamps().equals(listing.stamps()))) {
                spoiled = !looksLike(now) || !Trees.identify(path, now).equals(Messages.version(file));
                verified = true;
                listing = now;
            }
        } catch (NoSuchFileException | AccessDeniedException e) {
            spoiled = true;
        }
        return !spoiled;
    }

    private boolean looksLike(Listing now) {
        List<Stamp> before = listing.stamps();
        return now.stamps().size() == before.size()
                && IntStream.range(0, before.size())
                        .allMatch(i -> now.stamps().get(i).looksLike(before.get(i)));
    }

    /**
     * Links it in at the target.
     *
     * @return a ticket for {@link #wasSoleBorrower}, or empty if the replica is not intact
     */
    synchronized OptionalLong link(Path target) throws IOException {
        if (!isIntact()) {
            return OptionalLong.empty();
        }
        link(path, listing, target);
        acceptOwnChange();
        loansMade++;
        return OptionalLong.of(borrowers++ == 0 ? loansMade : -1);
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

    /** Whether no other loan has overlapped the one with this ticket. */
    synchronized boolean wasSoleBorrower(long ticket) {
        return !shared && ticket == loansMade;
    }

    /** Removes the links at the target, and says whether the replica is still intact. */
    synchronized boolean unlink(Path target) throws IOException {
        borrowers--;
        if (!isIntact()) {
            return false;
        }
        Trees.delete(target);
        acceptOwnChange();
        return !spoiled;
    }

    private void acceptOwnChange() throws IOException {
        Listing now = Listing.of(path);
        spoiled = !looksLike(now);
        listing = now;
    }
}
