package dev.farflow.internal.view;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.farflow.internal.protocol.LayerEntry;
import dev.farflow.internal.protocol.ViewOrder;
import dev.farflow.internal.protocol.ViewReport;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * One job's use of a view. In order: {@link #prepare}, the staging of inputs, {@link #begin}, the command, {@link
 * #end}, the collection of outputs, {@link #collect} and {@link #close}.
 */
public final class ViewAttempt implements AutoCloseable {
    private final Views views;
    private final Views.Lease lease;
    private final View view;
    private final Wire.Start start;
    private final HomePath homePath;
    private final Set<String> outputs;
    private final Set<String> staged = new HashSet<>();

    /** Every path that a staged input brought, with those inside directories. */
    private final Set<String> stagedFiles = new HashSet<>();

    private final NavigableMap<String, Item> overlay = new TreeMap<>();
    private final WithheldReads reads;
    private final JobEffects effects;
    private boolean begun;
    private boolean closed;
    private boolean abandoned;

    /** Takes a view. The map says where each of the order's layers lies, by its path in the workflow. */
    public ViewAttempt(Views views, Wire.Start start, Map<String, Path> layers) throws IOException {
        ViewOrder order = start.getView();
        for (String name : order.getSideLayersList()) {
            Path file = requireNonNull(layers.get(name));
            Layer.read(file).entries().forEach(entry -> overlay.put(entry.getPath(), new Item(entry, file)));
        }
        order.getFromSourcesList().forEach(overlay::remove);
        order.getInheritedList().forEach(entry -> overlay.put(entry.getPath(), Item.of(entry)));
        this.views = views;
        this.start = start;
        outputs = start.getOutputsList().stream().map(ViewPaths::of).collect(Collectors.toSet());
        lease = views.take(
                order,
                order.getSourceLayersList().stream()
                        .map(name -> requireNonNull(layers.get(name)))
                        .toList());
        view = lease.view();
        homePath = view.homePath;
        reads = new WithheldReads(view, start.getScript());
        effects = new JobEffects(
                view,
                start.getInputsList().stream().map(ViewPaths::of).collect(Collectors.toSet()),
                outputs,
                stagedFiles);
    }

    /** Nothing may be staged outside it. */
    public Path root() {
        return view.root;
    }

    /** Where the command runs. */
    public Path folder() {
        return view.folder;
    }

    /** The order, with the view's path in place of that of the workflow's folder. */
    public Wire.Start command() {
        return start.toBuilder()
                .setScript(homePath.toView(start.getScript()))
                .putAllEnvironment(Maps.transformValues(start.getEnvironmentMap(), homePath::toView))
                .build();
    }

    /** Whether a parent has rewritten this input, whose own version must then not be staged. */
    public boolean replaces(String place) {
        Item item = overlay.get(place);
        return item != null && item.kind() != LayerEntry.Kind.DELETED;
    }

    /** Updates the view for this job, and clears the places at which inputs will be staged. */
    public void prepare(Collection<String> places) throws IOException {
        places.stream().map(ViewPaths::of).forEach(staged::add);
        staged.forEach(path -> overlay.put(path, Item.of(path, LayerEntry.Kind.DELETED)));
        overlay.keySet().removeIf(path -> ViewPaths.isAtOrIn(path, outputs::contains));
        // The sources of a workflow that has grown may have old copies of its later jobs' outputs.
        outputs.stream()
                .filter(path -> view.source(path) != null)
                .forEach(path -> overlay.put(path, Item.of(path, LayerEntry.Kind.DELETED)));
        overlay.replaceAll((path, item) -> item.kind() == LayerEntry.Kind.LINK
                ? Item.of(item.entry().toBuilder()
                        .setTarget(homePath.toView(item.entry().getTarget()))
                        .build())
                : item);
        for (String path : List.copyOf(overlay.keySet())) {
            if (staged.contains(path) || requireNonNull(overlay.get(path)).kind() != LayerEntry.Kind.DELETED) {
                addParents(path);
            }
        }
        outputs.forEach(this::addParents);
        view.show(overlay);
        view.markDirty(staged);
        view.markDirty(outputs);
    }

