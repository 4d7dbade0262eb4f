package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.simulation.Simulator;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntToLongFunction;

/** Why a task is where it is: what binds it, where its files lie, and what moving it alone would change. */
public final class Explanation {
    private static final int MOST_FILES = 8;

    private final Problem problem;
    private final Workflow workflow;
    private final Plan plan;
    private final int task;
    private final List<Move> moves;

    /** The predicted change in the whole plan's figures. */
    private record Move(Site to, long bytes, double seconds) {}

    public Explanation(Problem problem, Plan plan, int task) {
        this.problem = problem;
        this.workflow = problem.workflow();
        this.plan = plan;
        this.task = task;
        Prediction staying = predictAt(site());
        moves = problem.platform().sites().stream()
                .filter(other ->
                        other.index() != site().index() && SiteSets.contains(problem.allowedSites(task), other.index()))
                .map(other -> {
                    Prediction moved = predictAt(other);
                    return new Move(
                            other,
                            moved.crossSiteBytes() - staying.crossSiteBytes(),
                            moved.makespanSeconds() - staying.makespanSeconds());
                })
                .toList();
    }

    private Site site() {
        return problem.platform().site(plan.sites()[task]);
    }

    private Prediction predictAt(Site there) {
        int[] sites = plan.sites().clone();
        int[] nodes = plan.nodes().clone();
        if (sites[task] != there.index()) {
            sites[task] = there.index();
            nodes[task] = there.nodes().get(0).index();
        }
        long[] repeats = plan.repeats().clone();
        repeats[task] &= ~SiteSets.only(there.index());
        return Simulator.predict(problem, new Plan(plan.strategy(), Plan.Following.FIXED, sites, nodes, repeats));
    }

    public String text() {
        StringJoiner text = new StringJoiner("\n");
        text.add(workflow.task(task).id() + " runs at site " + site().name() + ", on node "
                + problem.platform().nodes().get(plan.nodes()[task]).name() + ", for a predicted "
                + Units.formatSeconds(problem.seconds(task) / site().speed()) + ".");
        text.add(reason());
        if (workflow.reads(task).length > 0) {
            text.add("It reads:").add(files(workflow.reads(task), "from", this::origins));
        }
        if (workflow.writes(task).length > 0) {
            text.add("It writes:").add(files(workflow.writes(task), "needed at", this::destinations));
        }
        if (!moves.isEmpty()) {
            Table table = new Table(1, "to", "across sites", "time");
            moves.forEach(move -> table.add(
                    move.to().name(),
                    signed(Long.signum(move.bytes()), Units.formatBytes(Math.abs(move.bytes()))),
                    signed(Long.signum(millis(move)), Units.formatSeconds(Math.abs(move.seconds())))));
            text.add("If it alone moved, the predicted change would be:").add(table.toString());
        }
        return text.toString();
    }

    private String reason() {
        long allowed = problem.allowedSites(task);
        if (workflow.task(task).policy().sites().size() == 1) {
            return "It is pinned there.";
        }
        if (plan.isRepeated(task)) {
            return "It is repeatable, and runs at each of " + PlannedSites.listed(problem, plan.sitesOf(task))
                    + ", so that its outputs need not be sent.";
        }
        if (moves.isEmpty()) {
            return "No other site may take it and has a node that it fits.";
        }
        return (allowed == SiteSets.all(problem.siteCount())
                        ? ""
                        : "It may run only at " + PlannedSites.listed(problem, allowed) + ". ")
                + "It was placed by " + plan.strategy()
                + (plan.following() == Plan.Following.ON_DEMAND ? ", which decides again during the run" : "")
                + ". " + verdict();
    }

    private String verdict() {
        if (moves.stream().anyMatch(move -> move.bytes() < 0 && millis(move) <= 0)) {
            return "Another site would move fewer bytes in no more time.";
        }
        if (moves.stream().anyMatch(move -> move.bytes() < 0)) {
            return "Another site would move fewer bytes, but the workflow would take longer.";
        }
        return moves.stream().allMatch(move -> move.bytes() > 0)
                ? "Every other site would move more bytes."
                : "No other site would move fewer bytes.";
    }

    private static long millis(Move move) {
        return Math.round(1000 * move.seconds());
    }

    private static String signed(int sign, String amount) {
        return sign == 0 ? "none" : (sign < 0 ? "-" : "+") + amount;
    }

    /** The largest files one by one, and the rest as a count. */
    private String files(int[] files, String heading, IntToLongFunction sites) {
        Table table = new Table(2, "file", heading, "size");
        Arrays.stream(files)
                .boxed()
                .sorted(Comparator.comparingLong(file -> -problem.bytes(file)))
                .limit(MOST_FILES)
                .forEach(file -> table.add(
                        workflow.path(file),
                        describe(sites.applyAsLong(file)),
                        Units.formatBytes(problem.bytes(file))));
        return table
                + (files.length > MOST_FILES
                        ? "\n  and " + Words.count(files.length - MOST_FILES, "more file") + ", none larger"
                        : "");
    }

    private String describe(long sites) {
        if (sites == 0) {
            return "no site";
        }
        return problem.siteCount() > 1 && sites == SiteSets.all(problem.siteCount())
                ? "every site"
                : PlannedSites.listed(problem, sites);
    }

    private long origins(int file) {
        int producer = workflow.producer(file);
        return producer == Workflow.NO_TASK ? problem.holders(file) : plan.sitesOf(producer);
    }

    private long destinations(int file) {
        long sites = problem.destinations(file);
        for (int reader : workflow.readers(file)) {
            sites |= plan.sitesOf(reader);
        }
        return sites;
    }

    public void writeJson(JsonGenerator json) throws IOException {
        json.writeObjectFieldStart("explanation");
        json.writeStringField("task", workflow.task(task).id());
        json.writeStringField("site", site().name());
        json.writeStringField("reason", reason());
        writeFiles(json, "inputs", workflow.reads(task), this::origins);
        writeFiles(json, "outputs", workflow.writes(task), this::destinations);
        json.writeArrayFieldStart("moves");
        for (Move move : moves) {
            json.writeStartObject();
            json.writeStringField("site", move.to().name());
            json.writeNumberField("extraBytes", move.bytes());
            json.writeNumberField("extraSeconds", move.seconds());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private void writeFiles(JsonGenerator json, String field, int[] files, IntToLongFunction sites) throws IOException {
        json.writeArrayFieldStart(field);
        for (int file : files) {
            json.writeStartObject();
            json.writeStringField("path", workflow.path(file));
            json.writeNumberField("bytes", problem.bytes(file));
            json.writeArrayFieldStart("sites");
            for (String name : problem.platform().siteNames(sites.applyAsLong(file))) {
                json.writeString(name);
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
