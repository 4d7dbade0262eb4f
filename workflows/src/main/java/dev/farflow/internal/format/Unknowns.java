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
    Set<Awaited> behind(String pattern) {
        return possible.behind(pattern);
    }

    /** The same, for a task that reads it. What is made from the task's own work cannot be among its inputs. */
    Set<Awaited> behind(String pattern, UnlinkedTask reader) {
        return Sets.filter(possible.behind(pattern), awaited -> mayRead(reader, awaited));
    }

    boolean mayRead(UnlinkedTask reader, Awaited awaited) {
        return !graph.get().descendsFrom(awaited.producer().rule(), reader.rule());
    }

    /** Those that could give further tasks to the rule of this key or id. */
    Set<Awaited> behindTasks(String name) {
        return possible.behindTasks(name);
    }

    /** Those that could give further tasks to any rule. */
    Set<Awaited> all() {
        return possible.all();
    }

    /** Whether it is for what tasks have written that the pattern matches nothing, rather than for a mistake in it. */
    boolean mayBeEmpty(String pattern) {
        return !formerlyPossible.get().behind(pattern).isEmpty();
    }

    /** The same for a rule that has no task. */
    boolean mayHaveNoTasks(String key) {
        return !key.contains("[")
                && !(possible.behindTasks(key).isEmpty()
                        && formerlyPossible.get().behindTasks(key).isEmpty());
    }
}
