package dev.farflow.internal.cwl.process;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An input, an output, or a field of a record.
 *
 * @param formats for an input, every format that it accepts; for an output, the one that it is given
 */
public record Parameter(
        String name,
        Type type,
        @Nullable InputBinding input,
        @Nullable OutputBinding output,
        List<SecondaryFile> secondaryFiles,
        List<String> formats,
        Loading loading) {

    public static Parameter untyped(String name, Loading loading) {
        return new Parameter(name, Type.ANYTHING, null, null, List.of(), List.of(), loading);
    }

    public Parameter withType(Type other) {
        return new Parameter(name, other, input, output, secondaryFiles, formats, loading);
    }

    /** Visits each File and Directory of the value, with the parameter or field that describes it. */
    public void forEntries(JsonElement value, BiConsumer<Parameter, JsonObject> visitor) {
        visit(type, value, visitor);
    }

    private void visit(Type declared, JsonElement value, BiConsumer<Parameter, JsonObject> visitor) {
        Type actual = declared.narrowedTo(value);
        if (actual.kind() == Type.Kind.ARRAY && value instanceof JsonArray array) {
            array.forEach(item -> visit(actual.items(), item, visitor));
        } else if (actual.kind() == Type.Kind.RECORD && value instanceof JsonObject object) {
            for (Parameter field : actual.fields()) {
                // An expression finds an optional field that was left out as null.
                object.add(field.name(), Json.get(object, field.name()));
                field.forEntries(object.get(field.name()), visitor);
            }
        } else {
            FileObjects.in(value).forEach(entry -> visitor.accept(this, entry));
        }
    }

    /** Adds {@code contents} and {@code listing} to the value's entries. The function finds a location on this machine. */
    public void load(JsonElement value, Function<String, Path> files) {
        forEntries(value, (parameter, entry) -> parameter.loading().apply(entry, files));
    }

    /** Whether {@link #load} can change any value. */
    public boolean loadsAnything() {
        return !loading.equals(Loading.NOTHING) || fieldsLoad(type);
    }

    private static boolean fieldsLoad(Type type) {
        return type.fields().stream().anyMatch(Parameter::loadsAnything)
                || type.members().stream().anyMatch(Parameter::fieldsLoad);
    }

    /** Refuses an input File whose format is not among those accepted. */
    public void checkFormat(JsonObject file, Evaluator evaluator) {
        List<String> accepted = formats.stream()
                .flatMap(format -> Json.items(evaluator.evaluate(format)).stream())
                .map(Json::interpolated)
                .toList();
        Optional<String> format = Json.text(file, "format");
        if (!accepted.isEmpty() && format.filter(accepted::contains).isEmpty()) {
            throw new CwlException("the input " + name + " needs the format " + accepted.get(0) + ", but "
                    + FileObjects.basename(file) + " has " + format.orElse("none"));
        }
    }
}
