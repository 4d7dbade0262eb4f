package dev.farflow.internal.output;

import dev.farflow.internal.decision.Failure;
import dev.farflow.internal.decision.Outcome;
import dev.farflow.internal.decision.Traffic;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.run.RunReport;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A run's report, for people. */
public final class RunText {
    private static final int MOST_FAILURES = 5;
    private static final int LOG_LINES = 10;
    private static final int MOST_RESULTS = 3;
    private static final int NOT_FOUND = 127;
    private static final int BROKEN_PIPE = 141;
    /** By the exit code that a signal leaves. */
    private static final Map<Integer, String> DEATHS =
            Map.of(134, "aborted", 137, "was killed, as happens when memory runs out", 139, "had a segmentation fault");

    private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;]*[mK]");

    /** How programs say it in English; a log in another script gets the benefit of the doubt. */
    private static final Pattern HARD_LINKED = Pattern.compile("has \\d+ other link|more than one hard link");

    private static final Pattern MISSING_FILE = Pattern.compile(
            "(?i)no such|not ?found|(not|n't) (open|exist|find|read|access)|unable to|missing|\\P{ASCII}");

    private RunText() {}

    public static List<String> failures(RunReport report) {
        List<Failure> failures = report.outcome().failures();
        List<String> texts = new ArrayList<>(
                failures.stream().limit(MOST_FAILURES).map(RunText::describe).toList());
        if (failures.size() > MOST_FAILURES) {
            texts.add("and " + Words.count(failures.size() - MOST_FAILURES, "more failure") + ": "
                    + Words.abridged(
                            failures.stream()
                                    .skip(MOST_FAILURES)
                                    .map(f -> Objects.requireNonNullElse(f.task(), f.message()))
                                    .toList(),
                            20,
                            task -> task));
        }
        return texts;
    }

    static String describe(Failure failure) {
        StringJoiner text = new StringJoiner("\n").add(failure.message());
        Optional<String> death = DEATHS.entrySet().stream()
                .filter(code -> failure.message().endsWith("exit code " + code.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
        List<String> lines =
                COLOURS.matcher(failure.logTail()).replaceAll("").lines().toList();
        lines.stream().skip(Math.max(0, lines.size() - LOG_LINES)).forEach(line -> text.add("| " + line));
        if (failure.kind() == Failure.Kind.COMMAND && failure.message().endsWith("exit code " + BROKEN_PIPE)) {
            text.add(
                    "A program wrote to a pipe that another, such as head, had closed; commands run under set -o pipefail.");
        } else if (failure.kind() == Failure.Kind.COMMAND && failure.message().endsWith("exit code " + NOT_FOUND)) {
            text.add(
                    "A program was not found. Install it at that site, load it in the site's setup or, if it is a script of yours, declare it under files.");
        } else if (failure.kind() == Failure.Kind.COMMAND
                && HARD_LINKED.matcher(failure.logTail()).find()) {
            text.add(
                    "Inputs are hard links, which gzip, bzip2 and xz pass over. Give the program -f, or -c and a redirection.");
        } else if (failure.kind() == Failure.Kind.COMMAND && death.isPresent()) {
            text.add("That code usually means that a program " + death.get() + ".");
        } else if (failure.kind() == Failure.Kind.COMMAND
                && (lines.isEmpty() || MISSING_FILE.matcher(failure.logTail()).find())) {
            text.add(
                    "If it missed a file: only declared inputs are present where a task runs, and it makes its own output directories."
                            + " With another tool's file, --include adds more.");
        }
        if (failure.task() != null && !lines.isEmpty()) {
            text.add("More of the log: farflow logs '" + failure.task().replace("'", "'\\''") + "'");
        }
        return text.toString();
    }

    public static String summary(Problem problem, RunReport report) {
        Outcome outcome = report.outcome();
        Outcome.Tally tasks = outcome.tasks();
        StringJoiner text = new StringJoiner("\n");
        text.add(problem.workflow().name()
                + (outcome.status() == Outcome.Status.CANCELLED
                        ? " was interrupted after "
                        : report.succeeded() ? " succeeded in " : " failed after ")
                + Units.formatSeconds(report.elapsedSeconds()) + (report.emulated() ? ", over emulated links" : "")
                + ": "
                + Words.count(tasks.ran(), "task") + " ran" + ifAny(tasks.reused(), "reused")
                + ifAny(tasks.failed(), "failed") + ifAny(tasks.skipped(), "skipped") + ".");
        if (problem.siteCount() > 1) {
            text.add(traffic(report)).add(againstPlan(problem, report));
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
        Workflow workflow = problem.workflow();
        if (report.succeeded() && workflow.results().length > 0) {
            text.add((problem.platform().resultsComeHome() ? "Results: " : "Results, left where they were made: ")
                    + Words.abridged(Arrays.stream(workflow.results()).boxed().toList(), MOST_RESULTS, workflow::path));
        }
        return text.toString();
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

    private static String againstPlan(Problem problem, RunReport report) {
        Outcome outcome = report.outcome();
        return "Planned " + Units.formatBytes(report.plannedBytes())
                + (problem.guessedTasks() == 0
                        ? ""
                        : " (on guesses for " + Words.count(problem.guessedTasks(), "task") + ")")
                + ", measured " + Units.formatBytes(outcome.traffic().crossSiteBytes()) + "; "
                + (outcome.replans() == 0 ? "" : "planned again " + Words.count(outcome.replans(), "time") + ", and ")
                + Words.count(outcome.movedTasks(), "task") + " moved.";
    }

    private static String ifAny(int count, String what) {
        return count == 0 ? "" : ", " + count + " " + what;
    }
}
