package dev.farflow.internal.format;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.workflow.Uris;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Which rules read the outputs of which other rules. Rules are identified by their keys. */
final class RuleGraph {
    private final List<UnlinkedTask> unlinkedTasks;
    private final Map<String, UnlinkedTask> producers = new HashMap<>();

    /** The keys of the rules that use each pattern. A pattern has a wildcard for each star and {@code foreach} name. */
    private final SetMultimap<String, String> readers = HashMultimap.create();

    private final Set<String> directories = new HashSet<>();
    private final Map<String, Set<String>> ancestries = new HashMap<>();
    private final PatternSet patterns;
    private final Supplier<SetMultimap<String, String>> feeders = Suppliers.memoize(this::findFeeders);
    private final Supplier<SetMultimap<String, String>> parents = Suppliers.memoize(this::findParents);

    RuleGraph(List<Rule> rules, List<UnlinkedTask> unlinkedTasks) {
        this.unlinkedTasks = unlinkedTasks;
        for (UnlinkedTask task : unlinkedTasks) {
            for (String output : task.outputs()) {
                producers.put(output, task);
                String place = output.endsWith("/") ? output : PathText.parent(output);
                while (!place.isEmpty() && directories.add(place)) {
                    place = PathText.parent(place);
                }
            }
        }
        for (Rule rule : rules) {
            rule.foreach().range().ifPresent(range -> add(rule, range.pattern()));
            for (PathTemplate read : rule.reads()) {
                if (read.hasStar()) {
                    add(rule, read.outline(rule.command().variables()));
                }
            }
        }
        patterns = new PatternSet(readers.keySet());
    }

    private void add(Rule rule, String pattern) {
        if (!Uris.isUri(pattern) && PathText.isPattern(pattern)) {
            readers.put(pattern, rule.key());
        }
    }

    /** Whether a task makes the path, or a directory that contains it. */
    boolean isMade(String path) {
        return maker(path) != null;
    }

    private @Nullable UnlinkedTask maker(String path) {
        for (String place = path; !place.isEmpty(); place = PathText.parent(place)) {
            if (producers.containsKey(place)) {
                return producers.get(place);
            }
        }
        return null;
    }

    /** Whether the directory is an output, or has one below it. */
    boolean leadsToOutput(String directory) {
        return directories.contains(directory);
    }

    List<String> patternsMatching(String path) {
        List<String> found = new ArrayList<>(2);
        patterns.match(path, found::add);
        return found;
    }

    /** Whether the pattern matches an output of the rule. A single task's match of its own output does not count. */
    boolean gathers(String pattern, Rule producer) {
        return feeders.get().containsEntry(pattern, producer.key());
    }

    /** Whether the rule reads the pattern's matches, directly or through other rules. */
    boolean dependsOn(Rule rule, String pattern) {
        return !Collections.disjoint(ancestry(rule.key()), readers.get(pattern));
    }

    /** Whether the first rule is the second, or reads its outputs, directly or through other rules. */
    boolean descendsFrom(Rule rule, Rule ancestor) {
        return ancestry(rule.key()).contains(ancestor.key());
    }

    private Set<String> ancestry(String key) {
        return ancestries.computeIfAbsent(key, unused -> {
            Set<String> reached = new HashSet<>(List.of(key));
            Deque<String> unvisited = new ArrayDeque<>(reached);
            while (!unvisited.isEmpty()) {
                parents.get().get(unvisited.pop()).stream().filter(reached::add).forEach(unvisited::push);
            }
            return reached;
        });
    }

    private SetMultimap<String, String> findFeeders() {
        SetMultimap<String, String> found = HashMultimap.create();
        producers.forEach((output, producer) -> patterns.match(output, pattern -> {
            Rule rule = producer.rule();
            boolean alone = rule.foreach() instanceof Combinations listed && listed.count() == 1;
            if (!alone || !readers.containsEntry(pattern, rule.key())) {
                found.put(pattern, rule.key());
            }
        }));
        return found;
    }

    private SetMultimap<String, String> findParents() {
        SetMultimap<String, String> found = HashMultimap.create();
        readers.forEach((pattern, reader) -> found.putAll(reader, feeders.get().get(pattern)));
        for (UnlinkedTask task : unlinkedTasks) {
            task.source()
                    .ifPresent(
                            source -> found.put(task.rule().key(), source.rule().key()));
            for (PathTemplate read : task.rule().reads()) {
                UnlinkedTask producer = read.hasStar() ? null : maker(read.outline(task.variables()));
                if (producer != null) {
                    found.put(task.rule().key(), producer.rule().key());
                }
            }
        }
        return found;
    }
}
