package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.farflow.internal.sheet.Sheet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Expands every rule into its tasks. Each pattern is matched against the existing files, then against each new task's outputs and
 * what is known to be in them, until no new task appears. The order of the rules therefore does not matter.
 */
final class Expansion {
    /** Where an expansion looks, besides the rules. */
    record Sources(ExistingFiles existing, MadeDirectories directories, SheetTasks sheets, long maxTasks) {}

    /** A rule that ranges over a pattern, and what it has matched so far. */
    private static final class PatternRule {
        private final Rule rule;
        private final CapturePattern pattern;
        private final Map<List<String>, Match> matches = new HashMap<>();
        private final NavigableSet<String> ambiguous = new TreeSet<>();

        PatternRule(Rule rule, CapturePattern pattern) {
            this.rule = rule;
            this.pattern = pattern;
        }
    }

    /**
     * A path that matched a pattern, and the tasks made for it: one, or a sheet's.
     *
     * @param cause the match whose task produces that path, if there is one
     */
    private record Match(
            PatternRule patternRule,
            List<UnlinkedTask> tasks,
            String path,
            @Nullable Match cause) {}

    /**
     * A path for the patterns.
     *
     * @param maker the task that makes it, or the directory around it
     * @param inside whether it was found in a directory output
     */
    private record Offer(
            String path,
            @Nullable UnlinkedTask maker,
            boolean inside,
            @Nullable Match cause) {}

    private record SourceSheet(PatternRule patternRule, String path) {}

    private final List<Rule> rules;
    private final Sources sources;
    private final @Nullable Supplier<RuleGraph> graph;
    private final Set<String> existingMatches = new HashSet<>();
    private final SizeLimit sizeLimit;
    private final Map<String, PatternRule> patternRulesByKey = new LinkedHashMap<>();
    private final ListMultimap<String, PatternRule> patternRulesByPattern = ArrayListMultimap.create();
    private final PatternSet patterns;
    private final Deque<Match> unoffered = new ArrayDeque<>();
    private final List<UnlinkedTask> listed = new ArrayList<>();

    /** These are read last, since a task may yet turn out to make them. */
    private final Set<SourceSheet> sourceSheets = new LinkedHashSet<>();

    private final List<PossibleTasks.Seed> unknown = new ArrayList<>();
    private final List<PossibleTasks.Seed> arrived = new ArrayList<>();
    private boolean passedOverADirectory;

    /** Without the graph of an earlier expansion, patterns look inside no directory output. */
    private Expansion(List<Rule> rules, Sources sources, @Nullable Supplier<RuleGraph> graph) {
        this.rules = rules;
        this.sources = sources;
        this.graph = graph;
        sizeLimit = new SizeLimit(sources.maxTasks());
        for (Rule rule : rules) {
            if (rule.foreach() instanceof Combinations combinations) {
                sizeLimit.addTasks(combinations.count(), rule);
            } else {
                PatternRule patternRule =
                        new PatternRule(rule, rule.foreach().range().orElseThrow());
                patternRulesByKey.put(rule.key(), patternRule);
                patternRulesByPattern.put(patternRule.pattern.pattern(), patternRule);
            }
        }
        for (Rule rule : rules) {
            if (rule.foreach() instanceof Combinations combinations) {
                for (List<String> values : combinations.all()) {
                    listed.add(new UnlinkedTask(rule, values));
                }
            }
        }
        patterns = new PatternSet(patternRulesByPattern.keySet());
        if (!patternRulesByKey.isEmpty()) {
            matchPatterns();
        }
    }

    static Expansion of(List<Rule> rules, Sources sources) {
        // Only after an expansion is it known which files are stale outputs, and which rules come after which.
        Expansion first = new Expansion(rules, sources, null);
        List<UnlinkedTask> tasks = first.unlinkedTasks();
        StaleOutputs stale = sources.existing().hideOutputsOf(rules, tasks);
        if (!first.passedOverADirectory && first.existingMatches.stream().noneMatch(stale::hides)) {
            return first;
        }
        return new Expansion(rules, sources, Suppliers.memoize(() -> new RuleGraph(rules, tasks)));
    }

