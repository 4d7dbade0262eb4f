package dev.farflow.internal.cwl.node;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.cwl.value.Locations;
import dev.farflow.internal.cwl.value.NameTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes each output's value to its port, and gathers the value's files in the port's directory. */
final class PortWriter {
    private static final List<String> LOCAL_FIELDS = List.of("path", "dirname", "listing", "checksum", "writable");

    /** A file or directory on its way to a port. */
    private record Transfer(StagedFiles.Origin origin, Path target) {}

    private final StagedFiles files;
    private final List<Transfer> transfers = new ArrayList<>();

    PortWriter(StagedFiles files) {
        this.files = files;
    }

    void write(Map<String, Link.Port> ports, JsonObject values) throws IOException {
        for (Map.Entry<String, Link.Port> output : ports.entrySet()) {
            Link.Port port = output.getValue();
            JsonElement value = Json.get(values, output.getKey());
            if (port.hasFiles()) {
                gather(value, port);
            }
            Files.writeString(files.valueFile(port), value.toString());
        }
        transfer();
    }

    private void gather(JsonElement value, Link.Port port) throws IOException {
        Path directory = Files.createDirectory(files.directory(port));
        NameTable names = new NameTable(".", (path, entry) -> true);
        Set<String> written = new HashSet<>();
        for (JsonObject primary : FileObjects.in(value)) {
            List<JsonObject> group = FileObjects.withSecondaryFiles(primary);
            String folder = names.folderFor(group);
            if (!folder.isEmpty()) {
                Files.createDirectories(directory.resolve(folder));
            }
            for (JsonObject entry : group) {
                String path = folder + FileObjects.basename(entry);
                if (written.add(path)) {
                    FileObjects.write(entry, directory.resolve(path), this::plan);
                }
                relocate(entry, port.filesPath() + path);
            }
        }
    }

    private void plan(JsonObject entry, Path target) throws IOException {
        StagedFiles.Origin origin = files.originOf(files.visible(FileObjects.location(entry)));
        if (FileObjects.isFile(entry) ? !Files.isRegularFile(origin.path()) : !Files.isDirectory(origin.path())) {
            throw new CwlException("an output names " + Json.describe(entry) + ", but there is no such thing");
        }
        transfers.add(new Transfer(origin, target));
    }

    private void relocate(JsonObject entry, String path) throws IOException {
        if (FileObjects.isLiteral(entry)) {
            entry.remove("contents");
        } else if (FileObjects.isFile(entry)) {
            entry.addProperty("size", Files.size(files.pathOf(FileObjects.location(entry))));
        }
        LOCAL_FIELDS.forEach(entry::remove);
        entry.addProperty("location", Locations.of(path));
    }

    /** Moves what can be moved. The copies come first, since they may read what is then moved away. */
    private void transfer() throws IOException {
        Set<Path> sources =
                transfers.stream().map(transfer -> transfer.origin().path()).collect(Collectors.toSet());
        Map<Path, Path> moves = new LinkedHashMap<>();
        try {
            for (Transfer transfer : transfers) {
                Path source = transfer.origin().path();
                if (transfer.origin().isInput()) {
                    Trees.copy(source, transfer.target());
                } else if (liesInAny(source, sources)
                        || hasLinks(source)
                        || moves.putIfAbsent(source, transfer.target()) != null) {
                    files.copy(source, transfer.target());
                }
            }
            for (Map.Entry<Path, Path> move : moves.entrySet()) {
                Files.move(move.getKey(), move.getValue());
            }
        } catch (FileAlreadyExistsException e) {
            throw new CwlException("two files in one directory have the name "
                    + Path.of(e.getFile()).getFileName());
        }
    }

    private static boolean liesInAny(Path path, Set<Path> others) {
        return Stream.iterate(path.getParent(), Objects::nonNull, Path::getParent)
                .anyMatch(others::contains);
    }

    private static boolean hasLinks(Path tree) throws IOException {
        try (Stream<Path> links = Files.find(tree, Integer.MAX_VALUE, (path, found) -> found.isSymbolicLink())) {
            return links.findAny().isPresent();
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
