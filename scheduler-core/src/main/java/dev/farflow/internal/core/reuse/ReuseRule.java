package dev.farflow.internal.core.reuse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.graph.TaskGraph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A task is reused if it has succeeded with the same recipe, on the same input content, and after the latest run of each
 * task that it names under {@code after}. Its outputs need not exist: they are made again only if something needs them.
 *
 * <p>The rule has two steps, since the content of a task's inputs is known only once its parents are done.
 */
public final class ReuseRule {
    /** Why a task must run, whatever its inputs turn out to hold. */
    public enum Objection {
        FORCED,
        NEVER_SUCCEEDED,
        /** A task that it names under {@code after} has succeeded since it did. */
        AWAITED_RAN_SINCE,
        RECIPE_CHANGED,
        CHANGED_ON_NODE,
        CHANGED_IN_FOLDER
    }

    /** What becomes of a task. It is undecided while that depends on how a task before it turns out. */
    public enum Decision {
        REUSE,
        UNDECIDED,
        RUN
    }

    /** What the first step needs to know. Tasks go by number. */
    public interface Evidence {
        @Nullable
        LastSuccess lastSuccess(int task);

        /** The place of the task's last success among all successes, or 0. A later one has a greater number. */
        long sequence(int task);

        boolean isForced(int task);

        /** In words, a change of a program or file that the task used where it lies on its node. */
        Optional<String> changeOnNode(int task);

        /** In words, why another tool would run this job again, such as a change of a source file that it read. */
        Optional<String> changeInFolder(int task);
    }

    private ReuseRule() {}

    /** The first step, before anything runs. A task with no objection is a candidate for reuse. */
    public static Optional<Objection> screen(TaskGraph graph, int task, Evidence evidence) {
        LastSuccess last = evidence.lastSuccess(task);
        if (evidence.isForced(task)) {
            return Optional.of(Objection.FORCED);
        } else if (last == null) {
            return Optional.of(Objection.NEVER_SUCCEEDED);
        } else if (awaitedThatRanSince(graph, task, evidence).isPresent()) {
            return Optional.of(Objection.AWAITED_RAN_SINCE);
        } else if (!last.recipe().equals(Fingerprint.recipe(graph.task(task)))) {
            return Optional.of(Objection.RECIPE_CHANGED);
        }
        return evidence.changeOnNode(task)
                .map(change -> Objection.CHANGED_ON_NODE)
                .or(() -> evidence.changeInFolder(task).map(change -> Objection.CHANGED_IN_FOLDER));
    }

    public static OptionalInt awaitedThatRanSince(TaskGraph graph, int task, Evidence evidence) {
        for (int awaited : graph.after(task)) {
            if (evidence.sequence(awaited) > evidence.sequence(task)) {
                return OptionalInt.of(awaited);
            }
        }
        return OptionalInt.empty();
    }

    /** The last success of each task that passes the first step. */
    public static Map<Integer, LastSuccess> candidates(TaskGraph graph, Evidence evidence) {
        return candidates(graph, evidence, 0);
    }

    /** The same for the tasks from this number on. */
    public static Map<Integer, LastSuccess> candidates(TaskGraph graph, Evidence evidence, int first) {
        Map<Integer, LastSuccess> candidates = new HashMap<>();
        for (int task = first; task < graph.taskCount(); task++) {
            if (screen(graph, task, evidence).isEmpty()) {
                candidates.put(task, requireNonNull(evidence.lastSuccess(task)));
            }
        }
        return candidates;
    }

    /**
     * The second step, for a candidate.
     *
     * @param versions gives a file's version, or null if it is yet to be made
     * @param decisions gives the decision on a task before this one
     */
    public static Decision judge(
            TaskGraph graph,
            int task,
            LastSuccess candidate,
            IntFunction<@Nullable Version> versions,
            IntFunction<Decision> decisions) {
        Decision awaited = Decision.REUSE;
        for (int earlier : graph.after(task)) {
            awaited = Comparators.max(awaited, decisions.apply(earlier));
        }
        if (awaited == Decision.RUN) {
            return Decision.RUN;
        }
        List<Version> reads = new ArrayList<>();
        for (int file : graph.reads(task)) {
            Version version = versions.apply(file);
            if (version == null) {
                return Decision.UNDECIDED;
            }
            reads.add(candidate.nodeCopies().getOrDefault(file, version));
        }
        return candidate.ingredients().equals(Fingerprint.ingredients(graph, task, reads)) ? awaited : Decision.RUN;
    }
}
