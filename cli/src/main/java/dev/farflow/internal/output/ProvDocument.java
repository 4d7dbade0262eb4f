package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import dev.farflow.internal.lineage.Lineage;
import dev.farflow.internal.lineage.RecordedFile;
import dev.farflow.internal.lineage.Step;
import java.io.IOException;
import java.io.Writer;
import java.util.Map;

/** A lineage as W3C PROV-JSON. Files are entities, steps are activities, and sites are agents. */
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
            json.writeStringField("farflow:sha256", file.digest());
            writeObject("farflow:bytes", "$", Long.toString(file.bytes()), "type", "xsd:long");
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writeActivities() throws IOException {
        json.writeObjectFieldStart("activity");
        for (Step step : lineage.steps()) {
            json.writeObjectFieldStart(id(step));
            json.writeStringField("prov:label", step.task());
            json.writeStringField("prov:startTime", step.started().toString());
            json.writeStringField("prov:endTime", step.ended().toString());
            json.writeStringField("farflow:command", step.script());
            json.writeStringField("farflow:variables", step.variables());
            json.writeStringField("farflow:node", step.node());
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writeAgents() throws IOException {
        json.writeObjectFieldStart("agent");
        for (String site : lineage.steps().stream().map(Step::site).distinct().toList()) {
            writeObject(siteId(site), "prov:label", site);
        }
        json.writeEndObject();
    }

    private void writeRelations() throws IOException {
        json.writeObjectFieldStart("used");
        for (Step step : lineage.steps()) {
            for (RecordedFile read : step.reads()) {
                relate(step, "prov:entity", id(read));
            }
        }
        json.writeEndObject();
        json.writeObjectFieldStart("wasGeneratedBy");
        Map<RecordedFile, Step> makers = lineage.makers();
        for (RecordedFile file : lineage.files()) {
            Step maker = makers.get(file);
            if (maker != null) {
                relate(maker, "prov:entity", id(file));
            }
        }
        json.writeEndObject();
        json.writeObjectFieldStart("wasAssociatedWith");
        for (Step step : lineage.steps()) {
            relate(step, "prov:agent", siteId(step.site()));
        }
        json.writeEndObject();
    }

    private void relate(Step step, String role, String other) throws IOException {
        relations++;
        writeObject("_:r" + relations, "prov:activity", id(step), role, other);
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
    private static String id(Step step) {
        return "farflow:execution/" + step.id() + "-" + step.ended().toEpochMilli();
    }

    private static String siteId(String site) {
        return "farflow:site/" + NAME.escape(site);
    }
}
