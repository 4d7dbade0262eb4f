package dev.farflow.internal.format;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Tells which awaited outputs must arrive before a task's inputs, or the tasks that it runs after, can be named. */
final class Unknowns {
    private final PossibleTasks possible;
    private final Supplier<PossibleTasks> formerlyPossible;
    private final Supplier<RuleGraph> graph;

    Unknowns(Expansion expansion, List<Rule> rules, List<UnlinkedTask> tasks) {
        possible = expansion.possibleTasks();
        formerlyPossible = Suppliers.memoize(expansion::formerlyPossibleTasks);
        graph = Suppliers.memoize(() -> new RuleGraph(rules, tasks));
    }

    /** Those that could lead to a match of the path or pattern. */
    Set<Awaited> awaitedFor(String pattern) {
        return possible.awaitedFor(pattern);
    }

    /** The same, for a task that reads it. What is made from the task's own work cannot be among its inputs. */
    Set<Awaited> awaitedFor(String pattern, UnlinkedTask reader) {
        return Sets.filter(
                possible.awaitedFor(pattern),
                awaited -> !graph.get().follows(awaited.producer().rule(), reader.rule()));
    }

    /** Whether a task's pattern looks inside a directory output. The answer is the same for its rule's other tasks. */
    boolean enters(UnlinkedTask reader, String pattern, Awaited directory) {
        return graph.get().enters(reader.rule(), pattern, directory);
    }

    /** Those that could give further tasks to the rule of this key or id. */
    Set<Awaited> awaitedForTasks(String name) {
        return possible.awaitedForTasks(name);
    }

    /** Those that could give further tasks to any rule. */
    Set<Awaited> all() {
        return possible.all();
    }

    /** Whether it is for what tasks have written that the pattern matches nothing, rather than for a mistake in it. */
    boolean mayBeEmpty(String pattern) {
        return !formerlyPossible.get().awaitedFor(pattern).isEmpty();
    }

    /** The same for a rule that has no task. */
    boolean mayHaveNoTasks(String key) {
        return !key.contains("[")
                && !(possible.awaitedForTasks(key).isEmpty()
                        && formerlyPossible.get().awaitedForTasks(key).isEmpty());
    }
}
