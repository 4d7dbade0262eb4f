package dev.farflow.internal.content;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The entries of a tree, parents first and siblings by name.
 *
 * <p>A link that stays inside the tree is an entry. One that leaves it would dangle on another node, so it stands
 * for what it points to.
 */
public final class Listing {
    /** The owner keeps full rights to a directory, so that it can be filled, moved and removed. */
    private static final int OWNER_RIGHTS = 0700;

    private final Path root;
    private final List<TreeEntry> entries = new ArrayList<>();
    private final List<Stamp> stamps = new ArrayList<>();
    private final Set<Path> openDirectories = new HashSet<>();
    private boolean selfContained = true;

    private Listing(Path root) {
        this.root = root;
    }

    public static Listing of(Path root) throws IOException {
        Listing listing = new Listing(root.normalize());
        listing.add(root, "");
        return listing;
    }

    private void add(Path file, String path) throws IOException {
        Stamp stamp = Stamp.of(file, NOFOLLOW_LINKS);
        if (stamp.isLink()) {
            Path target = Files.readSymbolicLink(file);
            if (!path.isEmpty() && (staysInside(file, target) || !Files.exists(file))) {
                record(new TreeEntry(path, TreeEntry.Kind.LINK, 0, 0, target.toString()), stamp);
                return;
            }
            selfContained = false;
            stamp = Stamp.of(file);
        }
        if (stamp.isFile()) {
            selfContained &= stamp.links() == 1;
            record(new TreeEntry(path, TreeEntry.Kind.FILE, stamp.mode(), stamp.modifiedNanos(), ""), stamp);
        } else if (stamp.isDirectory()) {
            int mode = stamp.mode() | OWNER_RIGHTS;
            selfContained &= mode == stamp.mode();
            record(new TreeEntry(path, TreeEntry.Kind.DIRECTORY, mode, stamp.modifiedNanos(), ""), stamp);
            addChildren(file, path.isEmpty() ? "" : path + "/");
        } else {
            throw new FileSystemException(file.toString(), null, "not a plain file, a directory or a link");
        }
    }

    private boolean staysInside(Path link, Path target) {
        Path reached = root.relativize(link.normalize()).resolveSibling(target).normalize();
        return !reached.isAbsolute() && !reached.startsWith("..");
    }

    private void addChildren(Path directory, String prefix) throws IOException {
        Path real = directory.toRealPath();
        if (!openDirectories.add(real)) {
            throw new FileSystemException(directory.toString(), null, "a link leads back to a directory above it");
        }
        List<Path> children;
        try (Stream<Path> list = Files.list(directory)) {
            children = list.sorted().toList();
        }
        for (Path child : children) {
            add(child, prefix + child.getFileName());
        }
        openDirectories.remove(real);
    }

    private void record(TreeEntry entry, Stamp stamp) {
        entries.add(entry);
        stamps.add(stamp);
    }

    public List<TreeEntry> entries() {
        return entries;
    }

    /** One for each entry. */
    public List<Stamp> stamps() {
        return stamps;
    }

    /** Whether the tree can be moved as it is: it shares nothing with another, through either kind of link. */
    public boolean isSelfContained() {
        return selfContained;
    }

    /** The size of its plain files together. */
    public long bytes() {
        return stamps.stream().filter(Stamp::isFile).mapToLong(Stamp::bytes).sum();
    }
}
