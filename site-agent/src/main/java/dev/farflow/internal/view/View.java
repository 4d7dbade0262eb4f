package dev.farflow.internal.view;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.farflow.internal.content.Stamp;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.LayerEntry;
import dev.farflow.internal.protocol.ViewOrder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the workflow's folder, in which jobs run one after another. It holds the sources, with an overlay of the
 * current job's own files. Files are copied, not linked, since a job may write to any of them.
 */
final class View {
    /**
     * The view is nested this deep, so that a write to {@code ../../x} is noticed and does not land among the store's
     * files.
     */
    private static final int LEAST_LEVELS_ABOVE = 3;

    /** A read of a larger placeholder is reported as it begins, so that the job fails without reading all of it. */
    private static final long SLOW_TO_READ_BYTES = 100_000_000;

    final Path root;
    final Path folder;
    final Watcher watcher;
    final HomePath homePath;

    /** Holds what the links to directories point to. */
    private final Path linkTargets;

    private final NavigableMap<String, Item> sources;
    private final NavigableSet<String> dirty = new TreeSet<>();

    /** The metadata of each plain file when it was created. */
    private final Map<String, Stamp> created = new HashMap<>();

    /** By size, the latest placeholder of that size. */
    private final Map<Long, Item> placeholders = new HashMap<>();

    private final Set<String> withheld = new HashSet<>();
    private NavigableMap<String, Item> overlay = new TreeMap<>();

    /** The view's folder and its parents get the names of the workflow's folder and its parents. */
    View(Path root, ViewOrder order, NavigableMap<String, Item> sources) throws IOException {
        Path home = Path.of(order.getHome(0));
        this.root = root;
        this.sources = sources;
        linkTargets = root.resolve("links");
        Path path = root.resolve("view");
        for (int level = Math.max(LEAST_LEVELS_ABOVE, order.getLevelsAbove()); level > 0; level--) {
            int name = home.getNameCount() - level;
            path = path.resolve(name < 0 ? "-" : home.getName(name).toString());
        }
        folder = path;
        homePath = new HomePath(order, folder, linkTargets);
        watcher = new Watcher(folder);
    }

    /** Unpacks the sources. */
    void build() throws IOException {
        Files.createDirectories(folder);
        Files.createDirectory(linkTargets);
        for (Path level = folder; level != null && !level.equals(root); level = level.getParent()) {
            watcher.watch(folder.relativize(level).toString());
        }
        createInside("");
    }

    /** What should be at the path, if anything. */
    @Nullable
    Item expected(String path) {
        Item item = overlay.get(path);
        if (item != null) {
            return item.kind() == LayerEntry.Kind.DELETED ? null : item;
        }
        boolean hidden = ViewPaths.isAtOrIn(ViewPaths.parent(path), above -> {
            Item over = overlay.get(above);
            return over != null && !over.isDirectory();
        });
        return hidden ? null : sources.get(path);
    }

    /** The paths inside a folder at which something may be expected, parents first. */
    NavigableSet<String> pathsInside(String path) {
        NavigableSet<String> paths =
                new TreeSet<>(ViewPaths.inside(sources, path).keySet());
        paths.addAll(ViewPaths.inside(overlay, path).keySet());
        return paths;
    }

    /** Whether the job sees one of the folder's own files or folders there. */
    boolean showsSource(String path) {
        Item item = expected(path);
        return item != null && item.equals(sources.get(path));
    }

    @Nullable
    Item source(String path) {
        return sources.get(path);
    }

    long modifiedNanos(Item item) {
        Stamp stamp = created.get(item.entry().getPath());
        return stamp == null ? 0 : stamp.modifiedNanos();
    }

    /** The files to which a hard link has been made. Inotify reports neither the link nor what is done through it. */
    Set<String> linkedFiles(boolean onlyWithheld) throws IOException {
        Set<String> linked = new HashSet<>();
        for (String path : onlyWithheld ? withheld : created.keySet()) {
            Path place = folder.resolve(path);
            Stamp then = created.get(path);
            if (then != null
                    && expected(path) != null
                    && !watcher.touched.contains(path)
                    && Files.isRegularFile(place)
                    && Stamp.of(place).changedNanos() != then.changedNanos()) {
                linked.add(path);
            }
        }
        return linked;
    }

    /** The placeholders that stand for withheld files. */
    Set<Path> withheldFiles() {
        return withheld.stream().map(path -> folder.resolve(path).normalize()).collect(Collectors.toSet());
    }

    int withheldCount() {
        return withheld.size();
    }

    Map<Long, Item> placeholdersBySize() {
        return placeholders;
    }

    /** What is on disk at a path, and inside it. */
    List<Path> walk(String path) throws IOException {
        Path top = folder.resolve(path);
        if (!Files.isDirectory(top, NOFOLLOW_LINKS)) {
            return Files.exists(top, NOFOLLOW_LINKS) ? List.of(top) : List.of();
        }
        try (Stream<Path> files = Files.walk(top)) {
            return files.toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Notes paths at which the disk may no longer be as expected. */
    void markDirty(Set<String> paths) {
        dirty.addAll(paths);
    }

    /** Changes to another overlay, and undoes what the last job did. Only the differences cost time. */
    void show(NavigableMap<String, Item> next) throws IOException {
        for (String path : Sets.union(overlay.keySet(), next.keySet())) {
            Item before = overlay.get(path);
            if (before == null || !before.equals(next.get(path))) {
                dirty.add(path);
            }
        }
        overlay = Maps.unmodifiableNavigableMap(next);
        for (String path : dirty) {
            restore(path);
        }
        dirty.clear();
    }

    /**
     * Makes the path as expected again. It skips a path whose parent is not a watched folder, so that no link is
     * followed.
     */
    void restore(String path) throws IOException {
        if (!watcher.covers(ViewPaths.parent(path))) {
            return;
        }
        Item item = expected(path);
        Path place = folder.resolve(path);
        if (item != null && item.isDirectory() && watcher.covers(path)) {
            Files.setAttribute(place, "unix:mode", item.mode());
            return;
        }
        watcher.unwatch(path);
        created.remove(path);
        withheld.remove(path);
        Trees.delete(place);
        if (item != null) {
            create(path, item);
            createInside(path);
        }
    }

    private void createInside(String parent) throws IOException {
        for (String path : pathsInside(parent)) {
            Item item = expected(path);
            if (item != null && watcher.covers(ViewPaths.parent(path))) {
                create(path, item);
            }
        }
    }

    private void create(String path, Item item) throws IOException {
        Path place = folder.resolve(path);
        if (item.entry().getLinked()) {
            Path target = linkTargets.resolve(path);
            Trees.delete(target);
            Files.createDirectories(requireNonNull(target.getParent()));
            item.create(target);
            Files.createSymbolicLink(place, target);
        } else {
            item.create(place);
        }
        if (item.entry().getNamesHome()) {
            homePath.toView(place);
        }

        if (item.isDirectory()) {
            watcher.watch(path);
        } else if (item.kind() != LayerEntry.Kind.LINK) {
            created.put(path, Stamp.of(place));
        }
        if (item.kind() == LayerEntry.Kind.WITHHELD_FILE) {
            withheld.add(path);
            placeholders.put(item.entry().getBytes(), item);
            if (item.entry().getBytes() > SLOW_TO_READ_BYTES) {
                watcher.watchClosely(ViewPaths.parent(path));
            }
        }
    }

    void delete() {
        watcher.close();
        Trees.tidyAway(root);
    }
}
