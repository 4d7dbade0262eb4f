package dev.farflow.internal.foldersync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.listing.FolderSpellings;
import dev.farflow.internal.protocol.LayerEntry;
import dev.farflow.internal.protocol.ViewReport;
import dev.farflow.internal.view.HomePath;
import dev.farflow.internal.view.Layer;
import dev.farflow.internal.view.LayerWriter;
import dev.farflow.internal.view.ViewPaths;
import dev.farflow.internal.workflow.FolderView;
import dev.farflow.internal.workflow.SourceEntry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The folder's sources as this run's jobs see them, with a digest for each file and for each folder's names. */
final class SourceSnapshot {
    private static final int SHORT_DIGEST = 16;

    private final Path folder;
    private final Map<String, List<LayerEntry>> layers = new HashMap<>();
    private final NavigableMap<String, LayerEntry> entries = new TreeMap<>();
    private final Set<String> made;
    private final Set<String> scripts;
    private final String allSources;
    private final Map<String, String> listings = new HashMap<>();

    /** The made paths are what jobs write and the folders that it lies in. That these appear is no change. */
    SourceSnapshot(Path folder, FolderView view, Map<String, List<LayerEntry>> content, Set<String> made) {
        this.folder = folder;
        this.made = made;
        content.forEach(this::take);
        scripts = view.sourceLayers().values().stream()
                .flatMap(List::stream)
                .filter(SourceEntry::mayBeAScript)
                .map(SourceEntry::path)
                .collect(Collectors.toSet());
        allSources = digestOf(entries.values().stream()
                .filter(entry ->
                        !made.contains(entry.getPath()) && !entry.getPath().startsWith(".git/"))
                .map(entry -> entry.getPath() + '\0' + entry.getBytes() + '\0' + entry.getDigest()));
    }

    private void take(String layer, List<LayerEntry> content) {
        layers.put(layer, content);
        content.forEach(entry -> entries.put(entry.getPath(), entry));
    }

