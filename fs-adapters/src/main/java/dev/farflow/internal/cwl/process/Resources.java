package dev.farflow.internal.cwl.process;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** The fields of a {@code ResourceRequirement}, such as {@code coresMin}, each a number or an expression. */
public record Resources(Map<String, JsonPrimitive> fields) {
    public static final Resources DEFAULT = new Resources(Map.of());

    /** The amounts for {@code runtime}. */
    JsonObject runtime(Evaluator evaluator) {
        JsonObject runtime = new JsonObject();
        runtime.addProperty("cores", amount("cores", evaluator).orElse(1));
        runtime.addProperty("ram", amount("ram", evaluator).orElse(256));
        runtime.addProperty("outdirSize", amount("outdir", evaluator).orElse(1024));
        runtime.addProperty("tmpdirSize", amount("tmpdir", evaluator).orElse(1024));
        return runtime;
    }

    /** The least that is asked of a resource such as {@code ram}, rounded up. */
    public OptionalLong amount(String resource, Evaluator evaluator) {
        OptionalDouble least = number(resource + "Min", evaluator);
        OptionalDouble most = number(resource + "Max", evaluator);
        if (least.isPresent() && most.isPresent() && most.getAsDouble() < least.getAsDouble()) {
            throw new CwlException(resource + "Max is less than " + resource + "Min");
        }
        return (least.isPresent() ? least : most)
                .stream()
                        .mapToLong(amount -> Math.max(1, (long) Math.ceil(amount)))
                        .findFirst();
    }

    private OptionalDouble number(String field, Evaluator evaluator) {
        JsonPrimitive written = fields.get(field);
        JsonElement value = written == null ? JsonNull.INSTANCE : evaluator.evaluateField(written, JsonNull.INSTANCE);
        if (value.isJsonNull()) {
            return OptionalDouble.empty();
        } else if (!Json.isNumber(value) || value.getAsDouble() < 0) {
            throw new CwlException(field + " must be a number that is not negative, not " + Json.describe(value));
        }
        return OptionalDouble.of(value.getAsDouble());
    }
}