    private void addParents(String path) {
        for (String at = ViewPaths.parent(path); !at.isEmpty() && !at.endsWith(".."); at = ViewPaths.parent(at)) {
            Item item = overlay.containsKey(at) ? overlay.get(at) : view.source(at);
            if ((item == null || !item.isDirectory() || (item.isWithheld() && ViewPaths.isOutside(at)))
                    && !ViewPaths.isAtOrIn(at, staged::contains)) {
                overlay.put(at, Item.of(at, LayerEntry.Kind.DIRECTORY));
            }
        }
    }

    /** Starts watching, once the inputs are staged. */
    public synchronized void begin() throws IOException {
        for (String input : staged) {
            for (Path file : view.walk(input)) {
                String path = ViewPaths.child(
                        input, view.folder.resolve(input).relativize(file).toString());
                stagedFiles.add(ViewPaths.of(path));
                if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
                    view.watcher.watch(ViewPaths.of(path));
                }
            }
            addSideFilesInside(input);
        }
        for (String path : start.getView().getNamingHomeList()) {
            Item item = view.expected(path);
            if (stagedFiles.contains(path) || (item != null && item.kind() == LayerEntry.Kind.FILE)) {
                homePath.toView(view.folder.resolve(path));
                view.markDirty(Set.of(path));
            }
        }
        view.watcher.clear();
        begun = true;
    }

    /**
     * Restores the side files inside a staged directory, such as an index that a parent wrote into a folder of sources.
     */
    private void addSideFilesInside(String input) throws IOException {
        for (String path : ViewPaths.inside(overlay, input).keySet()) {
            if (!stagedFiles.contains(path) && view.expected(path) != null) {
                Path parent = Files.createDirectories(view.folder.resolve(ViewPaths.parent(path)));
                view.watcher.watch(view.folder.relativize(parent).toString());
                view.restore(path);
            }
        }
    }

    /** Why the job must fail, if it has read a withheld file. Any thread may ask, and should while the job runs. */
    public synchronized Optional<String> misread() {
        return !closed && view.watcher.poll() ? reads.first() : Optional.empty();
    }

    /** Call it when the command has ended. Returns what to add to the job's log. */
    public synchronized String end(boolean succeeded) throws IOException, ViewException {
        reads.check();
        if (!succeeded) {
            return effects.excerpts();
        }
        effects.finishOutputs();
        return "";
    }

    /** Writes the job's side files as a layer, and says what the job did. */
    public synchronized ViewReport collect(Path layer) throws IOException, ViewException {
        // An output may be a link, through which it has just been read.
        reads.check();
        return effects.collect(layer);
    }

    /** The sparse files that stand for those which were too large to send. */
    public Set<Path> placeholders() {
        return view.withheldFiles();
    }

    /** Keeps later jobs out of the view, whose files are about to be moved away. */
    public synchronized void abandon() {
        abandoned = true;
    }

    /** Call it once the inputs have been released and the outputs collected. */
    @Override
    public synchronized void close() {
        closed = true;
        view.watcher.poll();
        view.markDirty(view.watcher.touched);
        // An input that was copied is still there, and must not be mistaken for a folder of the view.
        staged.forEach(view.watcher::unwatch);
        boolean known = begun
                && !abandoned
                && !view.watcher.hasOverflowed()
                && view.watcher.touched.stream().allMatch(path -> path.indexOf('\ufffd') < 0 && !isAbove(path));
        views.release(lease, known);
    }

    /** Whether the path is one of the view's parent folders, which cannot be restored as other paths are. */
    private boolean isAbove(String path) {
        return ViewPaths.isOutside(path)
                && view.folder.startsWith(view.folder.resolve(path).normalize());
    }
}
