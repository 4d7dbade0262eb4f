package dev.farflow.internal.cwl.node;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Evaluates the {@code listing} of an {@code InitialWorkDirRequirement}. */
final class WorkDirListing {
    /** A File or Directory, and its path from the output directory. */
    record Item(String name, JsonObject entry, boolean writable) {}

    private final Evaluator evaluator;
    private final List<Item> items = new ArrayList<>();

    private WorkDirListing(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    static List<Item> evaluate(JsonArray listing, Evaluator evaluator) {
        WorkDirListing evaluated = new WorkDirListing(evaluator);
        listing.deepCopy().forEach(evaluated::addWritten);
        return evaluated.items;
    }

    private void addWritten(JsonElement written) {
        if (written instanceof JsonObject dirent && !FileObjects.isEntry(dirent)) {
            dirent.add("entry", evaluator.evaluateExactly(dirent.get("entry").getAsString()));
            Json.text(dirent, "entryname")
                    .ifPresent(name ->
                            dirent.addProperty("entryname", evaluator.text("entryname", name, JsonNull.INSTANCE)));
        }
        addValue(evaluator.evaluateField(written, JsonNull.INSTANCE));
    }

    private void addValue(JsonElement value) {
        if (value instanceof JsonArray array) {
            array.forEach(this::addValue);
        } else if (FileObjects.isEntry(value)) {
            addEntry(value.getAsJsonObject(), Optional.empty(), isWritable(value.getAsJsonObject()));
        } else if (value instanceof JsonObject dirent && dirent.has("entry")) {
            addDirent(dirent.get("entry"), Json.text(dirent, "entryname"), isWritable(dirent));
        } else if (!value.isJsonNull()) {
            throw new CwlException("InitialWorkDirRequirement lists " + Json.describe(value)
                    + ", which is no File, Directory or Dirent");
        }
    }

    private static boolean isWritable(JsonObject object) {
        return Json.get(object, "writable").equals(new JsonPrimitive(true));
    }

    private void addDirent(JsonElement entry, Optional<String> name, boolean writable) {
        List<JsonElement> all = Json.items(entry);
        if (!all.stream().allMatch(FileObjects::isEntry)
                || (entry.isJsonArray() && all.isEmpty() && name.isPresent())) {
            JsonObject literal = new JsonObject();
            literal.addProperty("class", "File");
            literal.addProperty("contents", Json.interpolated(entry));
            if (name.isEmpty()) {
                throw new CwlException("an entry of InitialWorkDirRequirement gives text, and so needs an entryname");
            }
            addEntry(literal, name, writable);
        } else if (entry.isJsonArray() && name.isPresent()) {
            throw new CwlException("an entry that gives several files cannot have the entryname " + name.get());
        } else {
            all.forEach(item -> addEntry(item.getAsJsonObject(), name, writable));
        }
    }

    private void addEntry(JsonObject entry, Optional<String> name, boolean writable) {
        FileObjects.complete(entry);
        items.add(new Item(name.orElse(FileObjects.basename(entry)), entry, writable));
    }
}
