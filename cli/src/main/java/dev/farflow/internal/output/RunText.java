package dev.farflow.internal.output;

import dev.farflow.internal.coordinator.RunOutline;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.ShellText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run's report, as text. */
public final class RunText {
    private static final int MOST_RESULTS = 3;

    private RunText() {}

    public static String summary(RunOutline outline, RunReport report) {
        Outcome outcome = report.outcome();
        Outcome.Tally tasks = outcome.tasks();
        StringJoiner text = new StringJoiner("\n");
        text.add(outline.workflow()
                + (outcome.status() == Outcome.Status.CANCELLED
                        ? " was interrupted after "
                        : report.succeeded() ? " succeeded in " : " failed after ")
                + Units.formatSeconds(report.elapsedSeconds()) + (report.emulated() ? ", over emulated links" : "")
                + ": "
                + Words.count(tasks.ran(), "task") + " ran" + ifAny(tasks.reused(), "reused")
                + ifAny(tasks.failed(), "failed") + ifAny(tasks.skipped(), "skipped") + ".");
        sharedCores(report).ifPresent(text::add);
        if (outline.sites() > 1) {
            text.add(traffic(report)).add(againstPlan(outline, report));
        }
        for (Traffic.Locality locality : outcome.traffic().localities()) {
            text.add(Words.percent(locality.nodeLocal(), locality.reads()) + " of "
                    + Words.count(locality.reads(), "read") + " of the inputs in site " + locality.site()
                    + "'s file system ran on a node that holds them"
                    + (locality.siteLocal() == locality.reads()
                            ? "."
                            : ", and " + Words.percent(locality.reads() - locality.siteLocal(), locality.reads())
                                    + " at other sites."));
        }
        long repeated = outcome.placements().stream()
                .filter(task -> !task.repeats().isEmpty())
                .count();
        if (repeated > 0) {
            Outcome.Work work = outcome.work();
            text.add(Words.count(repeated, "task") + " ran at several sites in place of sending files, for "
                    + Units.formatSeconds(work.repeatSeconds()) + " ("
                    + Words.percent(work.repeatSeconds(), work.taskSeconds() - work.repeatSeconds()) + ") more CPU.");
        }

        if (report.succeeded()) {
            results(outline).forEach(text::add);
        }
        if (!report.published().isEmpty()) {
            text.add("Published: " + Words.abridged(report.published(), MOST_RESULTS, RunReport.Published::place));
        }
        if (report.succeeded() && tasks.ran() > 0 && outline.lastAction() != null) {
            text.add("What it printed: farflow logs " + ShellText.quoted(outline.lastAction()));
        }
        new RunRemarks(report.remarks()).lines().forEach(text::add);
        return text.toString();
    }

    /** The warning that belongs beside the time of a run whose slots outnumbered the cores. */
    static Optional<String> sharedCores(RunReport report) {
        return Optional.ofNullable(report.sharedCores())
                .filter(shared -> report.outcome().tasks().ran() > 0)
                .map(shared -> Words.count(shared.slots(), "slot") + " shared this machine's "
                        + Words.count(shared.cores(), "core") + ", so times may be longer than with a core for each.");
    }

    private static List<String> results(RunOutline outline) {
        return Stream.of(
                        Map.entry("Results: ", outline.resultsAtHome()),
                        Map.entry("Results, left where they were made: ", outline.resultsLeft()))
                .filter(group -> !group.getValue().isEmpty())
                .map(group -> group.getKey() + Words.abridged(group.getValue(), MOST_RESULTS, path -> path))
                .toList();
    }

    private static String traffic(RunReport report) {
        Traffic traffic = report.outcome().traffic();
        String headline =
                Units.formatBytes(traffic.crossSiteBytes()) + " crossed between sites under " + report.strategy() + "; "
                        + Words.percent((double) traffic.remoteReadBytes(), (double) traffic.accessedBytes())
                        + " of all file access was remote.";
        Table table = new Table(3, "from", "to", "route", "delivered", "on the wire");
        traffic.links()
                .forEach(link -> table.add(
                        link.from(),
                        link.to(),
                        link.routes().isEmpty()
                                ? "relays only"
                                : link.routes().keySet().stream()
                                        .map(Words::route)
                                        .collect(Collectors.joining(", ")),
                        Units.formatBytes(link.bytes()),
                        Units.formatBytes(link.wireBytes())));
        return traffic.links().isEmpty() ? headline : headline + "\n" + table;
    }

    private static String againstPlan(RunOutline outline, RunReport report) {
        Outcome outcome = report.outcome();
        return "Planned " + Units.formatBytes(report.plannedBytes())
                + (outline.guessedTasks() == 0
                                || outcome.tasks().reused() == outcome.tasks().total()
                        ? ""
                        : " (on guesses for " + Words.count(outline.guessedTasks(), "task") + ")")
                + ", measured " + Units.formatBytes(outcome.traffic().crossSiteBytes()) + "; "
                + (outcome.replans() == 0 ? "" : "planned again " + Words.count(outcome.replans(), "time") + ", and ")
                + Words.count(outcome.movedTasks(), "task") + " moved.";
    }

    private static String ifAny(int count, String what) {
        return count == 0 ? "" : ", " + count + " " + what;
    }
}