    private void matchPatterns() {
        Map<String, PathTemplate> written = new LinkedHashMap<>();
        for (PatternRule patternRule : patternRulesByKey.values()) {
            written.putIfAbsent(patternRule.pattern.pattern(), patternRule.pattern.template());
            if (patternRule.pattern.names().isEmpty()) {
                sourceSheets.add(new SourceSheet(patternRule, patternRule.pattern.pattern()));
            }
        }
        sources.existing().match(patterns, written, (pattern, path) -> {
            existingMatches.add(path);
            for (PatternRule patternRule : patternRulesByPattern.get(pattern)) {
                if (patternRule.rule.foreach() instanceof Rows) {
                    sourceSheets.add(new SourceSheet(patternRule, path));
                } else {
                    offer(patternRule, new Offer(path, null, false, null));
                }
            }
        });
        listed.forEach(task -> offerOutputs(task, null));
        do {
            for (Match match = unoffered.poll(); match != null; match = unoffered.poll()) {
                for (UnlinkedTask task : match.tasks()) {
                    offerOutputs(task, match);
                }
            }
        } while (readSourceSheets());
    }

    /** Reads those that no rule could still make, or else those that no awaited output could lead to. Says whether it read any. */
    private boolean readSourceSheets() {
        List<SourceSheet> next = List.copyOf(sourceSheets);
        if (!unknown.isEmpty() && !next.isEmpty()) {
            PossibleTasks possible = possibleTasks();
            next = next.stream()
                    .filter(sheet -> possible.awaitedFor(sheet.path()).isEmpty())
                    .toList();
        }
        Outlines<String> outputsOfUnread = new Outlines<>();
        next.stream()
                .map(sheet -> sheet.patternRule().rule)
                .distinct()
                .forEach(rule -> rule.outputs()
                        .forEach(output -> outputsOfUnread.add(
                                output.outline(rule.command().variables()), rule.key())));
        List<SourceSheet> certain = next.stream()
                .filter(sheet -> outputsOfUnread.overlapping(sheet.path()).stream()
                        .allMatch(sheet.patternRule().rule.key()::equals))
                .toList();
        List<SourceSheet> read = certain.isEmpty() ? next.stream().limit(1).toList() : certain;
        read.forEach(sheet -> offer(sheet.patternRule(), new Offer(sheet.path(), null, false, null)));
        return !read.isEmpty();
    }

    private void offerOutputs(UnlinkedTask task, @Nullable Match cause) {
        task.checkIsSeenBy(patterns);
        for (String output : task.outputs()) {
            patterns.match(
                    output,
                    pattern -> othersWith(pattern, cause)
                            .forEach(patternRule -> offer(patternRule, new Offer(output, task, false, cause))));
            if (output.endsWith("/")) {
                patterns.matchInside(
                        output,
                        pattern -> othersWith(pattern, cause)
                                .forEach(patternRule -> lookInside(patternRule, new Awaited(output, task), cause)));
            }
        }
    }

    private Iterable<PatternRule> othersWith(String pattern, @Nullable Match cause) {
        return Iterables.filter(
                patternRulesByPattern.get(pattern),
                patternRule -> cause == null || !cause.patternRule().equals(patternRule));
    }

    private void lookInside(PatternRule patternRule, Awaited directory, @Nullable Match cause) {
        if (graph == null
                || directory.producer().rule().key().equals(patternRule.rule.key())
                || !graph.get().enters(patternRule.rule, patternRule.pattern.pattern(), directory)) {
            passedOverADirectory = true;
            return;
        }
        Optional<Map<String, Long>> entries = sources.directories().entries(directory.path());
        (entries.isPresent() ? arrived : unknown)
                .add(new PossibleTasks.Seed(
                        patternRule.rule, patternRule.pattern.capturesIn(directory.path()), directory));
        entries.ifPresent(found ->
                found.keySet().forEach(path -> offer(patternRule, new Offer(path, directory.producer(), true, cause))));
    }

    private void offer(PatternRule patternRule, Offer offer) {
        String path = offer.path();
        sourceSheets.remove(new SourceSheet(patternRule, path));
        List<List<String>> captures = patternRule.pattern.captures(path);
        if (captures.size() > 1) {
            patternRule.ambiguous.add(path);
        }
        if (captures.size() != 1) {
            return;
        }
        List<String> values = captures.get(0);
        Match known = patternRule.matches.get(values);
        if (known == null) {
            refuseLoop(patternRule, offer);
            List<UnlinkedTask> tasks = patternRule.rule.foreach() instanceof Rows
                    ? rowTasks(patternRule, offer, values)
                    : List.of(
                            new UnlinkedTask(patternRule.rule, values, values, offer.inside() ? offer.maker() : null));
            sizeLimit.addTasks(tasks.size(), patternRule.rule);
            Match match = new Match(patternRule, tasks, path, offer.cause());
            patternRule.matches.put(values, match);
            unoffered.add(match);
        } else if (PathText.compare(path, known.path()) < 0) {
            patternRule.matches.put(values, new Match(patternRule, known.tasks(), path, known.cause()));
        }
    }

