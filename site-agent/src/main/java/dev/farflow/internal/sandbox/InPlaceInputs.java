package dev.farflow.internal.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.base.Suppliers;
import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.software.TaskSoftware;
import dev.farflow.internal.store.StagedInput;
import dev.farflow.internal.transfer.Originals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The inputs that one attempt reads where they lie, under the site's data. They are mounted read-only where the node
 * allows that, and are otherwise symbolic links. If the command trips over either, the next attempt gets copies.
 */
final class InPlaceInputs {
    /** Each mount costs time. Past this many, a directory is mounted whole, and files are links into a read-only data. */
    private static final int MOST_SEPARATE_MOUNTS = 1000;

    private static final int OWNER_EXECUTE = 0100;

    /** These succeed on a symbolic link, but with another result than on the file. */
    private static final Pattern SEES_LINKS = Pattern.compile(
            "(?<![\\w.-])(tar|find|du|stat|ls|file|rsync|cpio|pax|7za?|readlink|realpath)(?![\\w./-])|\\bgrep\\s+-\\w*r");

    private static final Pattern TRIPPED = Pattern.compile(
            "^mount: |Read-only file system|resource busy|cross-device link|levels of symbolic links|is a symbolic link"
                    + "|not a (regular|plain) file|set-?uid|Bad owner or permissions");

    private final DataFolder data;
    private final Wire.Start start;
    private final Supplier<Boolean> seesLinks;
    private final List<ReadOnlyMounts.Bind> binds = new ArrayList<>();
    private final List<ReadOnlyMounts.Bind> links = new ArrayList<>();
    private final Set<ReadOnlyMounts.Bind> guards = new HashSet<>();
    private final List<Long> inodes = new ArrayList<>();
    private Optional<ReadOnlyMounts> mounts = Optional.empty();
    /** Through the node's mount namespaces, or the task's container. */
    private boolean canMount;

    InPlaceInputs(DataFolder data, Wire.Start start) {
        this.data = data;
        this.start = start;
        seesLinks = Suppliers.memoize(() ->
                SEES_LINKS.matcher(start.getScript() + "\n" + start.getText()).find());
    }

    StagedInput stage(Wire.File file, Path target) throws IOException, Sandbox.Rejection {
        Path source = locate(file);
        Wire.OutsideFile copy = start.getOriginalsOrThrow(file.getPath());
        Listing listing = Listing.ofInput(source);
        boolean contained = !start.getSoftware().getRuntime().isEmpty();
        mounts = start.getIsolated() || contained ? mounts : data.mounts();
        canMount = mounts.isPresent() || (contained && !start.getIsolated());
        boolean otherMode = ((listing.entries().get(0).mode() ^ file.getMode()) & OWNER_EXECUTE) != 0;
        boolean few = Math.max(
                        start.getOriginalsCount(),
                        binds.size() + listing.entries().size())
                <= MOST_SEPARATE_MOUNTS;
        boolean whole = !few && listing.entries().size() > MOST_SEPARATE_MOUNTS && listing.isSelfContained();
        boolean mounted = canMount && (few || whole);
        if (start.getIsolated() || otherMode || (!mounted && seesLinks.get())) {
            return copy(file, source, target);
        }
        int first = links.size();
        if (mounted && whole) {
            bind(source, Files.createDirectories(target));
        } else {
            mirror(source, listing, target, mounted);
        }
        if (!mounted && canMount) {
            Path root = source.getRoot()
                    .resolve(source.subpath(
                            0,
                            Math.max(
                                    1,
                                    source.getNameCount()
                                            - Path.of(file.getPath()).getNameCount())))
                    .toRealPath();
            guards.add(new ReadOnlyMounts.Bind(root, root));
        }
        List<ReadOnlyMounts.Bind> own = List.copyOf(links.subList(first, links.size()));
        return new StagedInput(file) {
            @Override
            public Condition giveBack() throws IOException {
                if (!data.holds(file, copy)) {
                    return canMount ? Condition.CHANGED_BY_SOMEONE : Condition.CHANGED_BY_BORROWER;
                }
                return anyWasReplaced(own) ? Condition.CHANGED_BY_BORROWER : Condition.INTACT;
            }
        };
    }

    private static Sandbox.Rejection notThere(Wire.File file) {
        return new Sandbox.Rejection(
                Wire.AttemptOutcome.HANDED_BACK, "its input " + file.getPath() + " is not under the site's data");
    }

    private StagedInput copy(Wire.File file, Path source, Path target) throws IOException, Sandbox.Rejection {
        if (!Trees.copy(Originals.read(source.toString(), file), target, () -> {})
                .digest()
                .equals(file.getDigest())) {
            data.differs(file);
            throw notThere(file);
        }
        return StagedInput.ofCopy(file, target);
    }

