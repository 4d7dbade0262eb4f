package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.replay.Scale;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.StringJoiner;

/** What a replay measured beside what was predicted, as text or JSON. */
public record ReplaySummary(Problem problem, Scale scale, Prediction prediction, RunReport report) {
    public String text() {
        Outcome outcome = report.outcome();
        StringJoiner text = new StringJoiner("\n");
        text.add("Replay of " + problem.workflow().name() + " with stand-in tasks, at " + plain(scale.time())
                + " of the recorded times and " + plain(scale.size()) + " of the sizes.");
        text.add((report.succeeded() ? "" : "It did not finish: only ")
                + Words.count(outcome.tasks().ran(), "task") + " ran, placed by " + report.strategy()
                + (report.emulated() ? ", over emulated links." : "."));
        Table table = new Table(1, "", "predicted", "measured");
        table.add(
                "across sites",
                Units.formatBytes(prediction.crossSiteBytes()),
                Units.formatBytes(outcome.traffic().crossSiteBytes()));
        table.add(
                "time",
                Units.formatSeconds(prediction.makespanSeconds()),
                Units.formatSeconds(report.elapsedSeconds()));
        text.add(table.toString());
        RunText.sharedCores(report).ifPresent(text::add);
        if (!report.emulated() && prediction.crossSiteBytes() > 0) {
            text.add(
                    "The prediction assumes the links of the sites file; set emulate: true under network to hold the run to them.");
        }
        return text.toString();
    }

    private static String plain(double factor) {
        return BigDecimal.valueOf(factor).stripTrailingZeros().toPlainString();
    }

    public void writeJson(JsonGenerator json) throws IOException {
        json.writeBooleanField("replay", true);
        json.writeNumberField("timeScale", scale.time());
        json.writeNumberField("sizeScale", scale.size());
        RunJson.write(json, report);
        json.writeObjectFieldStart("predicted");
        json.writeNumberField("crossSiteBytes", prediction.crossSiteBytes());
        json.writeNumberField("makespanSeconds", prediction.makespanSeconds());
        json.writeEndObject();
    }
}
