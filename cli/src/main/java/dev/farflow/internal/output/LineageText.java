package dev.farflow.internal.output;

import dev.farflow.internal.lineage.Lineage;
import dev.farflow.internal.lineage.RecordedFile;
import dev.farflow.internal.lineage.Step;
import dev.farflow.internal.unit.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/** A lineage, for people: the nearest steps in full, and a count of the rest. */
public record LineageText(Lineage lineage) {
    private static final int MOST_STEPS = 20;
    private static final int MOST_FILES = 8;
    private static final int MOST_COMMAND_LINES = 8;
    private static final int DIGEST_DIGITS = 12;

    public String text() {
        List<Step> steps = lineage.steps();
        String subject = describe(lineage.file());
        if (steps.isEmpty()) {
            return subject
                    + (lineage.forward() ? " leads to no task." : " is an input; --forward shows what came of it.");
        }
        StringJoiner text = new StringJoiner("\n\n");
        text.add(subject
                + (lineage.forward() ? " leads to " : " comes from ")
                + Words.count(steps.size(), "task")
                + (steps.size() > 1 ? ", the nearest first." : "."));
        steps.stream().limit(MOST_STEPS).map(LineageText::describe).forEach(text::add);
        if (steps.size() > MOST_STEPS) {
            text.add(rest(steps.subList(MOST_STEPS, steps.size())));
        }
        List<RecordedFile> ends = lineage.ends();
        if (!ends.isEmpty()) {
            text.add((lineage.forward() ? "It ends in " : "It starts from ")
                    + Words.abridged(ends, MOST_FILES, RecordedFile::path));
        }
        return text.toString();
    }

    private static String rest(List<Step> steps) {
        Map<String, Integer> kinds = new LinkedHashMap<>();
        steps.forEach(step -> kinds.merge(step.kind(), 1, Integer::sum));
        return "And " + Words.count(steps.size(), "more task") + ", which --json lists: "
                + Words.abridged(
                        List.copyOf(kinds.keySet()),
                        MOST_FILES,
                        kind -> kind + (kinds.getOrDefault(kind, 1) == 1 ? "" : " (" + kinds.get(kind) + ")"));
    }

    private static String describe(Step step) {
        StringJoiner text = new StringJoiner("\n  ");
        text.add(step.task() + (step.current() ? "" : " (since superseded)"));
        text.add("ran    on " + step.node() + " at site " + step.site() + " for " + Units.formatSeconds(step.seconds())
                + ", until " + Words.moment(step.ended()) + " (run " + step.run() + ")");
        if (!step.repeats().isEmpty()) {
            text.add("again  at " + String.join(", ", step.repeats()) + ", with the same outputs");
        }
        addSome(text, "$      ", step.script().lines().toList(), MOST_COMMAND_LINES, line -> line);
        addSome(text, "with   ", step.variables().lines().toList(), MOST_COMMAND_LINES, line -> line);
        addSome(text, "read   ", step.reads(), MOST_FILES, LineageText::describe);
        addSome(text, "wrote  ", step.writes(), MOST_FILES, LineageText::describe);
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
        return file.path() + " (" + Units.formatBytes(file.bytes()) + ", " + shortDigest(file) + ")";
    }

    static String shortDigest(RecordedFile file) {
        return file.digest().substring(0, DIGEST_DIGITS);
    }
}
