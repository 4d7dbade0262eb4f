package dev.farflow.internal.cwl.expression;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An expression such as {@code $(inputs.reads[0].path)}, which needs no JavaScript. A key is a name or an index. */
record ParameterReference(String root, List<JsonPrimitive> keys) {
    private static final Pattern ROOT = Pattern.compile("\\((inputs|self|runtime|null)");
    private static final Pattern SEGMENT = Pattern.compile(
            "\\.(\\w++)|\\[(\\d{1,9})]|\\['((?:[^'\\\\]|\\\\['\"])*+)']|\\[\"((?:[^\"\\\\]|\\\\['\"])*+)\"]",
            Pattern.UNICODE_CHARACTER_CLASS);

    /** The code has its brackets. */
    static Optional<ParameterReference> parse(String code) {
        Matcher root = ROOT.matcher(code);
        if (!root.lookingAt()) {
            return Optional.empty();
        }
        List<JsonPrimitive> keys = new ArrayList<>();
        Matcher segment = SEGMENT.matcher(code);
        int position = root.end();
        while (segment.region(position, code.length()).lookingAt()) {
            keys.add(keyOf(segment));
            position = segment.end();
        }
        return position == code.length() - 1
                ? Optional.of(new ParameterReference(root.group(1), keys))
                : Optional.empty();
    }

    private static JsonPrimitive keyOf(Matcher segment) {
        if (segment.group(1) != null) {
            return new JsonPrimitive(segment.group(1));
        } else if (segment.group(2) != null) {
            return new JsonPrimitive(Integer.parseInt(segment.group(2)));
        }
        return new JsonPrimitive(segment.group(segment.group(3) != null ? 3 : 4).replace("\\", ""));
    }

    JsonElement resolve(JsonObject context) {
        JsonElement value = Json.get(context, root);
        String path = root;
        for (JsonPrimitive key : keys) {
            JsonElement member = member(value, key);
            if (member == null) {
                throw new CwlException(path + " is " + Json.describe(value) + ", which has no "
                        + (key.isNumber() ? "item " : "field ") + key.getAsString());
            }
            value = member;
            path += key.isNumber() ? "[" + key + "]" : "." + key.getAsString();
        }
        return value;
    }

    private static @Nullable JsonElement member(JsonElement value, JsonPrimitive key) {
        if (value instanceof JsonArray array) {
            if (key.isNumber()) {
                return key.getAsInt() < array.size() ? array.get(key.getAsInt()) : null;
            }
            return key.getAsString().equals("length") ? new JsonPrimitive(array.size()) : null;
        } else if (Json.isString(value) && key.isNumber()) {
            String text = value.getAsString();
            return key.getAsInt() < text.length() ? new JsonPrimitive(text.charAt(key.getAsInt())) : null;
        }
        return value instanceof JsonObject object && key.isString() ? object.get(key.getAsString()) : null;
    }
}
