package dev.farflow.internal.plan;

import com.google.common.base.CharMatcher;
import dev.farflow.internal.workflow.Task;
import java.util.List;

/**
 * A group of tasks that are expected to take similar times and write similar sizes.
 *
 * @param outputs how many outputs each task has, since output sizes are compared by position
 */
public record TaskKind(String name, int outputs) {
    private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

    /**
     * The kinds to which a task belongs, the most specific first. Kind {@code align12} also belongs to {@code align#},
     * because a generated workflow often gives each task a numbered key, and so a kind, of its own.
     */
    public static List<TaskKind> of(Task task) {
        int outputs = task.outputs().size();
        String family = DIGITS.collapseFrom(task.kind(), '#');
        TaskKind kind = new TaskKind(task.kind(), outputs);
        return family.equals(task.kind()) ? List.of(kind) : List.of(kind, new TaskKind(family, outputs));
    }

    /** The catch-all kind of every task with as many outputs as this one. */
    static TaskKind anyLike(Task task) {
        return new TaskKind("*", task.outputs().size());
    }
}
