package dev.farflow.internal.cwl.document;

import com.google.common.collect.Lists;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.cwl.value.Locations;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What holds throughout one file.
 *
 * @param root the file's top level
 * @param folder turns the locations that it writes into paths of the workflow
 */
record Scope(Node root, Version version, Map<String, String> namespaces, InputFolder folder) {

    static Scope of(Node root, InputFolder folder) {
        return new Scope(root, Version.of(root.require("cwlVersion")), Map.of(), folder).withNamespacesOf(root);
    }

    Scope withNamespacesOf(Node node) {
        Map<String, String> all = new HashMap<>(namespaces);
        node.find("$namespaces")
                .ifPresent(written -> written.fields()
                        .forEach(field -> all.put(field.name(), field.body().text())));
        return new Scope(root, version, all, folder);
    }

    /** Writes out a name such as {@code edam:format_1929}. */
    String expand(String name) {
        int colon = name.indexOf(':');
        String namespace = colon < 0 ? null : namespaces.get(name.substring(0, colon));
        return namespace == null ? name : namespace + name.substring(colon + 1);
    }

    /** A value from a job, or a default. Its files have the workflow's paths as their locations. */
    JsonElement value(Node node) {
        if (node.isList()) {
            return Json.array(Lists.transform(node.items(), this::value));
        } else if (!node.isMapping()) {
            return node.isNull() ? JsonNull.INSTANCE : node.primitive();
        }
        JsonObject object = new JsonObject();
        node.fields().forEach(field -> object.add(field.name(), value(field.body())));
        if (FileObjects.isEntry(object)) {
            try {
                locate(object, node);
            } catch (CwlException e) {
                throw node.error(String.valueOf(e.getMessage()));
            }
        }
        return object;
    }

    private void locate(JsonObject entry, Node node) {
        // A name such as 007 is text here, although YAML takes it for a number.
        Stream.of("basename", "contents")
                .forEach(key -> node.find(key).ifPresent(text -> entry.addProperty(key, text.text())));
        node.find("format").ifPresent(format -> entry.addProperty("format", expand(format.text())));
        node.find("location")
                .map(Node::text)
                .or(() -> node.find("path").map(path -> Locations.of(path.text())))
                .ifPresent(location -> entry.addProperty("location", folder.locate(location, node.file())));
        entry.remove("path");
        entry.remove("dirname");
        FileObjects.complete(entry);
    }
}
