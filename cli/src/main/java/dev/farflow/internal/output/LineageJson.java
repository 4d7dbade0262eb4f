package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.history.lineage.Lineage;
import dev.farflow.internal.journal.Execution;
import dev.farflow.internal.journal.RecordedFile;
import java.io.IOException;
import java.util.List;

/** A lineage, for programs. */
public record LineageJson(Lineage lineage) {
    public void write(JsonGenerator json) throws IOException {
        json.writeFieldName("file");
        write(json, lineage.file());
        json.writeStringField("direction", lineage.forward() ? "forward" : "backward");
        json.writeArrayFieldStart("tasks");
        for (Execution execution : lineage.executions()) {
            json.writeStartObject();
            json.writeStringField("task", execution.task());
            json.writeNumberField("run", execution.run());
            json.writeBooleanField("current", execution.current());
            json.writeStringField("command", execution.script());
            json.writeStringField("variables", execution.variables());
            json.writeStringField("site", execution.site());
            json.writeStringField("node", execution.node());
            json.writeFieldName("repeats");
            json.writeArray(
                    execution.repeats().toArray(String[]::new),
                    0,
                    execution.repeats().size());
            json.writeStringField("ended", execution.ended().toString());
            json.writeNumberField("seconds", execution.seconds());
            if (execution.reason() != null) {
                json.writeStringField("why", execution.reason());
            }
            UsageOutput.writeJson(json, execution.usage());
            write(json, "inputs", execution.reads());
            write(json, "outputs", execution.writes());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void write(JsonGenerator json, String field, List<RecordedFile> files) throws IOException {
        json.writeArrayFieldStart(field);
        for (RecordedFile file : files) {
            write(json, file);
        }
        json.writeEndArray();
    }

    private static void write(JsonGenerator json, RecordedFile file) throws IOException {
        json.writeStartObject();
        json.writeStringField("path", file.path());
        json.writeStringField("digest", file.digest());
        json.writeNumberField("bytes", file.bytes());
        if (Version.isStream(file.digest())) {
            json.writeBooleanField("stream", true);
        }
        json.writeEndObject();
    }
}
