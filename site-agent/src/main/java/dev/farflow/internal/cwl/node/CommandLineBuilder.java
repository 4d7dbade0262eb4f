package dev.farflow.internal.cwl.node;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.process.CommandTemplate;
import dev.farflow.internal.cwl.process.InputBinding;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Type;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a tool's command line by the rules of "Input binding" in the CWL specification. */
final class CommandLineBuilder {
    /** Numbers sort before names. */
    private static final Comparator<Iterable<JsonPrimitive>> KEY_ORDER =
            Comparators.lexicographical(Comparator.comparing(JsonPrimitive::isString)
                    .thenComparingLong(part -> part.isNumber() ? part.getAsLong() : 0)
                    .thenComparing(JsonPrimitive::getAsString));

    /** Only a word that is not quoted can hold shell syntax. */
    record Word(String text, boolean quoted) {}

    private record Bound(List<JsonPrimitive> key, InputBinding binding, JsonElement value) {}

    private final Evaluator evaluator;
    private final List<Bound> bound = new ArrayList<>();

    private CommandLineBuilder(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    static List<Word> build(CommandTemplate command, List<Parameter> inputs, Evaluator evaluator) {
        CommandLineBuilder builder = new CommandLineBuilder(evaluator);
        for (int i = 0; i < command.arguments().size(); i++) {
            builder.add(List.of(), command.arguments().get(i), JsonNull.INSTANCE, new JsonPrimitive(i));
        }
        builder.bindFields(List.of(), inputs, evaluator.inputs());
        builder.bound.sort(Comparator.comparing(Bound::key, KEY_ORDER));
        List<Word> words = new ArrayList<>();
        command.baseCommand().forEach(word -> words.add(new Word(word, true)));
        for (Bound each : builder.bound) {
            builder.words(each.binding(), each.value())
                    .forEach(word -> words.add(new Word(word, each.binding().shellQuote() || !command.shell())));
        }
        return words;
    }

    private void bindFields(List<JsonPrimitive> key, List<Parameter> fields, JsonObject values) {
        fields.forEach(field -> bind(key, field.input(), field.type(), Json.get(values, field.name()), field.name()));
    }

    private void bind(
            List<JsonPrimitive> outer, @Nullable InputBinding binding, Type declared, JsonElement value, String name) {
        if (value.isJsonNull()) {
            return;
        }
        List<JsonPrimitive> key = binding == null ? outer : add(outer, binding, value, new JsonPrimitive(name));
        if (binding != null && binding.valueFrom() != null) {
            return;
        }
        Type type = declared.narrowedTo(value);
        InputBinding inner = type.binding();
        if (value instanceof JsonArray array) {
            InputBinding ofItems =
                    inner == null && binding != null && binding.itemSeparator() == null ? binding.forItems() : inner;
            for (int i = 0; i < array.size(); i++) {
                bind(append(key, new JsonPrimitive(i)), ofItems, type.items(), array.get(i), name);
            }
        } else if (value instanceof JsonObject object) {
            bindFields(inner == null ? key : add(key, inner, value, new JsonPrimitive(name)), type.fields(), object);
        } else if (inner != null) {
            add(key, inner, value, new JsonPrimitive(name));
        }
    }

    /** Returns the new sorting key, which begins those of all that is inside the value. */
    private List<JsonPrimitive> add(
            List<JsonPrimitive> outer, InputBinding binding, JsonElement value, JsonPrimitive tieBreak) {
        JsonElement position = evaluator.evaluateField(binding.position(), value);
        if (!position.isJsonNull() && !Json.isWholeNumber(position)) {
            throw new CwlException("position must be a whole number, not " + Json.describe(position));
        }
        List<JsonPrimitive> key =
                append(append(outer, new JsonPrimitive(position.isJsonNull() ? 0 : position.getAsLong())), tieBreak);
        bound.add(new Bound(key, binding, value));
        return key;
    }

    private static List<JsonPrimitive> append(List<JsonPrimitive> key, JsonPrimitive part) {
        return ImmutableList.<JsonPrimitive>builder().addAll(key).add(part).build();
    }

    private List<String> words(InputBinding binding, JsonElement given) {
        String valueFrom = binding.valueFrom();
        JsonElement value = valueFrom == null ? given : evaluator.evaluate(valueFrom, given);
        List<String> prefix = Stream.ofNullable(binding.prefix()).toList();
        if (value.isJsonNull() || (value instanceof JsonArray array && array.isEmpty())) {
            return List.of();
        } else if (Json.isBoolean(value)) {
            return value.getAsBoolean() ? prefix : List.of();
        } else if (value.isJsonArray() && binding.itemSeparator() == null) {
            // The items of an input have bindings of their own; those from an expression have not.
            return valueFrom == null
                    ? prefix
                    : Stream.concat(prefix.stream(), texts(value)).toList();
        } else if (value.isJsonObject() && !FileObjects.isEntry(value)) {
            return prefix;
        }
        String text = texts(value).collect(Collectors.joining(Strings.nullToEmpty(binding.itemSeparator())));
        return binding.separate()
                ? Stream.concat(prefix.stream(), Stream.of(text)).toList()
                : List.of(String.join("", prefix) + text);
    }

    private static Stream<String> texts(JsonElement value) {
        if (value.isJsonArray() || value.isJsonNull()) {
            return Json.items(value).stream().flatMap(CommandLineBuilder::texts);
        }
        return Stream.of(
                FileObjects.isEntry(value)
                        ? Json.text(value.getAsJsonObject(), "path")
                                .orElseThrow(() -> new CwlException(Json.describe(value) + " has no path"))
                        : Json.interpolated(value));
    }
}
