package dev.farflow.internal.manifest;

import dev.farflow.internal.format.FileTree;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * The tasks that descend from some inputs, as a workflow of its own. Each other task on which one of them depends
 * directly is there as a <i>stand-in</i>: it has the task's name and outputs but no inputs, and can only be reused.
 *
 * @param numbers the number that each task has in the whole workflow
 */
public record AffectedPart(Workflow workflow, List<Integer> numbers) {
    /** No workflow can have a NUL in a command, and no shell can run one. */
    private static final Command STAND_IN = Command.of("\0");

    public static boolean isStandIn(Task task) {
        return task.command().script().equals(STAND_IN.script());
    }

    static Task standInFor(Task task) {
        return new Task(
                task.id(),
                task.kind(),
                STAND_IN,
                List.of(),
                List.of(),
                task.outputs(),
                List.of(),
                task.demand(),
                task.policy(),
                task.estimate(),
                task.location());
    }

    static AffectedPart of(List<Task> tasks, BitSet numbers, Manifest.Summary whole, Path folder) {
        FileTree files = FileTree.local(folder);
        Workflow workflow = new Workflow(
                whole.workflow(),
                folder,
                tasks,
                List.of(),
                path -> files.size(path).stream()
                        .mapToObj(bytes -> new InputFile(bytes, true, Set.of()))
                        .findAny());
        return new AffectedPart(
                workflow.withResults(whole.resultsAtHome().stream()
                        .filter(path -> workflow.findFile(path).isPresent())
                        .toList()),
                numbers.stream().boxed().toList());
    }
}
