package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.workflow.Pending;
import java.io.IOException;
import java.util.List;

/** What a workflow has yet to expand, as text or JSON. */
record PendingParts(List<Pending> parts) {
    List<String> lines() {
        return parts.stream()
                .map(part -> "To be expanded during the run: " + part.name() + ", which needs " + part.awaits() + ".")
                .toList();
    }

    void writeJson(JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("pending");
        for (Pending part : parts) {
            json.writeStartObject();
            json.writeStringField("name", part.name());
            json.writeStringField("awaits", part.awaits());
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
