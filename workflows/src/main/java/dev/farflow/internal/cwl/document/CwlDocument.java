package dev.farflow.internal.cwl.document;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.gson.JsonObject;
import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A process with its job.
 *
 * @param values the job's, by the input's name
 * @param places where the job has each value
 * @param itemPlaces where it has the items of each that is an array
 * @param files all that was read for it
 */
public record CwlDocument(
        String name,
        CwlProcess process,
        JsonObject values,
        Map<String, Location> places,
        ListMultimap<String, Location> itemPlaces,
        InputFolder folder,
        Set<Path> files) {

    private static final int HEAD_BYTES = 16_384;
    private static final Pattern VERSION = Pattern.compile("(?m)^cwlVersion *:|^[ {]*\"cwlVersion\" *:");

    /** Whether the file seems to be CWL, by its name or its first lines. */
    public static boolean recognises(Path process) {
        Path file = withoutFragment(process);
        if (file.toString().endsWith(".cwl") || !Files.isRegularFile(file)) {
            return file.toString().endsWith(".cwl");
        }
        try (InputStream bytes = Files.newInputStream(file)) {
            return VERSION.matcher(new String(bytes.readNBytes(HEAD_BYTES), UTF_8))
                    .find();
        } catch (IOException e) {
            throw Document.unreadable(file, e);
        }
    }

    private static Path withoutFragment(Path process) {
        String name = String.valueOf(process.getFileName());
        return name.contains("#") && !Files.exists(process)
                ? process.resolveSibling(name.substring(0, name.lastIndexOf('#')))
                : process;
    }

    /**
     * Reads the documents, but does not look at the files that they name as inputs.
     *
     * @param process a file, which may be followed by {@code #id}
     * @throws BadInputException if one is invalid
     * @throws UnsupportedFeatureException if the process requires what Farflow does not do
     */
    public static CwlDocument read(Path process, @Nullable Path job, boolean useContainers, Consumer<String> warnings) {
        Path file = withoutFragment(process);
        String id = file.equals(process)
                ? ""
                : process.toString().substring(process.toString().lastIndexOf('#') + 1);
        Node.Imports imports = new Node.Imports();
        Node root = Node.read(file, imports);
        Optional<Node> jobRoot =
                Optional.ofNullable(job).filter(path -> !isBlank(path)).map(path -> Node.read(path, imports));
        Optional<Node> tool = root.find("cwl:tool");
        if (tool.isPresent() && job == null) {
            return read(tool.get().referencedFile(), file, useContainers, warnings);
        }
        Scope scope = Scope.of(root, new InputFolder(job == null ? file : job));
        Node selected = ProcessReader.select(root, id);
        Requirements own = Requirements.NONE.within(selected);
        CwlProcess read = new ProcessReader(warnings, useContainers)
                .read(
                        selected,
                        scope,
                        jobRoot.map(node -> own.with(node, "cwl:requirements", true))
                                .orElse(own));
        JsonObject values = new JsonObject();
        Map<String, Location> places = new HashMap<>();
        ListMultimap<String, Location> itemPlaces = ArrayListMultimap.create();
        jobRoot.ifPresent(node -> {
            Scope ofJob = scope.withNamespacesOf(selected).withNamespacesOf(node);
            List<String> inputs =
                    Lists.transform(read.inputs(), input -> input.parameter().name());
            for (Node.Named field : node.fields()) {
                if (inputs.contains(field.name())) {
                    values.add(field.name(), ofJob.value(field.body()));
                    places.put(field.name(), field.body().location());
                    if (values.get(field.name()).isJsonArray()) {
                        field.body().items().forEach(item -> itemPlaces.put(field.name(), item.location()));
                    }
                } else if (!field.name().matches("(?s)\\$.*|.+:.+|id")) {
                    warnings.accept(field.body().location() + ": the process has no input "
                            + Spelling.quote(field.name()) + Spelling.suggestNearest(field.name(), inputs));
                }
            }
        });
        return new CwlDocument(
                MoreFiles.getNameWithoutExtension(file),
                read,
                values,
                places,
                itemPlaces,
                scope.folder(),
                imports.files());
    }

    /** A process whose inputs all have defaults may be given a job with nothing in it. */
    private static boolean isBlank(Path job) {
        try {
            return Files.isRegularFile(job)
                    && Files.size(job) < HEAD_BYTES
                    && Files.readAllLines(job, ISO_8859_1).stream().allMatch(line -> line.matches("\\s*(?:#.*|---)?"));
        } catch (IOException e) {
            throw Document.unreadable(job, e);
        }
    }
}
