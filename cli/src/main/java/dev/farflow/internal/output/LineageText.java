package dev.farflow.internal.output;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.history.lineage.Lineage;
import dev.farflow.internal.journal.Execution;
import dev.farflow.internal.journal.RecordedFile;
import dev.farflow.internal.unit.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/** A lineage, for people: the nearest executions in full, and a count of the rest. */
public record LineageText(Lineage lineage) {
    private static final int MOST_EXECUTIONS = 20;
    private static final int MOST_FILES = 8;
    private static final int MOST_COMMAND_LINES = 8;
    private static final int DIGEST_DIGITS = 12;

    public String text() {
        List<Execution> executions = lineage.executions();
        String subject = describe(lineage.file());
        if (executions.isEmpty()) {
            return subject
                    + (lineage.forward() ? " leads to no task." : " is an input; --forward shows what came of it.");
        }
        StringJoiner text = new StringJoiner("\n\n");
        text.add(subject
                + (lineage.forward() ? " leads to " : " comes from ")
                + Words.count(executions.size(), "task")
                + (executions.size() > 1 ? ", the nearest first." : "."));
        executions.stream().limit(MOST_EXECUTIONS).map(LineageText::describe).forEach(text::add);
        if (executions.size() > MOST_EXECUTIONS) {
            text.add(rest(executions.subList(MOST_EXECUTIONS, executions.size())));
        }
        List<RecordedFile> ends = lineage.ends();
        if (!ends.isEmpty()) {
            text.add((lineage.forward() ? "It ends in " : "It starts from ")
                    + Words.abridged(ends, MOST_FILES, RecordedFile::path));
        }
        return text.toString();
    }

    private static String rest(List<Execution> executions) {
        Map<String, Integer> kinds = new LinkedHashMap<>();
        executions.forEach(execution -> kinds.merge(execution.kind(), 1, Integer::sum));
        return "And " + Words.count(executions.size(), "more task") + ", which --json lists: "
                + Words.abridged(
                        List.copyOf(kinds.keySet()),
                        MOST_FILES,
                        kind -> kind + (kinds.getOrDefault(kind, 1) == 1 ? "" : " (" + kinds.get(kind) + ")"));
    }

    private static String describe(Execution execution) {
        StringJoiner text = new StringJoiner("\n  ");
        text.add(execution.task() + (execution.current() ? "" : " (since superseded)"));
        text.add("ran    on " + execution.node() + " at site " + execution.site() + " for "
                + Units.formatSeconds(execution.seconds()) + ", until " + Words.moment(execution.ended()) + " (run "
                + execution.run() + ")");
        Optional.ofNullable(execution.reason()).ifPresent(reason -> text.add("why    " + reason));
        UsageOutput.text(execution.usage()).ifPresent(used -> text.add("used   " + used));
        if (!execution.repeats().isEmpty()) {
            text.add("again  at " + String.join(", ", execution.repeats()) + ", with the same outputs");
        }
        addSome(text, "$      ", execution.script().lines().toList(), MOST_COMMAND_LINES, line -> line);
        addSome(text, "with   ", execution.variables().lines().toList(), MOST_COMMAND_LINES, line -> line);
        addSome(text, "read   ", execution.reads(), MOST_FILES, LineageText::describe);
        addSome(text, "wrote  ", execution.writes(), MOST_FILES, LineageText::describe);
        return text.toString();
    }

    private static <T> void addSome(
            StringJoiner text, String label, List<T> items, int most, Function<T, String> show) {
        items.stream().limit(most).forEach(item -> text.add(label + show.apply(item)));
        if (items.size() > most) {
            text.add(" ".repeat(label.length()) + "and " + (items.size() - most) + " more");
        }
    }

    private static String describe(RecordedFile file) {
        if (Version.isStream(file.digest())) {
            return file.path() + " (a stream, not stored)";
        }
        return file.path() + " (" + Units.formatBytes(file.bytes()) + ", " + shortDigest(file) + ")";
    }

    static String shortDigest(RecordedFile file) {
        return file.digest().substring(0, DIGEST_DIGITS);
    }
}
