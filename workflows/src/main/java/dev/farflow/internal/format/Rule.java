package dev.farflow.internal.format;

import com.google.common.collect.Iterables;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Task;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code tasks}. It makes one task or, with {@code foreach}, many.
 *
 * @param command the command, with only the parameters as its variables
 * @param streams places among the outputs
 * @param after task keys or ids, which may contain variables
 */
record Rule(
        String key,
        String kind,
        Foreach foreach,
        Command command,
        List<PathTemplate> inputs,
        List<PathTemplate> helpers,
        List<PathTemplate> outputs,
        List<Integer> streams,
        List<Value> after,
        TaskSettings settings,
        Estimate estimate,
        @Nullable Split split,
        Location location) {
    /** The least number of paths that each of its tasks names. */
    int pathCount() {
        return inputs.size() + helpers.size() + outputs.size();
    }

    /** Its inputs and helpers. */
    Iterable<PathTemplate> reads() {
        return Iterables.concat(inputs, helpers);
    }

    /** What its tasks are like before their values are known, with a star for each of those in a path. */
    Task example() {
        TaskSettings.Filled filled = settings.fillIfKnown(command.variables());
        Function<List<PathTemplate>, List<String>> outlines = paths -> paths.stream()
                .map(path -> PathText.show(path.outline(command.variables())))
                .toList();
        return new Task(
                key,
                kind,
                command.in(filled.software()),
                outlines.apply(inputs),
                outlines.apply(helpers),
                outlines.apply(outputs),
                List.of(),
                filled.demand(),
                filled.policy(),
                estimate,
                location);
    }

    /** Whether it can make other rules' tasks, or its own, depend on what a task writes. */
    boolean mayGrow() {
        return foreach instanceof Rows
                || split != null
                || outputs.stream()
                        .anyMatch(output -> output.outline(command.variables()).endsWith("/"));
    }
}
