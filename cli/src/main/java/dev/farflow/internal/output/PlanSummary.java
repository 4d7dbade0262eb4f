package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.placement.StripMetis;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.search.Quotas;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.simulation.Simulator;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** A plan with its predictions, for people or for programs. */
public final class PlanSummary {
    private static final String AUTO = "auto";

    private final Problem problem;
    private final Platform platform;
    private final Plan plan;
    private final Prediction prediction;
    private final StripMetis.EdgeCut edges;

    public PlanSummary(Problem problem, Plan plan) {
        this.problem = problem;
        this.platform = problem.platform();
        this.plan = plan;
        this.prediction = Simulator.predict(problem, plan);
        this.edges = StripMetis.edgeCut(problem, plan);
    }

    public String text() {
        Workflow workflow = problem.workflow();
        StringJoiner text = new StringJoiner("\n");
        text.add(workflow.name() + ": " + Words.count(workflow.taskCount(), "task") + " on "
                + Words.count(problem.siteCount(), "site") + ", placed by " + plan.strategy() + ".");
        text.add(sites().toString());
        explainUnusedSites(text);
        text.add("Edges: " + edges.total() + " in all, " + edges.remaining()
                + " remaining without the sequential and aggregate ones, which may cross too; " + edges.cut()
                + " of those remaining cut (" + Words.percent(edges.cut(), edges.remaining()) + ").");
        text.add("Predicted: " + Units.formatBytes(prediction.crossSiteBytes()) + " across sites, in "
                + Units.formatSeconds(prediction.makespanSeconds()) + ".");
        if (plan.repeatedTasks().findAny().isPresent()) {
            text.add(repeats());
        }
        if (prediction.crossSiteBytes() > 0) {
            text.add(links().toString());
        }
        new Departures(problem, plan).lines().forEach(text::add);
        guesses(problem).ifPresent(text::add);
        new PendingParts(workflow.pending()).lines().forEach(text::add);
        return text.toString();
    }

    private String repeats() {
        double[] work = Quotas.work(problem);
        double extra = plan.repeatedTasks()
                .mapToDouble(task -> work[task] * Long.bitCount(plan.repeats()[task]))
                .sum();
        return "Repeated at several sites in place of sending files: "
                + Words.count(plan.repeatedTasks().count(), "task") + ", for " + Units.formatSeconds(extra) + " ("
                + Words.percent(extra, Arrays.stream(work).sum()) + ") more CPU.";
    }

    /** A warning, if the prediction rests on defaults. */
    static Optional<String> guesses(Problem problem) {
        int unknown = problem.guessedTasks();
        return unknown == 0
                ? Optional.empty()
                : Optional.of("The prediction guesses at " + Words.count(unknown, "task")
                        + " with no full estimate of time and size.");
    }

    /** The sites that have slots and get no task. */
    private long unusedSites() {
        return SiteSets.filter(
                SiteSets.all(problem.siteCount()) & ~PlannedSites.used(plan),
                site -> platform.site(site).slots() > 0);
    }

    private void explainUnusedSites(StringJoiner text) {
        long unused = unusedSites();
        long usable = IntStream.range(0, plan.sites().length)
                .mapToLong(problem::allowedSites)
                .reduce(0, (some, more) -> some | more);
        if ((unused & usable) != 0) {
            String pronoun = Long.bitCount(unused & usable) == 1 ? "it" : "them";
            text.add("Left unused: " + PlannedSites.listed(problem, unused & usable)
                    + (plan.strategy().equals(AUTO) ? ", since using " + pronoun + " did not pay." : "."));
        }
        if ((unused & ~usable) != 0) {
            text.add("Left unused: " + PlannedSites.listed(problem, unused & ~usable)
                    + ", where no task may run, by its pin, its needs or what is confined.");
        }
    }

    private Table sites() {
        int[] tasks = new int[problem.siteCount()];
        double[] seconds = new double[problem.siteCount()];
        for (int task = 0; task < plan.sites().length; task++) {
            for (long left = plan.sitesOf(task); left != 0; left = SiteSets.rest(left)) {
                tasks[SiteSets.first(left)]++;
                seconds[SiteSets.first(left)] += problem.seconds(task)
                        * problem.workflow().task(task).demand().cores();
            }
        }
        double total = Arrays.stream(seconds).sum();
        Table table = new Table(1, "site", "slots", "tasks", "work");
        platform.sites()
                .forEach(site -> table.add(
                        site.name(), site.slots(), tasks[site.index()], Words.percent(seconds[site.index()], total)));
        return table;
    }

    private Table links() {
        Table table = new Table(2, "from", "to", "predicted");
        for (Site from : platform.sites()) {
            for (Site to : platform.sites()) {
                long bytes = prediction.bytesBetweenSites()[from.index()][to.index()];
                if (bytes > 0) {
                    table.add(from.name(), to.name(), Units.formatBytes(bytes));
                }
            }
        }
        return table;
    }

    public void writeJson(JsonGenerator json) throws IOException {
        List<Node> nodes = platform.nodes();
        json.writeStringField("strategy", plan.strategy());
        PlacementJson.write(
                json,
                IntStream.range(0, plan.sites().length)
                        .mapToObj(task -> new Outcome.Placement(
                                problem.workflow().task(task).id(),
                                platform.site(plan.sites()[task]).name(),
                                nodes.get(plan.nodes()[task]).name(),
                                platform.siteNames(plan.repeats()[task])))
                        .toList());
        json.writeNumberField("crossSiteBytes", prediction.crossSiteBytes());
        json.writeNumberField("makespanSeconds", prediction.makespanSeconds());
        json.writeArrayFieldStart("unusedSites");
        for (String site : problem.platform().siteNames(unusedSites())) {
            json.writeString(site);
        }
        json.writeEndArray();
        new Departures(problem, plan).writeJson(json);
        new PendingParts(problem.workflow().pending()).writeJson(json);
        json.writeObjectFieldStart("edges");
        json.writeNumberField("total", edges.total());
        json.writeNumberField("remaining", edges.remaining());
        json.writeNumberField("cut", edges.cut());
        json.writeEndObject();
    }
}
