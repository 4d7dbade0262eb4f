package dev.farflow.internal.cwl.value;

import com.google.common.base.Ascii;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Looks into JSON values, and writes them as CWL does. */
public final class Json {
    private static final int LONGEST_QUOTE = 120;

    private Json() {}

    public static JsonElement read(Path file) {
        try (Reader reader = Files.newBufferedReader(file)) {
            return JsonParser.parseReader(reader);
        } catch (IOException e) {
            throw new CwlException("cannot read " + Trees.describe(e));
        } catch (JsonParseException e) {
            throw new CwlException(file.getFileName() + " is not valid JSON");
        }
    }

    /** The field's value, which is JSON's null if it is absent. */
    public static JsonElement get(JsonObject object, String key) {
        JsonElement value = object.get(key);
        return value == null ? JsonNull.INSTANCE : value;
    }

    /** The field's value, if it is a string. */
    public static Optional<String> text(JsonObject object, String key) {
        JsonElement value = get(object, key);
        return isString(value) ? Optional.of(value.getAsString()) : Optional.empty();
    }

    public static boolean isString(JsonElement value) {
        return value instanceof JsonPrimitive primitive && primitive.isString();
    }

    public static boolean isNumber(JsonElement value) {
        return value instanceof JsonPrimitive primitive && primitive.isNumber();
    }

    public static boolean isBoolean(JsonElement value) {
        return value instanceof JsonPrimitive primitive && primitive.isBoolean();
    }

    public static boolean isWholeNumber(JsonElement value) {
        return isNumber(value) && value.getAsBigDecimal().stripTrailingZeros().scale() <= 0;
    }

    /** The items of an array. Null has none, and any other value is its own only item. */
    public static List<JsonElement> items(JsonElement value) {
        return value instanceof JsonArray array ? array.asList() : value.isJsonNull() ? List.of() : List.of(value);
    }

    public static JsonArray array(Iterable<? extends JsonElement> items) {
        JsonArray array = new JsonArray();
        items.forEach(array::add);
        return array;
    }

    /** The text that stands for a value inside a string: a string itself, and otherwise JSON with sorted keys. */
    public static String interpolated(JsonElement value) {
        return isString(value) ? value.getAsString() : sorted(value);
    }

    private static String sorted(JsonElement value) {
        if (value instanceof JsonArray array) {
            return array.asList().stream().map(Json::sorted).collect(Collectors.joining(", ", "[", "]"));
        } else if (value instanceof JsonObject object) {
            return new TreeMap<>(object.asMap())
                    .entrySet().stream()
                            .map(field -> new JsonPrimitive(field.getKey()) + ": " + sorted(field.getValue()))
                            .collect(Collectors.joining(", ", "{", "}"));
        }
        return isNumber(value) ? value.getAsBigDecimal().toPlainString() : value.toString();
    }

    /** The value for an error message. */
    public static String describe(JsonElement value) {
        return FileObjects.isEntry(value)
                ? "the " + value.getAsJsonObject().get("class").getAsString() + " "
                        + Json.text(value.getAsJsonObject(), "basename").orElse("literal")
                : Ascii.truncate(value.toString(), LONGEST_QUOTE, "...");
    }
}
