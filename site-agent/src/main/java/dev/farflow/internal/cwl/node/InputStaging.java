package dev.farflow.internal.cwl.node;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.content.Listing;
import dev.farflow.internal.content.TreeEntry;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives each File and Directory that a tool gets its {@code path}: with its basename, and beside its secondary files. */
final class InputStaging {
    private static final int OWNER_WRITE = 0200;

    private final StagedFiles files;
    private int folders;

    InputStaging(StagedFiles files) {
        this.files = files;
    }

    void stageInputs(JsonObject inputs) throws IOException {
        for (JsonElement value : inputs.asMap().values()) {
            FileObjects.forAll(value, this::localise);
            for (JsonObject entry : FileObjects.in(value)) {
                stage(FileObjects.withSecondaryFiles(entry));
            }
        }
    }

    private void localise(JsonObject entry) {
        if (!FileObjects.isLiteral(entry)) {
            String location = FileObjects.location(entry);
            if (FileObjects.isFile(entry) && !entry.has("size")) {
                entry.addProperty("size", files.pathOf(location).toFile().length());
            }
            entry.addProperty("location", Locations.of(files.visible(location)));
        }
    }

    private void stage(List<JsonObject> group) throws IOException {
        Optional<Path> present = commonFolder(group);
        Path folder = present.isPresent()
                ? present.get()
                : Files.createDirectories(files.stagingFolder().resolve(Integer.toString(++folders)));
        for (JsonObject entry : group) {
            Path target = folder.resolve(FileObjects.basename(entry));
            if (present.isEmpty()) {
                FileObjects.write(entry, target, this::link);
            }
            FileObjects.setPath(entry, target);
        }
    }

    /** Most files already lie as the tool needs them. */
    private Optional<Path> commonFolder(List<JsonObject> group) {
        if (group.stream().anyMatch(FileObjects::isLiteral)) {
            return Optional.empty();
        }
        return Optional.ofNullable(visible(group.get(0)).getParent())
                .filter(folder -> group.stream()
                        .allMatch(entry -> visible(entry).equals(folder.resolve(FileObjects.basename(entry)))));
    }

    /** Stages the entries of an {@code InitialWorkDirRequirement}. An input among them gets that place as its path. */
    void stageInOutdir(List<WorkDirListing.Item> items, JsonObject inputs) throws IOException {
        Map<Path, String> locations = new HashMap<>();
        Map<String, Path> places = new HashMap<>();
        for (WorkDirListing.Item item : items) {
            Path primary = placeInOutdir(item.name());
            List<JsonObject> group = FileObjects.withSecondaryFiles(item.entry());
            for (int i = 0; i < group.size(); i++) {
                JsonObject entry = group.get(i);
                Path target = i == 0 ? primary : primary.resolveSibling(FileObjects.basename(entry));
                String location = FileObjects.location(entry);
                if (!location.equals(locations.put(target, location))) {
                    FileObjects.write(entry, target, item.writable() ? this::copy : this::link);
                    places.putIfAbsent(location, target);
                }
            }
        }
        if (!places.isEmpty()) {
            inputs.asMap().values().forEach(value -> FileObjects.forAll(value, entry -> moved(entry, places)));
        }
    }

    private static void moved(JsonObject entry, Map<String, Path> places) {
        Path place = places.get(FileObjects.location(entry));
        if (place != null) {
            FileObjects.rename(entry, place.getFileName().toString());
            FileObjects.setPath(entry, place);
        }
    }

    private Path placeInOutdir(String name) throws IOException {
        Path target = files.outdir().resolve(name).normalize();
        if (!target.startsWith(files.outdir())) {
            throw new CwlException("the entryname " + name + " lies outside the output directory");
        }
        for (Path above = target.getParent();
                above != null && above.startsWith(files.outdir());
                above = above.getParent()) {
            if (Files.isSymbolicLink(above)) {
                throw new CwlException("the entryname " + name + " lies in a staged directory that is not writable");
            }
        }
        Files.createDirectories(requireNonNull(target.getParent()));
        return target;
    }

    private Path visible(JsonObject entry) {
        return files.visible(FileObjects.location(entry));
    }

    private void link(JsonObject entry, Path target) throws IOException {
        Files.createSymbolicLink(target, visible(entry));
    }

    private void copy(JsonObject entry, Path target) throws IOException {
        files.copy(visible(entry), target);
        for (TreeEntry copied : Listing.of(target).entries()) {
            if (copied.kind() == TreeEntry.Kind.FILE) {
                Files.setAttribute(target.resolve(copied.path()), "unix:mode", copied.mode() | OWNER_WRITE);
            }
        }
    }
}
