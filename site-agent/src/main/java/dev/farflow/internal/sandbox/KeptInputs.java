package dev.farflow.internal.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes out of a kept folder every way to change a replica or the user's data, without copying anything: a failure
 * may have terabytes of input, and its folder may never be entered. What is taken out goes, under the same relative
 * path, to a folder beside {@code work}, from which {@code enter.sh} brings it back safely.
 */
final class KeptInputs {
    /** Hard links, which are copied back. */
    private static final String REPLICAS = "replicas";

    /** Symbolic links into the site's data, whose targets are copied back. */
    private static final String LINKS = "links";

    /** The same for what is mounted read-only again, where the host allows that. */
    private static final String MOUNTS = "mounts";

    private final Store store;
    private final FailedAttempt attempt;
    private final Path folder;
    private final Path work;

    /** The attempt's folder has been moved into this kept folder. */
    KeptInputs(Store store, FailedAttempt attempt, Path folder) {
        this.store = store;
        this.attempt = attempt;
        this.folder = folder;
        work = folder.resolve(KeptFolders.WORK);
    }

    /** The size of the inputs that a kept folder holds as links to replicas. */
    static long linkedBytes(FailedAttempt attempt) {
        Wire.Start order = attempt.order();
        return attempt.inputs().values().stream()
                .filter(file -> !order.getIsolated() && !order.containsOriginals(file.getPath()))
                .mapToLong(Wire.File::getBytes)
                .sum();
    }

    /** The contents are those of the attempt's folder. */
    void setAside(FolderContents contents) throws IOException {
        for (Path placeholder : attempt.folder().placeholders()) {
            Path place = attempt.movedTo(work, placeholder);
            if (Files.isRegularFile(place, NOFOLLOW_LINKS) && place.toRealPath().equals(place)) {
                Files.delete(place);
            }
        }
        for (ReadOnlyMounts.Bind bind : attempt.inPlace().binds()) {
            restoreMountPoint(bind);
        }
        // Before the moves below, which would make the inputs seem to be missing.
        for (Map.Entry<Path, Wire.File> input : attempt.inputs().entrySet()) {
            restore(input.getValue(), attempt.movedTo(work, input.getKey()));
        }
        // The command may have renamed an input, or linked to one.
        for (Path shared : contents.shared()) {
            move(work.resolve(shared), REPLICAS);
        }
        Set<Path> data = dataRead();
        for (Path relative : contents.links()) {
            Path link = work.resolve(relative);
            if (Files.isSymbolicLink(link) && isIn(Files.readSymbolicLink(link), data)) {
                move(link, LINKS);
            }
        }
    }

    private void restoreMountPoint(ReadOnlyMounts.Bind bind) throws IOException {
        Path point = attempt.movedTo(work, bind.target());
        Path parent = requireNonNull(point.getParent());
        if (!parent.toRealPath().equals(parent)) {
            throw new IOException("the command has replaced a folder of its inputs with a link");
        }
        Trees.delete(point);
        if (Files.isDirectory(bind.source())) {
            Files.createDirectory(point);
        } else {
            Files.createFile(point);
        }
        if (!attempt.software().hasContainer()) {
            Files.createSymbolicLink(aside(point, MOUNTS), bind.source());
        }
    }

    /** Releasing an input has removed its hard links, and the command may have removed any input. */
    private void restore(Wire.File input, Path place) throws IOException {
        boolean missing = !Files.exists(place, NOFOLLOW_LINKS);
        Wire.OutsideFile original = attempt.order().getOriginalsMap().get(input.getPath());
        if (original != null && missing) {
            Files.createSymbolicLink(
                    aside(place, LINKS), Path.of(original.getFile().getPath()));
        } else if (original == null
                && (missing
                        || (input.getPath().endsWith("/") && !attempt.order().getIsolated()))) {
            store.pin(input, aside(place, REPLICAS));
        }
    }

    private Set<Path> dataRead() {
        Set<Path> paths = new HashSet<>();
        attempt.order()
                .getOriginalsMap()
                .values()
                .forEach(copy -> paths.add(Path.of(copy.getFile().getPath())));
        attempt.inPlace().binds().forEach(bind -> paths.add(bind.source()));
        return paths;
    }

    private static boolean isIn(Path target, Set<Path> paths) {
        return Stream.iterate(target, Objects::nonNull, Path::getParent).anyMatch(paths::contains);
    }

    private void move(Path file, String kind) throws IOException {
        Files.move(file, aside(file, kind), StandardCopyOption.REPLACE_EXISTING);
    }

    /** The counterpart of a path in {@code work}. Its parent is made. */
    private Path aside(Path path, String kind) throws IOException {
        Path counterpart = folder.resolve(kind).resolve(work.relativize(path));
        Files.createDirectories(requireNonNull(counterpart.getParent()));
        return counterpart;
    }
}
