package dev.farflow.internal.cwl.graph;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.document.CwlDocument;
import dev.farflow.internal.cwl.document.CwlProcess;
import dev.farflow.internal.cwl.document.InputFolder;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.cwl.value.Locations;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Uris;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The files that the job and the defaults name: in the folder, under a site's {@code data}, or at a URI. */
final class UserInputs {
    private final InputFolder folder;
    private final Function<Collection<String>, Map<String, InputFile>> finder;
    private final Map<String, Optional<InputFile>> found = new HashMap<>();

    UserInputs(InputFolder folder, Function<Collection<String>, Map<String, InputFile>> finder) {
        this.folder = folder;
        this.finder = finder;
    }

    /** The workflow's path for a File or Directory. */
    static String pathOf(JsonObject entry) {
        String path = Locations.path(FileObjects.location(entry));
        return FileObjects.isDirectory(entry) && !path.endsWith("/") ? path + "/" : path;
    }

    Optional<InputFile> find(String path) {
        return found.computeIfAbsent(
                path, unused -> Optional.ofNullable(finder.apply(List.of(path)).get(path)));
    }

    /** Whether the path is a task's output, or can be read on this machine. */
    boolean isHereOrMade(String path) {
        return path.startsWith(Job.FOLDER)
                || (!Uris.isUri(path) && find(path).filter(InputFile::atHome).isPresent());
    }

    /** Where an input can be read on this machine, if it can. */
    Optional<Path> here(String location) {
        String path = Locations.path(location);
        return Uris.isUri(path) || path.startsWith(Job.FOLDER)
                ? Optional.empty()
                : Optional.of(folder.path().resolve(path)).filter(Files::exists);
    }

    /** The values of a process's inputs, checked, and with their defaults and secondary files. */
    Map<String, Link> ofJob(CwlDocument document) {
        JsonObject values = new JsonObject();
        for (CwlProcess.Input input : document.process().inputs()) {
            JsonElement given = Json.get(document.values(), input.parameter().name());
            values.add(
                    input.parameter().name(),
                    (given.isJsonNull() ? input.fallback().value() : given).deepCopy());
        }
        // One question to each server is much faster than one for each file.
        finder.apply(values.asMap().values().stream()
                        .flatMap(value -> FileObjects.onDisk(value).stream())
                        .map(UserInputs::pathOf)
                        .filter(Uris::isUri)
                        .toList())
                .forEach((uri, file) -> found.put(uri, Optional.of(file)));
        Evaluator evaluator = new Evaluator(document.process().dialect(), values, new JsonObject());
        Map<String, Link> links = new LinkedHashMap<>();
        for (CwlProcess.Input input : document.process().inputs()) {
            Parameter parameter = input.parameter();
            JsonElement value = values.get(parameter.name());
            Location place = document.places().getOrDefault(parameter.name(), input.location());
            links.put(parameter.name(), Errors.at(place, () -> {
                parameter.type().check(value, "the input " + parameter.name());
                refuseReservedPaths(value);
                admitItems(value, document.itemPlaces().get(parameter.name()));
                parameter.forEntries(value, (described, entry) -> {
                    if (FileObjects.isFile(entry)) {
                        described.checkFormat(entry, evaluator);
                    }
                });
                return withSecondaryFiles(value, parameter, evaluator);
            }));
        }
        return links;
    }

    /** So that a mistake in a long array names its item's line, where that is known. */
    private void admitItems(JsonElement value, List<Location> places) {
        if (!(value instanceof JsonArray items) || items.size() != places.size()) {
            admit(value);
            return;
        }
        for (int i = 0; i < items.size(); i++) {
            JsonElement item = items.get(i);
            Errors.at(places.get(i), () -> admit(item));
        }
    }

    private static void refuseReservedPaths(JsonElement value) {
        for (JsonObject entry : FileObjects.onDisk(value)) {
            if (Stream.of(Job.FOLDER, Job.PREFIX, ".farflow/").anyMatch(pathOf(entry)::startsWith)) {
                throw new CwlException(pathOf(entry) + " is a path that Farflow keeps for itself; move the file");
            }
        }
    }

    /** Looks for the secondary files that the parameter names. The value is changed. */
    Link.Constant withSecondaryFiles(JsonElement value, Parameter parameter, Evaluator evaluator) {
        parameter.forEntries(value, (described, entry) -> {
            if (FileObjects.isFile(entry)) {
                described.secondaryFiles().forEach(secondary -> secondary.addTo(entry, evaluator, this::findEntry));
            }
        });
        return admit(value);
    }

    private Optional<JsonObject> findEntry(String location) {
        return Stream.of(false, true)
                .filter(directory -> !directory || !Uris.isWeb(location))
                .map(directory -> FileObjects.create(directory, folder.locate(location)))
                .filter(entry -> find(pathOf(entry)).isPresent())
                .findFirst();
    }

    /** Checks that the user's files in a value exist, and gives each its size. The value is changed. */
    Link.Constant admit(JsonElement value) {
        for (JsonObject entry : FileObjects.onDisk(value)) {
            entry.addProperty("location", folder.locate(FileObjects.location(entry)));
            String path = pathOf(entry);
            if (path.startsWith(Job.FOLDER)) {
                continue;
            }
            InputFile file = find(path)
                    .orElseThrow(() -> new CwlException("there is no " + (path.endsWith("/") ? "directory " : "file ")
                            + (path.startsWith("../")
                                    ? folder.path().resolve(path).normalize()
                                    : path)));
            if (FileObjects.isFile(entry)) {
                entry.addProperty("size", file.bytes());
            } else if (here(FileObjects.location(entry))
                    .filter(here -> Files.exists(here.resolve(".farflow")))
                    .isPresent()) {
                throw new CwlException("the input " + path
                        + " holds Farflow's state, which changes during a run; start in another folder");
            }
        }
        return new Link.Constant(value);
    }
}
