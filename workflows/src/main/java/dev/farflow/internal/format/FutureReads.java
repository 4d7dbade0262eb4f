package dev.farflow.internal.format;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the tasks that a workflow has yet to gain may read, as far as their rules tell. Those are the pending tasks, and the
 * ones that will be selected only because a pending task needs them.
 */
final class FutureReads {
    /** A task or, with only the parameters as its variables, all the tasks that a rule has yet to be given. */
    private static final class Reader {
        final Rule rule;
        final Map<String, String> variables;

        Reader(Rule rule, Map<String, String> variables) {
            this.rule = rule;
            this.variables = variables;
        }
    }

    private final ListMultimap<String, Reader> byKey = ArrayListMultimap.create();
    private final Outlines<Reader> byOutput = new Outlines<>();
    private final Set<Reader> reached = new HashSet<>();
    private final Deque<Reader> unvisited = new ArrayDeque<>();
    private final Set<String> patterns = new HashSet<>();
    private final Set<String> helperPatterns = new HashSet<>();

    /** The rules are those that may gain tasks. */
    FutureReads(Workflow known, List<UnlinkedTask> tasks, List<Rule> openRules) {
        Set<String> pending = known.pending().stream()
                .flatMap(part -> part.examples().stream())
                .map(Task::id)
                .collect(Collectors.toSet());
        for (Rule rule : openRules) {
            add(new Reader(rule, rule.command().variables()), pending.contains(rule.key()));
        }
        for (UnlinkedTask task : tasks) {
            if (known.findTask(task.id()).isEmpty()) {
                add(new Reader(task.rule(), task.variables()), pending.contains(task.id()));
            }
        }
        while (!unvisited.isEmpty()) {
            visit(unvisited.remove());
        }
    }

    private void add(Reader reader, boolean isPending) {
        byKey.put(reader.rule.key(), reader);
        reader.rule.outputs().forEach(output -> byOutput.add(output.outline(reader.variables), reader));
        if (isPending) {
            reach(reader);
        }
    }

    private void reach(Reader reader) {
        if (reached.add(reader)) {
            unvisited.add(reader);
        }
    }

    private void visit(Reader reader) {
        Rule rule = reader.rule;
        List<PathTemplate> image = rule.settings().fillIfKnown(reader.variables).image();
        for (PathTemplate helper : Iterables.concat(rule.helpers(), image)) {
            helperPatterns.add(helper.outline(reader.variables));
        }
        for (PathTemplate read : Iterables.concat(rule.reads(), image)) {
            String pattern = read.outline(reader.variables);
            if (patterns.add(pattern)) {
                byOutput.overlapping(pattern).forEach(this::reach);
            }
        }
        rule.foreach()
                .range()
                .ifPresent(range -> byOutput.overlapping(range.pattern()).forEach(this::reach));
        rule.after().forEach(wait -> byKey.get(Task.keyOf(wait.text())).forEach(this::reach));
    }

    /** Paths and patterns. One such as {@code $path} says nothing of the files that it will name, and is left out. */
    List<String> patterns() {
        return patterns.stream()
                .filter(pattern ->
                        !PathText.isPattern(pattern) || pattern.codePoints().anyMatch(Character::isLetterOrDigit))
                .toList();
    }

    /** Of these paths, those that may be helpers. */
    List<String> helpersAmong(Collection<String> paths) {
        PatternSet set = new PatternSet(helperPatterns);
        List<String> helpers = new ArrayList<>();
        paths.forEach(path -> set.match(path, pattern -> helpers.add(path)));
        return helpers;
    }

    /** The outputs of the known tasks that may be read, whole or in part. */
    Set<String> outputsOf(Workflow known) {
        PatternSet set = new PatternSet(patterns);
        Set<String> read = new HashSet<>();
        for (int file = 0; file < known.fileCount(); file++) {
            String path = known.path(file);
            if (known.producer(file) != Workflow.NO_TASK) {
                set.match(path, pattern -> read.add(path));
                set.matchInside(path, pattern -> read.add(path));
            }
        }
        return read;
    }

    Stream<Command> commands() {
        return reached.stream().map(reader -> reader.rule.command());
    }
}
