package dev.farflow.internal.cwl.result;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.cwl.process.Loading;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Locations;
import dev.farflow.internal.cwl.value.NameTable;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Puts the files of an output object in the user's folder, under their basenames. It replaces what it put there before,
 * moves anything else aside, and keeps clear of the inputs.
 */
public final class OutputFolder {

    private final Path folder;
    private final OutputObject sources;
    private final Predicate<Path> isProtected;
    private final Path setAside;
    private final Consumer<String> notices;

    private final PlacedOutputs placed;

    /**
     * @param isProtected whether an existing path is, holds or lies in something that must not be touched
     * @param setAside the folder for the user's files that are in the way
     */
    public OutputFolder(
            Path folder, OutputObject sources, Predicate<Path> isProtected, Path setAside, Consumer<String> notices) {
        this.folder = folder.toAbsolutePath().normalize();
        this.sources = sources;
        this.isProtected = isProtected;
        this.setAside = setAside;
        this.notices = notices;
        placed = new PlacedOutputs(sources.results());
    }

    /** Changes the values, so that they describe the files in their new places. */
    public void receive(JsonObject values) throws IOException {
        NameTable names = new NameTable("", this::mayUse);
        Set<Path> written = new HashSet<>();
        for (JsonElement value : values.asMap().values()) {
            for (JsonObject primary : FileObjects.in(value)) {
                List<JsonObject> group = FileObjects.withSecondaryFiles(primary);
                Path directory = Files.createDirectories(folder.resolve(names.folderFor(group)));
                for (JsonObject entry : group) {
                    Path target = directory.resolve(FileObjects.basename(entry));
                    if (written.add(target) && !liesAt(entry, target)) {
                        put(entry, target);
                    }
                    describe(entry, target);
                }
            }
        }
        placed.save();
    }

    private boolean mayUse(String path, JsonObject entry) {
        Path target = folder.resolve(path);
        Path parent = requireNonNull(target.getParent());
        if (!parent.equals(folder)
                && Files.exists(parent, NOFOLLOW_LINKS)
                && !Files.isDirectory(parent, NOFOLLOW_LINKS)) {
            return false;
        }
        return !Files.exists(target) || liesAt(entry, target) || !isProtected.test(target);
    }

    /** An input that is also an output may be in the folder already. */
    private boolean liesAt(JsonObject entry, Path target) {
        return !FileObjects.isLiteral(entry)
                && sources.pathOf(FileObjects.location(entry)).normalize().equals(target);
    }

    private void put(JsonObject entry, Path target) throws IOException {
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            if (placed.isUntouched(target) || hasSameContent(entry, target)) {
                Trees.delete(target);
            } else {
                Path aside = setAside.resolve(folder.relativize(target));
                Files.createDirectories(requireNonNull(aside.getParent()));
                moveAside(target, aside);
                notices.accept(target + " was in the way of an output, and has been moved to " + aside);
            }
        }
        FileObjects.write(entry, target, this::copy);
        placed.add(target, FileObjects.isLiteral(entry) ? null : sources.fileHolding(FileObjects.location(entry)));
    }

    private boolean hasSameContent(JsonObject entry, Path target) throws IOException {
        return FileObjects.isFile(entry)
                && !FileObjects.isLiteral(entry)
                && Files.isRegularFile(target, NOFOLLOW_LINKS)
                && Files.mismatch(sources.pathOf(FileObjects.location(entry)), target) < 0;
    }

    private static void moveAside(Path from, Path to) throws IOException {
        try {
            Files.move(from, to);
        } catch (DirectoryNotEmptyException e) {
            // The state folder is on another file system.
            Trees.copy(from, to);
            Trees.delete(from);
        }
    }

    /** Never a link, through which an edit would reach other output folders and later runs. */
    private void copy(JsonObject entry, Path target) throws IOException {
        Trees.copy(sources.pathOf(FileObjects.location(entry)), target);
    }

    private static void describe(JsonObject entry, Path path) throws IOException {
        if (FileObjects.isLiteral(entry)) {
            entry.remove("contents");
        }
        entry.addProperty("location", Locations.of(path));
        entry.addProperty("path", path.toString());
        if (FileObjects.isFile(entry)) {
            entry.addProperty("size", Files.size(path));
            entry.addProperty("checksum", "sha1$" + sha1(path));
            return;
        }
        new Loading(Loading.Contents.NONE, Loading.Depth.SHALLOW_LISTING).apply(entry, unused -> path);
        for (JsonObject child : FileObjects.children(entry, "listing")) {
            describe(child, path.resolve(FileObjects.basename(child)));
        }
    }

    @SuppressWarnings("deprecation") // CWL prescribes SHA-1.
    private static HashCode sha1(Path file) throws IOException {
        return MoreFiles.asByteSource(file).hash(Hashing.sha1());
    }
}