    private void mirror(Path source, Listing listing, Path target, boolean mounted) throws IOException {
        for (TreeEntry entry : listing.entries()) {
            Path place = target.resolve(entry.path());
            Path original = source.resolve(entry.path());
            switch (entry.kind()) {
                case DIRECTORY -> Files.setAttribute(Files.createDirectories(place), "unix:mode", entry.mode());
                case LINK -> Files.createSymbolicLink(place, Path.of(entry.target()));
                case FILE -> {
                    if (mounted) {
                        bind(original, Files.createFile(place));
                    } else {
                        links.add(new ReadOnlyMounts.Bind(original, Files.createSymbolicLink(place, original)));
                    }
                }
            }
        }
    }

    private void bind(Path source, Path target) throws IOException {
        binds.add(new ReadOnlyMounts.Bind(source.toRealPath(), target));
        inodes.add(Stamp.of(target, NOFOLLOW_LINKS).inode());
    }

    /** As {@code sed -i} does, by renaming a new file over the link. */
    private static boolean anyWasReplaced(List<ReadOnlyMounts.Bind> links) throws IOException {
        for (ReadOnlyMounts.Bind link : links) {
            if (Files.isRegularFile(link.target(), NOFOLLOW_LINKS)
                    && Files.mismatch(link.source(), link.target()) >= 0) {
                return true;
            }
        }
        return false;
    }

    /** Bash that runs the script with the inputs in place, if they need more than running it. */
    Optional<String> launcher(Path script, Path log) throws IOException {
        List<ReadOnlyMounts.Bind> all = allBinds(script);
        if (mounts.isEmpty() || all.isEmpty()) {
            return Optional.empty();
        }
        Path table =
                Files.writeString(script.resolveSibling(script.getFileName() + "-mounts"), ReadOnlyMounts.table(all));
        return Optional.of(mounts.get().command(table, script, log));
    }

    private List<ReadOnlyMounts.Bind> allBinds(Path script) {
        // A guard would also shut the task out of a sandbox that lies under the data.
        return Stream.concat(binds.stream(), guards.stream().filter(guard -> !script.startsWith(guard.source())))
                .toList();
    }

    /** The same mounts, for a container's runtime to make. Its sandbox is mounted again below any guard. */
    List<TaskSoftware.Mount> forContainer() {
        return Stream.concat(binds.stream(), guards.stream())
                .map(bind -> new TaskSoftware.Mount(bind.source(), bind.target(), false))
                .toList();
    }

    /** The files and directories that were mounted in the sandbox. */
    List<ReadOnlyMounts.Bind> binds() {
        return binds;
    }

    /** How they were mounted, unless a container's runtime did it. */
    Optional<ReadOnlyMounts> mounts() {
        return mounts;
    }

    /** Where the file lies under the data. */
    Path locate(Wire.File file) throws Sandbox.Rejection {
        Wire.OutsideFile copy = start.getOriginalsOrThrow(file.getPath());
        if (!data.holds(file, copy)) {
            throw notThere(file);
        }
        return Path.of(copy.getFile().getPath());
    }

    /** Rejects the attempt if copies might have given another result. */
    void commandEnded(boolean succeeded, TaskLog log) throws IOException, Sandbox.Rejection {
        if (!(binds.isEmpty() && links.isEmpty())
                && log.anyLine(line -> TRIPPED.matcher(line).find() && (!succeeded || isAboutAnInput(line)))) {
            throw needsCopies();
        }
        // Outside the task's namespace each mount point is empty, and an output that links to it would be so too.
        for (int i = 0; i < binds.size(); i++) {
            Path target = binds.get(i).target();
            if (!Files.exists(target, NOFOLLOW_LINKS)
                    || Stamp.of(target, NOFOLLOW_LINKS).inode() != inodes.get(i)) {
                throw needsCopies();
            }
            Files.delete(target);
            Files.createSymbolicLink(target, binds.get(i).source());
        }
    }

    /** When {@code sed -i} cannot replace a mount, it names only its own temporary file. */
    private boolean isAboutAnInput(String line) {
        return line.contains("resource busy")
                || Stream.concat(binds.stream(), links.stream())
                        .anyMatch(bind ->
                                line.contains(bind.target().getFileName().toString()));
    }

    private static Sandbox.Rejection needsCopies() {
        return new Sandbox.Rejection(
                Wire.AttemptOutcome.SPOILED_INPUT,
                "it cannot work on the files under the site's data themselves, and so gets copies");
    }
}