    private List<UnlinkedTask> rowTasks(PatternRule patternRule, Offer offer, List<String> captured) {
        UnlinkedTask maker = offer.maker();
        Optional<Sheet> sheet = maker == null
                ? Optional.of(sources.sheets().source(offer.path(), patternRule.pattern.template()))
                : sources.sheets().made(offer.path());
        if (maker != null) {
            (sheet.isPresent() ? arrived : unknown)
                    .add(new PossibleTasks.Seed(
                            patternRule.rule,
                            new Bindings(Map.of(), patternRule.pattern.names(), captured),
                            new Awaited(offer.path(), maker)));
        }
        return sheet.map(rows -> sources.sheets().tasks(patternRule.rule, offer.path(), rows, captured, maker))
                .orElse(List.of());
    }

    private static void refuseLoop(PatternRule patternRule, Offer offer) {
        for (Match earlier = offer.cause();
                earlier != null && !patternRule.matches.isEmpty();
                earlier = earlier.cause()) {
            if (earlier.patternRule().equals(patternRule)) {
                PathTemplate template = patternRule.pattern.template();
                throw template.error(
                        "foreach patterns feed each other in a cycle: " + template + " matches " + offer.path()
                                + ", which " + requireNonNull(offer.maker()).id() + " makes from the work of "
                                + earlier.tasks().get(0).id() + "; write that output to another directory");
            }
        }
    }

    /** Every task, in the order of the rules and then of their values or matches. */
    List<UnlinkedTask> unlinkedTasks() {
        List<UnlinkedTask> unlinkedTasks = new ArrayList<>(listed.size());
        Iterator<UnlinkedTask> nextListed = listed.iterator();
        for (Rule rule : rules) {
            if (rule.foreach() instanceof Combinations combinations) {
                for (long left = combinations.count(); left > 0; left--) {
                    unlinkedTasks.add(nextListed.next());
                }
            } else {
                requireNonNull(patternRulesByKey.get(rule.key())).matches.values().stream()
                        .sorted(Comparator.comparing(Match::path, PathText::compare))
                        .forEach(match -> unlinkedTasks.addAll(match.tasks()));
            }
        }
        return unlinkedTasks;
    }

    /** What may come of the outputs that have yet to arrive. */
    PossibleTasks possibleTasks() {
        return new PossibleTasks(unknown, rules);
    }

    /** What might have come of those that have arrived. */
    PossibleTasks formerlyPossibleTasks() {
        return new PossibleTasks(arrived, rules);
    }

    /** The directories and sheets over which rules range, and that have arrived. */
    Stream<Awaited> arrived() {
        return arrived.stream().map(PossibleTasks.Seed::awaited);
    }

    /** Refuses a pattern that matches ambiguously, or not at all, unless what a task makes is the reason for that. */
    void checkPatterns(Unknowns unknowns) {
        for (PatternRule patternRule : patternRulesByKey.values()) {
            if (!patternRule.ambiguous.isEmpty()) {
                throw patternRule.pattern.ambiguity(patternRule.ambiguous.first());
            }
        }
        List<PatternRule> idle = patternRulesByKey.values().stream()
                .filter(patternRule ->
                        patternRule.matches.isEmpty() && !unknowns.mayHaveNoTasks(patternRule.rule.key()))
                .toList();
        if (!idle.isEmpty()) {
            PatternRule blamed = idle.stream()
                    .filter(patternRule -> !waitsForAny(patternRule, idle))
                    .findFirst()
                    .orElse(idle.get(0));
            PathTemplate template = blamed.pattern.template();
            throw template.error("the " + (blamed.rule.foreach() instanceof Rows ? "rows" : "foreach") + " pattern "
                    + template + " matches no existing file and no other task's output"
                    + sources.existing().explainEmpty(blamed.pattern.pattern(), template));
        }
    }

    /** Guesses whether another rule's outputs would match the pattern, so that an error can blame the first rule of a chain. */
    private static boolean waitsForAny(PatternRule patternRule, List<PatternRule> others) {
        return others.stream()
                .filter(other -> !other.equals(patternRule))
                .flatMap(other -> other.rule.outputs().stream())
                .anyMatch(output ->
                        output.path(patternRule.rule.command().variables()).equals(patternRule.pattern.pattern()));
    }

    SizeLimit sizeLimit() {
        return sizeLimit;
    }
}
