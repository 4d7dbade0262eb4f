package dev.farflow.internal.cwl.process;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.expression.Template;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.cwl.value.Locations;
import java.util.List;
import java.util.Optional;

/**
 * One pattern under {@code secondaryFiles}.
 *
 * @param required a flag or an expression
 */
public record SecondaryFile(String pattern, JsonPrimitive required) {

    /** Looks for a File or Directory at a location. */
    public interface Finder {
        Finder NONE = location -> Optional.empty();

        Optional<JsonObject> find(String location);
    }

    /** Adds to the File's {@code secondaryFiles} what the pattern names, unless that is there already. */
    public void addTo(JsonObject primary, Evaluator evaluator, Finder finder) {
        List<JsonObject> known = FileObjects.children(primary, "secondaryFiles");
        JsonElement named = Template.hasExpression(pattern)
                ? evaluator.evaluate(pattern, primary)
                : new JsonPrimitive(substitute(FileObjects.basename(primary)));
        for (JsonElement item : Json.items(named)) {
            if (FileObjects.isEntry(item)) {
                FileObjects.complete(item);
                add(item.getAsJsonObject(), known);
            } else if (Json.isString(item) && !item.getAsString().isEmpty()) {
                addByName(item.getAsString(), primary, evaluator, finder, known);
            } else if (!item.isJsonNull() && !Json.isString(item)) {
                throw new CwlException("secondaryFiles must give names or files, not " + Json.describe(item));
            }
        }
        primary.add("secondaryFiles", Json.array(known));
    }

    private static void add(JsonObject entry, List<JsonObject> known) {
        if (!has(known, FileObjects.basename(entry))) {
            known.removeIf(other -> FileObjects.location(other).equals(FileObjects.location(entry)));
            known.add(entry);
        }
    }

    private static boolean has(List<JsonObject> known, String basename) {
        return known.stream().anyMatch(entry -> FileObjects.basename(entry).equals(basename));
    }

    private void addByName(
            String name, JsonObject primary, Evaluator evaluator, Finder finder, List<JsonObject> known) {
        String basename = Locations.name(Locations.of(name));
        if (has(known, basename)) {
            return;
        }
        String location = FileObjects.location(primary);
        Optional<JsonObject> found = Optional.empty();
        if (!FileObjects.isLiteral(primary)) {
            // A primary file that has been given another basename still has its companions under their old names.
            found = finder.find(Locations.sibling(location, name))
                    .or(() -> Template.hasExpression(pattern)
                            ? Optional.empty()
                            : finder.find(Locations.sibling(location, substitute(Locations.name(location)))));
        }
        if (found.isPresent()) {
            FileObjects.rename(found.get(), basename);
            known.add(found.get());
        } else if (isRequired(primary, evaluator)) {
            throw new CwlException(FileObjects.basename(primary) + " lacks its secondary file " + name);
        }
    }

    private boolean isRequired(JsonObject primary, Evaluator evaluator) {
        JsonElement flag = evaluator.evaluateField(required, primary);
        if (!Json.isBoolean(flag) && !flag.isJsonNull()) {
            throw new CwlException("required must be true or false, not " + Json.describe(flag));
        }
        return !flag.isJsonNull() && flag.getAsBoolean();
    }

    /** Each caret takes an extension off the name, and the rest of the pattern is appended. */
    private String substitute(String basename) {
        String name = basename;
        int carets = 0;
        while (pattern.startsWith("^", carets)) {
            name = name.contains(".") ? name.substring(0, name.lastIndexOf('.')) : name;
            carets++;
        }
        return name + pattern.substring(carets);
    }
}
