package dev.farflow.internal.cwl.node;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.process.OutputBinding;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Type;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.cwl.value.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds a tool's outputs once its command has succeeded.
 *
 * @param streams the names of the files for {@code stdout} and {@code stderr}
 */
record OutputCollector(List<Parameter> outputs, Evaluator evaluator, Map<String, String> streams, StagedFiles files) {
    private static final String OUTPUT_OBJECT = "cwl.output.json";

    JsonObject collect() throws IOException {
        Path code = files.exitCodeFile();
        evaluator
                .runtime()
                .addProperty("exitCode", Files.exists(code) ? Json.read(code).getAsInt() : 0);
        Path written = files.outdir().resolve(OUTPUT_OBJECT);
        JsonObject values = Files.exists(written) ? readOutputObject(written) : valuesOf(outputs);
        for (Parameter output : outputs) {
            output.type().check(Json.get(values, output.name()), "the output " + output.name());
        }
        return values;
    }

    /** The value that an output of one File will have, told before the command runs. Its size is given as 0. */
    JsonObject foretell(String name) {
        Parameter output = outputs.stream()
                .filter(parameter -> parameter.name().equals(name))
                .findFirst()
                .orElseThrow();
        OutputBinding binding = requireNonNull(output.output());
        String file = binding.stream() == null
                ? evaluator.text("glob", binding.globs().get(0), JsonNull.INSTANCE)
                : requireNonNull(streams.get(binding.stream()));
        if (CharMatcher.anyOf("*?[\\/").matchesAnyOf(file)
                || Collections.frequency(streams.values(), file) > 1
                || (binding.stream() == null && isCaptured(file))) {
            throw new CwlException("the output " + name + " is not a file of its own with a plain name");
        }
        JsonObject entry = FileObjects.create(false, Locations.of(files.outdir().resolve(file)));
        entry.addProperty("size", 0);
        annotate(output, entry);
        return entry;
    }

    /** Whether an output of the type {@code stdout} or {@code stderr} is this file. */
    private boolean isCaptured(String file) {
        return outputs.stream()
                .map(Parameter::output)
                .anyMatch(binding ->
                        binding != null && binding.stream() != null && file.equals(streams.get(binding.stream())));
    }

    boolean hasOutputObject() {
        return Files.exists(files.outdir().resolve(OUTPUT_OBJECT));
    }

    private JsonObject readOutputObject(Path file) {
        if (!(Json.read(file) instanceof JsonObject values)) {
            throw new CwlException(OUTPUT_OBJECT + " must hold an object");
        }
        values.asMap().values().forEach(this::locate);
        return values;
    }

    private JsonObject valuesOf(List<Parameter> parameters) throws IOException {
        JsonObject values = new JsonObject();
        for (Parameter parameter : parameters) {
            values.add(parameter.name(), valueOf(parameter));
        }
        return values;
    }

    private JsonElement valueOf(Parameter output) throws IOException {
        OutputBinding binding = output.output();
        if (binding == null) {
            return output.type().kind() == Type.Kind.RECORD
                    ? valuesOf(output.type().fields())
                    : JsonNull.INSTANCE;
        }
        JsonArray matched = new JsonArray();
        for (Path path : matches(binding)) {
            JsonObject entry = describe(path);
            output.loading().apply(entry, files::pathOf);
            FileObjects.setPath(entry, path);
            matched.add(entry);
        }
        String outputEval = binding.outputEval();
        JsonElement value =
                fit(outputEval == null ? matched : evaluator.evaluate(outputEval, matched), output, binding);
        locate(value);
        output.forEntries(value, this::annotate);
        locate(value);
        return value;
    }

    private Set<Path> matches(OutputBinding binding) throws IOException {
        Set<Path> paths = new LinkedHashSet<>();
        if (binding.stream() != null) {
            paths.add(files.outdir().resolve(requireNonNull(streams.get(binding.stream()))));
        }
        for (String glob : binding.globs()) {
            for (JsonElement pattern : Json.items(evaluator.evaluate(glob))) {
                if (!Json.isString(pattern)) {
                    throw new CwlException("glob must give strings, not " + Json.describe(pattern));
                }
                paths.addAll(Glob.matches(files.outdir(), pattern.getAsString()));
            }
        }
        return paths;
    }

    private JsonObject describe(Path path) throws IOException {
        return FileObjects.describe(files.originOf(path).path(), Locations.of(path));
    }

    /** A glob gives an array, of which an output that is one File or Directory takes the only item. */
    private static JsonElement fit(JsonElement value, Parameter output, OutputBinding binding) {
        Type type = output.type();
        if (!(value instanceof JsonArray array)) {
            return value;
        }
        boolean single = type.mayBe(Type.Kind.FILE) || type.mayBe(Type.Kind.DIRECTORY);
        if (array.size() == 1 && single) {
            return array.get(0);
        } else if (array.isEmpty() && type.mayBe(Type.Kind.NULL) && (single || !type.accepts(array))) {
            return JsonNull.INSTANCE;
        } else if (single && !type.accepts(array) && !binding.globs().isEmpty()) {
            throw new CwlException("the output " + output.name() + " is one " + type.describe() + ", but its glob "
                    + String.join(", ", binding.globs()) + " matches " + (array.isEmpty() ? "nothing" : array.size()));
        }
        return value;
    }

    private void annotate(Parameter parameter, JsonObject entry) {
        if (FileObjects.isFile(entry)) {
            parameter.secondaryFiles().forEach(secondary -> secondary.addTo(entry, evaluator, this::find));
            parameter.formats().forEach(format -> entry.addProperty("format", evaluator.text("format", format, entry)));
        }
    }

    private Optional<JsonObject> find(String location) {
        Path path = files.visible(location);
        try {
            return Files.exists(path) ? Optional.of(describe(path)) : Optional.empty();
        } catch (IOException e) {
            throw new CwlException("cannot read " + Trees.describe(e));
        }
    }

    /** Makes locations absolute. A {@code path} takes precedence, and both start at the output directory. */
    private void locate(JsonElement value) {
        FileObjects.forAll(
                value,
                entry -> Json.text(entry, "path")
                        .or(() -> Json.text(entry, "location")
                                .filter(location -> !FileObjects.isLiteral(entry) && !Locations.isRemote(location))
                                .map(Locations::path))
                        .map(path -> files.outdir().resolve(path).normalize())
                        .ifPresent(path -> {
                            entry.addProperty("location", Locations.of(path));
                            entry.addProperty("path", path.toString());
                        }));
        FileObjects.complete(value);
    }
}
