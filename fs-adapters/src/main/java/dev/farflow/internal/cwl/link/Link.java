package dev.farflow.internal.cwl.link;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.expression.Dialect;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A value that may depend on what tasks make. */
public sealed interface Link {

    /** What evaluating a link needs from the place where that is done. */
    interface Context {
        JsonElement valueOf(Port port);

        /** Where the content of a File or Directory can be read. */
        Path pathOf(String location);
    }

    /** The result is the caller's to change. */
    JsonElement evaluate(Context context);

    List<Link> operands();

    /** This link and all within it. */
    default Stream<Link> withOperands() {
        return Stream.concat(Stream.of(this), operands().stream().flatMap(Link::withOperands));
    }

    /** A value that is known. */
    record Constant(JsonElement value) implements Link {
        public static final Constant NULL = new Constant(JsonNull.INSTANCE);

        @Override
        public JsonElement evaluate(Context context) {
            return value.deepCopy();
        }

        @Override
        public List<Link> operands() {
            return List.of();
        }
    }

    /**
     * One output of one task. Its value is a file of the workflow, and its files, if it may have any, are a directory
     * beside that. So each output travels alone, and a value can travel without its files.
     */
    record Port(String path, boolean hasFiles) implements Link {
        public String valuePath() {
            return path + ".json";
        }

        public String filesPath() {
            return path + "/";
        }

        public List<String> paths() {
            return hasFiles ? List.of(valuePath(), filesPath()) : List.of(valuePath());
        }

        @Override
        public JsonElement evaluate(Context context) {
            return context.valueOf(this);
        }

        @Override
        public List<Link> operands() {
            return List.of();
        }
    }

    /** An array, such as the outputs of a scattered step. */
    record Items(List<Link> operands) implements Link {
        @Override
        public JsonElement evaluate(Context context) {
            return Json.array(Lists.transform(operands, item -> item.evaluate(context)));
        }
    }

    /** {@code merge_flattened}: an operand that is an array gives its items, and any other gives itself. */
    record Flattened(List<Link> operands) implements Link {
        @Override
        public JsonElement evaluate(Context context) {
            JsonArray all = new JsonArray();
            for (Link operand : operands) {
                JsonElement value = operand.evaluate(context);
                (value.isJsonArray() ? Json.items(value) : List.of(value)).forEach(all::add);
            }
            return all;
        }
    }

    /** {@code pickValue}, for the parameter of this name. */
    record Picked(Link source, Method method, String name) implements Link {
        public enum Method {
            FIRST_NON_NULL,
            THE_ONLY_NON_NULL,
            ALL_NON_NULL
        }

        @Override
        public JsonElement evaluate(Context context) {
            List<JsonElement> present = Json.items(source.evaluate(context)).stream()
                    .filter(item -> !item.isJsonNull())
                    .toList();
            if (method == Method.ALL_NON_NULL) {
                return Json.array(present);
            } else if (present.isEmpty() || (method == Method.THE_ONLY_NON_NULL && present.size() > 1)) {
                throw new CwlException(name + " picks " + Ascii.toLowerCase(method.name()) + ", but " + present.size()
                        + " of its sources are not null");
            }
            return present.get(0);
        }

        @Override
        public List<Link> operands() {
            return List.of(source);
        }
    }

    /** A source with a {@code default}. */
    record Defaulted(Link source, Constant fallback) implements Link {
        @Override
        public JsonElement evaluate(Context context) {
            JsonElement value = source.evaluate(context);
            return value.isJsonNull() ? fallback.evaluate(context) : value;
        }

        @Override
        public List<Link> operands() {
            return List.of(source, fallback);
        }
    }

    /** A source with the contents and listings that a parameter asks for. */
    record Loaded(Link source, Parameter parameter) implements Link {
        @Override
        public JsonElement evaluate(Context context) {
            JsonElement value = source.evaluate(context);
            parameter.load(value, context::pathOf);
            return value;
        }

        @Override
        public List<Link> operands() {
            return List.of(source);
        }
    }

    /** {@code valueFrom} or {@code when}, with those of the step's inputs that it looks at. */
    record Computed(String expression, Dialect dialect, Link self, Map<String, Link> inputs) implements Link {
        @Override
        public JsonElement evaluate(Context context) {
            JsonElement value = new Evaluator(dialect, evaluateAll(inputs, context), new JsonObject())
                    .evaluate(expression, self.evaluate(context));
            FileObjects.complete(value);
            return value;
        }

        @Override
        public List<Link> operands() {
            return Stream.concat(Stream.of(self), inputs.values().stream()).toList();
        }
    }

    static JsonObject evaluateAll(Map<String, Link> links, Context context) {
        JsonObject values = new JsonObject();
        links.forEach((name, link) -> values.add(name, link.evaluate(context)));
        return values;
    }
}
