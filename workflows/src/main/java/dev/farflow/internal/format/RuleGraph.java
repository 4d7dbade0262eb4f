package dev.farflow.internal.format;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import dev.farflow.internal.workflow.Task;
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
    private final Map<String, Set<String>> predecessors = new HashMap<>();
    private final PatternSet patterns;
    private final Supplier<SetMultimap<String, String>> feeders = Suppliers.memoize(this::findFeeders);
    private final Supplier<SetMultimap<String, String>> parents = Suppliers.memoize(this::findParents);
    private final Supplier<SetMultimap<String, String>> followed = Suppliers.memoize(this::findFollowed);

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
        return !Collections.disjoint(
                ancestries.computeIfAbsent(rule.key(), key -> closure(key, parents.get())), readers.get(pattern));
    }

    /** Whether the first rule is the second, or must run after it for any reason, directly or through other rules. */
    boolean follows(Rule rule, Rule earlier) {
        return predecessors
                .computeIfAbsent(rule.key(), key -> closure(key, followed.get()))
                .contains(earlier.key());
    }

    /**
     * Whether a rule's pattern looks inside a directory that a task makes. It does if it spells the directory out. Otherwise, it
     * must not be meant for any folder whatever, and the directory must not be made from the rule's own work.
     */
    boolean enters(Rule rule, String pattern, Awaited directory) {
        UnlinkedTask maker = directory.producer();
        if (maker.rule().key().equals(rule.key())) {
            return Streams.stream(maker.rule().reads())
                    .noneMatch(read -> read.outline(maker.variables()).equals(pattern));
        }
        Map<String, String> params = maker.rule().command().variables();
        boolean takesAnyFolder = pattern.startsWith(PathText.HOLE + "/")
                && maker.rule().outputs().stream()
                        .anyMatch(output -> output.outline(params).equals(output.outline(maker.variables())));
        return pattern.startsWith(directory.path()) || (!takesAnyFolder && !follows(maker.rule(), rule));
    }

    private static Set<String> closure(String key, SetMultimap<String, String> edges) {
        Set<String> reached = new HashSet<>(List.of(key));
        Deque<String> unvisited = new ArrayDeque<>(reached);
        while (!unvisited.isEmpty()) {
            edges.get(unvisited.pop()).stream().filter(reached::add).forEach(unvisited::push);
        }
        return reached;
    }

    private SetMultimap<String, String> findFollowed() {
        SetMultimap<String, String> found = HashMultimap.create(parents.get());
        for (UnlinkedTask task : unlinkedTasks) {
            String key = task.rule().key();
            task.source().ifPresent(source -> found.put(key, source.rule().key()));
            task.rule().after().forEach(wait -> found.put(key, Task.keyOf(wait.text())));
            for (PathTemplate read : task.rule().reads()) {
                UnlinkedTask maker = maker(read.outline(task.variables()));
                if (maker != null) {
                    found.put(key, maker.rule().key());
                }
            }
        }
        return found;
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

            for (PathTemplate read : task.rule().reads()) {
                UnlinkedTask producer = read.hasStar() ? null : producers.get(read.outline(task.variables()));
                if (producer != null) {
                    found.put(task.rule().key(), producer.rule().key());
                }
            }
        }
        return found;
    }
}
