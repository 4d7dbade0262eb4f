package dev.farflow.internal.content;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The entries of a tree, parents first and siblings by name.
 *
 * <p>A link that stays inside the tree is an entry. One that leaves it would dangle on another node, so it is replaced by
 * its target. In a root file system, such as a container image, an absolute link starts at the tree's own root.
 */
public final class Listing {
    /** The owner keeps full rights to a directory, so that it can be filled, moved and removed. */
    private static final int OWNER_RIGHTS = 0700;

    private static final String PYTHON_CACHE = "__pycache__";

    private final Path root;
    private final boolean withCaches;
    private final Runnable progress;
    private final List<TreeEntry> entries = new ArrayList<>();
    private final List<Stamp> stamps = new ArrayList<>();
    private final Set<Path> openDirectories = new HashSet<>();
    private boolean selfContained = true;

    private Listing(Path root, boolean withCaches, Runnable progress) {
        this.progress = progress;
        this.withCaches = withCaches;
        this.root = root;
    }

    public static Listing of(Path root) throws IOException {
        return of(root, () -> {});
    }

    /** Like {@link #of(Path)}, and runs {@code progress} for each entry. */
    public static Listing of(Path root, Runnable progress) throws IOException {
        return of(root, true, progress);
    }

    /** Lists a user's input. Python's caches are left out, since merely importing from a folder rewrites them. */
    public static Listing ofInput(Path root) throws IOException {
        return ofInput(root, () -> {});
    }

    /** Like {@link #ofInput(Path)}, and runs {@code progress} for each entry. */
    public static Listing ofInput(Path root, Runnable progress) throws IOException {
        return of(root, false, progress);
    }

    /** Lists a tree to send, with or without Python's caches, whichever gives the size that was recorded for it. */
    public static Listing ofSize(Path root, long bytes) throws IOException {
        Listing input = ofInput(root);
        return input.bytes() == bytes ? input : of(root);
    }

    private static Listing of(Path root, boolean withCaches, Runnable progress) throws IOException {
        Listing listing = new Listing(root.normalize(), withCaches, progress);
        listing.add(root, "");
        return listing;
    }

    private void add(Path file, String path) throws IOException {
        progress.run();
        Stamp stamp = Stamp.of(file, NOFOLLOW_LINKS);
        if (stamp.isLink()) {
            Path target = Files.readSymbolicLink(file);
            if (!path.isEmpty() && target.isAbsolute() && isRootFileSystem()) {
                Path inside = requireNonNull(Path.of("/", path).getParent()).relativize(target.normalize());
                target = inside.toString().isEmpty() ? Path.of(".") : inside;
            }
            if (!path.isEmpty() && (staysInside(file, target) || !Files.exists(file))) {
                record(new TreeEntry(path, TreeEntry.Kind.LINK, 0, 0, text(target, file)), stamp);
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

    private boolean isRootFileSystem() {
        return Files.isDirectory(root.resolve("proc"), NOFOLLOW_LINKS)
                && Files.exists(root.resolve("bin/sh"), NOFOLLOW_LINKS);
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
        List<Path> children = new ArrayList<>();
        try (DirectoryStream<Path> list = Files.newDirectoryStream(directory)) {
            for (Path child : list) {
                children.add(child);
                progress.run();
            }
        } catch (DirectoryIteratorException e) {
            throw new IOException("cannot list " + directory + ": " + e.getMessage(), e);
        }
        children.sort(null);
        for (Path child : children) {
            if (withCaches || !child.endsWith(PYTHON_CACHE)) {
                add(child, prefix + text(child.getFileName(), child));
            }
        }
        openDirectories.remove(real);
    }

    /** Refuses a name that is not valid UTF-8. Names are sent as text, so it would arrive changed. */
    private static String text(Path name, Path file) throws FileSystemException {
        String text = name.toString();
        if (text.indexOf('\uFFFD') >= 0 && !name.equals(Path.of(text))) {
            throw new FileSystemException(
                    file.toString(), null, "its name is not valid UTF-8; rename it, or pack it with tar");
        }
        return text;
    }

    private void record(TreeEntry entry, Stamp stamp) {
        entries.add(entry);
        stamps.add(stamp);
    }

    public List<TreeEntry> entries() {
        return entries;
    }

    /** The stamp of each entry, in the same order. */
    public List<Stamp> stamps() {
        return stamps;
    }

    /** Whether the tree can be moved as it is: no hard or symbolic link ties it to files outside. */
    public boolean isSelfContained() {
        return selfContained;
    }

    /** The size of its plain files together. */
    public long bytes() {
        return stamps.stream().filter(Stamp::isFile).mapToLong(Stamp::bytes).sum();
    }
}
