package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.history.lineage.Lineage;
import dev.farflow.internal.journal.Execution;
import dev.farflow.internal.journal.RecordedFile;
import java.io.IOException;
import java.io.Writer;
import java.util.Map;

/** A lineage as W3C PROV-JSON. Files are entities, executions are activities, and sites are agents. */
public final class ProvDocument {
    private static final Escaper NAME = new PercentEscaper("-_/", false);

    private final Lineage lineage;
    private final JsonGenerator json;
    private int relations;

    private ProvDocument(Lineage lineage, JsonGenerator json) {
        this.lineage = lineage;
        this.json = json;
    }

    public static void write(Lineage lineage, Writer out) throws IOException {
        try (JsonGenerator json = new JsonFactory()
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                .createGenerator(out)) {
            ProvDocument document = new ProvDocument(lineage, json);
            json.writeStartObject();
            document.writeObject("prefix", "farflow", "urn:farflow:");
            document.writeEntities();
            document.writeActivities();
            document.writeAgents();
            document.writeRelations();
            json.writeEndObject();
        }
        out.write("\n");
    }

    private void writeEntities() throws IOException {
        json.writeObjectFieldStart("entity");
        for (RecordedFile file : lineage.files()) {
            json.writeObjectFieldStart(id(file));
            json.writeStringField("prov:label", file.path());
            if (Version.isStream(file.digest())) {
                json.writeBooleanField("farflow:stream", true);
            } else {
                json.writeStringField("farflow:sha256", file.digest());
                writeObject("farflow:bytes", "$", Long.toString(file.bytes()), "type", "xsd:long");
            }
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writeActivities() throws IOException {
        json.writeObjectFieldStart("activity");
        for (Execution execution : lineage.executions()) {
            json.writeObjectFieldStart(id(execution));
            json.writeStringField("prov:label", execution.task());
            json.writeStringField("prov:startTime", execution.started().toString());
            json.writeStringField("prov:endTime", execution.ended().toString());
            json.writeStringField("farflow:command", execution.script());
            json.writeStringField("farflow:variables", execution.variables());
            json.writeStringField("farflow:node", execution.node());
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writeAgents() throws IOException {
        json.writeObjectFieldStart("agent");
        for (String site :
                lineage.executions().stream().map(Execution::site).distinct().toList()) {
            writeObject(siteId(site), "prov:label", site);
        }
        json.writeEndObject();
    }

    private void writeRelations() throws IOException {
        json.writeObjectFieldStart("used");
        for (Execution execution : lineage.executions()) {
            for (RecordedFile read : execution.reads()) {
                relate(execution, "prov:entity", id(read));
            }
        }
        json.writeEndObject();
        json.writeObjectFieldStart("wasGeneratedBy");
        Map<RecordedFile, Execution> makers = lineage.makers();
        for (RecordedFile file : lineage.files()) {
            Execution maker = makers.get(file);
            if (maker != null) {
                relate(maker, "prov:entity", id(file));
            }
        }
        json.writeEndObject();
        json.writeObjectFieldStart("wasAssociatedWith");
        for (Execution execution : lineage.executions()) {
            relate(execution, "prov:agent", siteId(execution.site()));
        }
        json.writeEndObject();
    }

    private void relate(Execution execution, String role, String other) throws IOException {
        relations++;
        writeObject("_:r" + relations, "prov:activity", id(execution), role, other);
    }

    private void writeObject(String name, String... keysAndValues) throws IOException {
        json.writeObjectFieldStart(name);
        for (int i = 0; i < keysAndValues.length; i += 2) {
            json.writeStringField(keysAndValues[i], keysAndValues[i + 1]);
        }
        json.writeEndObject();
    }

    private static String id(RecordedFile file) {
        return "farflow:file/" + file.digest() + "/" + NAME.escape(file.path());
    }

    /** With the time, so that documents from different journals can be merged. */
    private static String id(Execution execution) {
        return "farflow:execution/" + execution.id() + "-" + execution.ended().toEpochMilli();
    }

    private static String siteId(String site) {
        return "farflow:site/" + NAME.escape(site);
    }
}