    /** A layer's entries, as the folder has them now. */
    static List<LayerEntry> describe(Path folder, List<SourceEntry> sources, Digests digests) throws IOException {
        try {
            return sources.parallelStream()
                    .flatMap(source -> describe(folder, source, digests).stream())
                    .toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Empty if the file has gone since the folder was listed. */
    private static Optional<LayerEntry> describe(Path folder, SourceEntry source, Digests digests) {
        LayerEntry.Builder entry = LayerEntry.newBuilder()
                .setPath(source.path())
                .setKind(
                        switch (source.kind()) {
                            case FILE -> source.isShipped() ? LayerEntry.Kind.FILE : LayerEntry.Kind.WITHHELD_FILE;
                            case DIRECTORY, LINKED_DIRECTORY ->
                                source.isShipped() ? LayerEntry.Kind.DIRECTORY : LayerEntry.Kind.WITHHELD_DIRECTORY;
                            case LINK -> LayerEntry.Kind.LINK;
                        })
                .setMode(source.mode())
                .setModifiedNanos(source.modifiedNanos())
                .setBytes(source.bytes())
                .setLinked(source.kind() == SourceEntry.Kind.LINKED_DIRECTORY)
                .setTarget(source.target())
                .setReason(source.withheld());
        try {
            if (entry.getKind() == LayerEntry.Kind.FILE) {
                Version version = digests.identify(folder.resolve(source.path()));
                entry.setBytes(version.bytes()).setDigest(version.digest());
            }
            return Optional.of(entry.build());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes a source layer, unless an earlier run has left the same. */
    void write(String layer, Path file) throws IOException {
        List<LayerEntry> wanted = requireNonNull(layers.get(layer));
        Path origin = file.resolveSibling(file.getFileName() + ".from");
        if (holds(file, wanted)
                && Files.exists(origin)
                && Files.readString(origin).equals(folder.toString())) {
            return;
        }
        Files.createDirectories(requireNonNull(file.getParent()));
        List<String> homes =
                FolderSpellings.of(folder).stream().map(Path::toString).toList();
        Path draft = file.resolveSibling("draft");
        try (LayerWriter writer = new LayerWriter(draft)) {
            for (LayerEntry entry : wanted) {
                if (entry.getKind() == LayerEntry.Kind.FILE) {
                    Path source = folder.resolve(entry.getPath());
                    writer.add(
                            entry.toBuilder()
                                    .setNamesHome(
                                            scripts.contains(entry.getPath()) && HomePath.isNamedIn(source, homes))
                                    .build(),
                            source);
                } else {
                    writer.add(entry);
                }
            }
            // A file may have been edited since it was identified.
            take(layer, writer.finish());
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        // Which sources name the folder changes when the folder is moved.
        Files.writeString(origin, folder.toString());
    }

    private static boolean holds(Path file, List<LayerEntry> wanted) {
        try {
            return Layer.read(file).entries().stream()
                    .map(entry ->
                            entry.toBuilder().clearOffset().clearNamesHome().build())
                    .toList()
                    .equals(wanted);
        } catch (IOException e) {
            return false;
        }
    }

    /** Takes in what the jobs write that the workflow has gained. */
    void addMade(Set<String> paths) {
        made.addAll(paths);
        listings.clear();
    }

    /** The sources below a directory. */
    Set<String> inside(String directory) {
        return ViewPaths.inside(entries, directory).keySet();
    }

    boolean isMade(String path) {
        return made.contains(path);
    }

    Optional<LayerEntry> entry(String path) {
        return Optional.ofNullable(entries.get(path));
    }

    /** Puts digests in place of the bare paths that a node reported. */
    ViewReport withDigests(ViewReport report, boolean namesMatter, List<String> inputs) {
        ViewReport.Builder digested = report.toBuilder()
                .clearRead()
                .clearListed()
                .setAllSources(allSources)
                .setNewestInputNanos(newestTime(inputs));
        // A declared input is part of the task's identity wherever it lies, so its move to a site is no change.
        Set<String> declared = Set.copyOf(inputs);
        report.getReadList().stream()
                .filter(path -> !declared.contains(path))
                .forEach(path -> digested.putDigests(path, digest(path)));
        if (namesMatter) {
            report.getListedList().forEach(path -> digested.putDigests(path + "/", digest(path + "/")));
        }
        return digested.build();
    }

    /**
     * Whether an input has been touched while some source has changed. The tool would then run the job, and the job may
     * depend on that source in a way that cannot be seen: by its size, or by its being there at all.
     */
    boolean wasTouchedAmidChanges(ViewReport report, List<String> inputs) {
        return !allSources.equals(report.getAllSources()) && newestTime(inputs) > report.getNewestInputNanos();
    }

    private long newestTime(List<String> inputs) {
        return inputs.stream()
                .flatMap(path -> entry(path).stream())
                .filter(entry -> !made.contains(entry.getPath()))
                .mapToLong(LayerEntry::getModifiedNanos)
                .max()
                .orElse(0);
    }

    /** In words, something that a job read and that is no longer the same. */
    Optional<String> changeSince(ViewReport report) {
        return report.getDigestsMap().entrySet().stream()
                .filter(read -> !digest(read.getKey()).equals(read.getValue()))
                .map(Map.Entry::getKey)
                .min(String::compareTo)
                .map(path -> path.endsWith("/")
                        ? "the names in " + (path.equals("/") ? "./" : path) + ", which it listed, changed"
                        : path + ", which it read, changed");
    }

    private String digest(String path) {
        return path.endsWith("/")
                ? listings.computeIfAbsent(ViewPaths.of(path), this::digestOfNames)
                : entry(path).map(LayerEntry::getDigest).orElse("");
    }

    private String digestOfNames(String directory) {
        return digestOf(ViewPaths.inside(entries, directory).keySet().stream()
                .filter(path -> ViewPaths.parent(path).equals(directory) && !made.contains(path)));
    }

    private static String digestOf(Stream<String> parts) {
        String names = parts.collect(Collectors.joining("\0"));
        return Hashing.sha256().hashString(names, UTF_8).toString().substring(0, SHORT_DIGEST);
    }
}
