package dev.farflow.internal.cwl.expression;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import java.util.List;
import java.util.Optional;

/** Evaluates the strings of a process, given its {@code inputs} and {@code runtime}. Results are the caller's to change. */
public record Evaluator(Dialect dialect, JsonObject inputs, JsonObject runtime) {

    public JsonElement evaluate(String text) {
        return evaluate(text, JsonNull.INSTANCE);
    }

    /** A string that is one expression, apart from white space around it, gives that expression's value of any type. */
    public JsonElement evaluate(String text, JsonElement self) {
        return Template.hasExpression(text) ? interpolate(text.strip(), self) : new JsonPrimitive(text);
    }

    /** For a field that may hold an expression in place of a number or a flag. */
    public JsonElement evaluateField(JsonElement field, JsonElement self) {
        return Json.isString(field) ? evaluate(field.getAsString(), self) : field;
    }

    /** For the content of a file, in which white space counts. */
    public JsonElement evaluateExactly(String text) {
        return Template.hasExpression(text) ? interpolate(text, JsonNull.INSTANCE) : new JsonPrimitive(text);
    }

    /** For the field of this name, whose value must be a string. */
    public String text(String field, String text, JsonElement self) {
        JsonElement value = evaluate(text, self);
        if (!Json.isString(value)) {
            throw new CwlException(field + " must be a string, not " + Json.describe(value));
        }
        return value.getAsString();
    }

    private JsonElement interpolate(String text, JsonElement self) {
        List<Template.Part> parts = Template.parse(text, dialect);
        if (parts.size() == 1 && parts.get(0).isCode()) {
            return run(parts.get(0).text(), self);
        }
        StringBuilder joined = new StringBuilder();
        parts.forEach(part -> joined.append(part.isCode() ? Json.interpolated(run(part.text(), self)) : part.text()));
        return new JsonPrimitive(joined.toString());
    }

    private JsonElement run(String code, JsonElement self) {
        JsonObject context = new JsonObject();
        context.add("inputs", inputs);
        context.add("self", self);
        context.add("runtime", runtime);
        Optional<ParameterReference> reference = ParameterReference.parse(code);
        if (reference.isPresent()) {
            try {
                return reference.get().resolve(context).deepCopy();
            } catch (CwlException e) {
                // JavaScript allows more: a string has a length, and an absent field is undefined.
                if (!dialect.javascript()) {
                    throw new CwlException(Template.quote(code) + " failed: " + e.getMessage());
                }
            }
        } else if (!dialect.javascript()) {
            throw Template.needsJavaScript(code);
        }
        // An expression that runs for each item of a long array should not cost a copy of all the inputs.
        JsonObject used = new JsonObject();
        dialect.inputsUsedBy(code, inputs.keySet()).forEach(name -> used.add(name, inputs.get(name)));
        context.add("inputs", used);
        return JavaScript.evaluate(code, dialect.library(), context, Budget.Limits.DEFAULT);
    }
}
