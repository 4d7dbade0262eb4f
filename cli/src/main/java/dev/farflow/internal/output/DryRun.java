package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.coordinator.RerunAnalysis;
import dev.farflow.internal.workflow.Pending;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;

/** What a run would run and why, as text or JSON. */
public record DryRun(int total, List<RerunAnalysis.Rerun> reruns, List<Pending> pending) {
    public DryRun(RerunAnalysis.Preview preview) {
        this(
                preview.workflow().taskCount(),
                preview.reruns(),
                preview.workflow().pending());
    }

    public String text() {
        StringJoiner text = new StringJoiner("\n");
        reruns.forEach(rerun -> text.add(rerun.task() + ": " + rerun.reason()));
        new PendingParts(pending).lines().forEach(text::add);
        long certain = reruns.stream().filter(RerunAnalysis.Rerun::certain).count();
        return text.add("Of " + Words.count(total, "task") + (pending.isEmpty() ? "" : " known so far") + ", " + certain
                        + " would run, " + (reruns.size() - certain) + " might, and " + (total - reruns.size())
                        + " would be reused.")
                .toString();
    }

    public void writeJson(JsonGenerator json) throws IOException {
        json.writeBooleanField("dryRun", true);
        json.writeNumberField("reused", total - reruns.size());
        json.writeArrayFieldStart("reruns");
        for (RerunAnalysis.Rerun rerun : reruns) {
            json.writeStartObject();
            json.writeStringField("task", rerun.task());
            json.writeBooleanField("certain", rerun.certain());
            json.writeStringField("reason", rerun.reason());
            json.writeEndObject();
        }
        json.writeEndArray();
        new PendingParts(pending).writeJson(json);
    }
}
