package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The JSON of a command that did not succeed. */
public final class ErrorJson {
    private ErrorJson() {}

    public static void write(JsonGenerator json, String status, String kind, String message) throws IOException {
        json.writeStringField("status", status);
        writeError(json, kind, message, null);
    }

    static void writeError(JsonGenerator json, String kind, String message, @Nullable String task) throws IOException {
        json.writeObjectFieldStart("error");
        json.writeStringField("kind", kind);
        json.writeStringField("message", message);
        json.writeStringField("task", task);
        json.writeEndObject();
    }
}
