package dev.farflow.internal.cwl.process;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.expression.Dialect;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A CommandLineTool, which has a {@code command}, or an ExpressionTool, which has an {@code expression}. As JSON it is
 * the script of a step's tasks. It holds no line numbers or descriptions, so editing those reruns nothing.
 */
public record Tool(
        @Nullable CommandTemplate command,
        @Nullable String expression,
        List<Parameter> inputs,
        List<Parameter> outputs,
        Dialect dialect,
        Resources resources) {

    private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();

    /** A tool whose one output is its one input of the same name. */
    public static Tool passingOn(String name) {
        List<Parameter> only = List.of(Parameter.untyped(name, Loading.NOTHING));
        return new Tool(null, "$(inputs)", only, only, Dialect.PLAIN, Resources.DEFAULT);
    }

    public static Tool fromJson(String json) {
        return GSON.fromJson(json, Tool.class);
    }

    public String toJson() {
        return GSON.toJson(this);
    }

    /**
     * Checks the values of the inputs, and loads what the tool wants to see of their files.
     *
     * @param files finds a location on this machine
     * @return an evaluator with these inputs, and a {@code runtime} that still lacks its directories
     */
    public Evaluator prepare(JsonObject values, Function<String, Path> files) {
        Evaluator early = new Evaluator(dialect, values, new JsonObject());
        for (Parameter input : inputs) {
            values.add(input.name(), Json.get(values, input.name()));
            input.type().check(values.get(input.name()), "the input " + input.name());
            input.load(values.get(input.name()), files);
        }
        for (Parameter input : inputs) {
            input.forEntries(values.get(input.name()), (parameter, entry) -> {
                if (FileObjects.isFile(entry)) {
                    parameter.checkFormat(entry, early);
                    // Secondary files are looked for when the job is read. Between steps they travel with their file.
                    if (!entry.has("secondaryFiles")) {
                        parameter.secondaryFiles().forEach(each -> each.addTo(entry, early, SecondaryFile.Finder.NONE));
                    }
                }
            });
        }
        return new Evaluator(dialect, values, resources.runtime(early));
    }

    /** The outputs of an ExpressionTool. */
    public JsonObject evaluate(Evaluator evaluator) {
        JsonElement result = evaluator.evaluate(requireNonNull(expression));
        if (!(result instanceof JsonObject object)) {
            throw new CwlException("the expression must give an object of outputs, not " + Json.describe(result));
        }
        FileObjects.complete(object);
        return object;
    }
}
