package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.lineage.Lineage;
import dev.farflow.internal.lineage.RecordedFile;
import dev.farflow.internal.lineage.Step;
import java.io.IOException;
import java.util.List;

/** A lineage, for programs. */
public record LineageJson(Lineage lineage) {
    public void write(JsonGenerator json) throws IOException {
        json.writeFieldName("file");
        write(json, lineage.file());
        json.writeStringField("direction", lineage.forward() ? "forward" : "backward");
        json.writeArrayFieldStart("tasks");
        for (Step step : lineage.steps()) {
            json.writeStartObject();
            json.writeStringField("task", step.task());
            json.writeNumberField("run", step.run());
            json.writeBooleanField("current", step.current());
            json.writeStringField("command", step.script());
            json.writeStringField("variables", step.variables());
            json.writeStringField("site", step.site());
            json.writeStringField("node", step.node());
            json.writeFieldName("repeats");
            json.writeArray(
                    step.repeats().toArray(String[]::new), 0, step.repeats().size());
            json.writeStringField("ended", step.ended().toString());
            json.writeNumberField("seconds", step.seconds());
            write(json, "inputs", step.reads());
            write(json, "outputs", step.writes());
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
        json.writeEndObject();
    }
}
