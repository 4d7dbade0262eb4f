package dev.farflow.internal.output;

import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.shell.ShellQuote;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Why a run failed, as text: each failure with the end of its log and its likely cause. */
public final class FailureText {
    private static final int MOST_FAILURES = 5;
    private static final int LOG_LINES = 10;
    private static final Map<Integer, String> HINTS_BY_EXIT_CODE = Map.of(
            127,
                    "A program was not found. Install it at that site, load it in the site's setup or, if it is a script of yours, declare it under files.",
            134, "That code usually means that a program aborted.",
            137, "That code usually means that a program was killed, as happens when memory runs out.",
            139, "That code usually means that a program had a segmentation fault.",
            141,
                    "A program wrote to a pipe that another, such as head, had closed; commands run under set -o pipefail.");
    private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;]*[mK]");
    /** How programs report a missing file in English. A log with non-ASCII text also matches, as it may say the same. */
    private static final Pattern MISSING_FILE = Pattern.compile(
            "(?i)no such|not ?found|(not|n't) (open|exist|find|read|access)|unable to|missing|\\P{ASCII}");

    private FailureText() {}

    public static List<String> of(RunReport report) {
        List<Failure> failures = report.outcome().failures();
        List<String> texts = new ArrayList<>(failures.stream()
                .limit(MOST_FAILURES)
                .map(FailureText::describe)
                .toList());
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
        List<String> lines =
                COLOURS.matcher(failure.logTail()).replaceAll("").lines().toList();
        lines.stream().skip(Math.max(0, lines.size() - LOG_LINES)).forEach(line -> text.add("| " + line));
        if (failure.kind() == Failure.Kind.COMMAND) {
            hint(failure.exitCode(), failure.logTail()).ifPresent(text::add);
        }
        if (failure.task() != null && !lines.isEmpty()) {
            text.add("More of the log: farflow logs " + ShellQuote.quote(failure.task()));
        }
        if (!failure.folderNote().isEmpty()) {
            text.add(failure.folderNote());
        }
        return text.toString();
    }

    private static Optional<String> hint(int exitCode, String log) {
        if (HINTS_BY_EXIT_CODE.containsKey(exitCode)) {
            return Optional.of(HINTS_BY_EXIT_CODE.get(exitCode));
        } else if (log.isEmpty()) {
            return Optional.of(
                    "It printed nothing. Any line that fails ends a task, even a grep that matches nothing.");
        } else if (MISSING_FILE.matcher(log).find()) {
            return Optional.of(
                    "If it missed a file: only declared inputs are present where a task runs, and it makes its own output directories."
                            + " A job of another tool's file also has the folder's sources, and --include adds more.");
        }
        return Optional.empty();
    }
}
