package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.simulation.Simulator;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;

/** The predictions for several plans of one workflow, as text or JSON. */
public final class Comparison {
    private final Problem problem;
    private final List<Row> rows;

    private record Row(String strategy, Prediction prediction, int sitesUsed) {}

    public Comparison(Problem problem, List<Plan> plans) {
        this.problem = problem;
        this.rows = plans.stream()
                .map(plan -> new Row(
                        plan.strategy(), Simulator.predict(problem, plan), Long.bitCount(PlannedSites.used(plan))))
                .toList();
    }

    public String text() {
        Workflow workflow = problem.workflow();
        double fastest = rows.stream()
                .mapToDouble(row -> row.prediction().makespanSeconds())
                .min()
                .orElseThrow();
        Table table = new Table(1, "strategy", "sites used", "across sites", "time", "over the fastest");
        for (Row row : rows) {
            double seconds = row.prediction().makespanSeconds();
            table.add(
                    row.strategy(),
                    row.sitesUsed(),
                    Units.formatBytes(row.prediction().crossSiteBytes()),
                    Units.formatSeconds(seconds),
                    fastest == 0 ? "" : Words.percent(seconds - fastest, fastest));
        }
        StringJoiner text = new StringJoiner("\n");
        text.add(workflow.name() + ": " + Words.count(workflow.taskCount(), "task") + " on "
                + Words.count(problem.siteCount(), "site") + ". Predicted:");
        text.add(table.toString());
        PlanSummary.guesses(problem).ifPresent(text::add);
        new PendingParts(workflow.pending()).lines().forEach(text::add);
        return text.toString();
    }

    public void writeJson(JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("plans");
        for (Row row : rows) {
            json.writeStartObject();
            json.writeStringField("strategy", row.strategy());
            json.writeNumberField("crossSiteBytes", row.prediction().crossSiteBytes());
            json.writeNumberField("makespanSeconds", row.prediction().makespanSeconds());
            json.writeNumberField("sitesUsed", row.sitesUsed());
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
