package dev.farflow.internal.provider;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Kubernetes object, or a part of one. What is absent reads as empty, since the API leaves out most empty fields. */
record KubeObject(JsonElement json) {
    KubeObject at(String... path) {
        JsonElement part = json;
        for (String key : path) {
            part = part.isJsonObject() && part.getAsJsonObject().has(key)
                    ? part.getAsJsonObject().get(key)
                    : JsonNull.INSTANCE;
        }
        return new KubeObject(part);
    }

    boolean exists() {
        return !json.isJsonNull();
    }

    String text(String... path) {
        JsonElement part = at(path).json;
        return part.isJsonPrimitive() ? part.getAsString() : "";
    }

    List<KubeObject> list(String... path) {
        JsonElement part = at(path).json;
        return part.isJsonArray()
                ? part.getAsJsonArray().asList().stream().map(KubeObject::new).toList()
                : List.of();
    }

    String name() {
        return text("metadata", "name");
    }

    boolean isBeingDeleted() {
        return at("metadata", "deletionTimestamp").exists();
    }

    /** The condition of this type, if it has this status. */
    Optional<KubeObject> condition(String type, String status) {
        return list("status", "conditions").stream()
                .filter(condition -> condition.text("type").equals(type)
                        && condition.text("status").equals(status))
                .findFirst();
    }

    /** Its reason and message, as in "Evicted: the node was low on memory". */
    String explanation() {
        return Stream.of(text("reason"), text("message").strip().replace('\n', ' '))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(": "));
    }
}
