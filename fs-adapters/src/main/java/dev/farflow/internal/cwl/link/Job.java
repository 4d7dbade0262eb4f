package dev.farflow.internal.cwl.link;

import com.google.common.collect.Maps;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializationContext;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonSerializationContext;
import com.google.gson.JsonSerializer;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one task does with its step's tool.
 *
 * @param condition the step's {@code when}, unless that is already known to hold
 */
public record Job(Map<String, Link> inputs, @Nullable Link condition, Map<String, Link.Port> outputs) {
    /** The task's variable that holds the job, as JSON. */
    public static final String VARIABLE = "CWL_JOB";

    /** All ports lie below this folder of the workflow. */
    public static final String FOLDER = "cwl-steps/";

    /** In a task's folder, the names that begin like this are Farflow's. */
    public static final String PREFIX = "cwl-steps.";

    private static final Gson GSON = new GsonBuilder()
            .disableHtmlEscaping()
            .serializeNulls()
            .registerTypeAdapter(Link.class, new LinkAdapter())
            .create();

    /** Writes a link as an object with one field, which is named for its class. */
    private static final class LinkAdapter implements JsonSerializer<Link>, JsonDeserializer<Link> {
        private static final Map<String, Class<?>> CLASSES =
                Maps.uniqueIndex(List.of(Link.class.getPermittedSubclasses()), Class::getSimpleName);

        @Override
        public JsonElement serialize(Link link, java.lang.reflect.Type type, JsonSerializationContext context) {
            JsonObject tagged = new JsonObject();
            tagged.add(link.getClass().getSimpleName(), context.serialize(link, link.getClass()));
            return tagged;
        }

        @Override
        public Link deserialize(JsonElement json, java.lang.reflect.Type type, JsonDeserializationContext context) {
            Map.Entry<String, JsonElement> tagged =
                    json.getAsJsonObject().entrySet().iterator().next();
            return context.deserialize(tagged.getValue(), CLASSES.get(tagged.getKey()));
        }
    }

    public static Job fromJson(String json) {
        return GSON.fromJson(json, Job.class);
    }

    public String toJson() {
        return GSON.toJson(this);
    }

    /** The outputs of other tasks that it needs. */
    public List<Link.Port> portsRead() {
        return Stream.concat(inputs.values().stream(), Stream.ofNullable(condition))
                .flatMap(Link::withOperands)
                .filter(Link.Port.class::isInstance)
                .map(Link.Port.class::cast)
                .toList();
    }

    /** Whether a step runs, given the value of its {@code when}. */
    public static boolean holds(JsonElement condition) {
        if (!Json.isBoolean(condition)) {
            throw new CwlException("when must give true or false, not " + Json.describe(condition));
        }
        return condition.getAsBoolean();
    }
}
