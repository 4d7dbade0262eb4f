package dev.farflow.internal.history.export;

import dev.farflow.internal.history.export.WfFormat.Entry;
import dev.farflow.internal.journal.Execution;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RecordedFile;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Makes WfFormat traces, each of which says in its description whether its figures were measured. */
public final class Traces {
    private Traces() {}

    /** A workflow that need never have run, with the figures on which a plan would rest. */
    public static DocumentBuilder estimated(Workflow workflow, Measurements measurements) {
        Problem problem = Problem.of(runnableAnywhere(workflow), Platform.local(), measurements);
        Map<String, Long> fileBytes = new LinkedHashMap<>();
        for (int file = 0; file < workflow.fileCount(); file++) {
            fileBytes.put(workflow.path(file), problem.bytes(file));
        }
        List<Entry> tasks = IntStream.range(0, workflow.taskCount())
                .mapToObj(task -> new Entry(
                        workflow.task(task).id(),
                        workflow.task(task).kind(),
                        Arrays.stream(workflow.parents(task))
                                .mapToObj(parent -> workflow.task(parent).id())
                                .toList(),
                        Arrays.stream(workflow.reads(task))
                                .mapToObj(workflow::path)
                                .toList(),
                        workflow.task(task).outputs(),
                        problem.seconds(task),
                        workflow.task(task).policy().repeatable(),
                        Map.of("coreCount", workflow.task(task).demand().cores())))
                .toList();
        return new WfFormat(tasks, fileBytes)
                .document(
                        workflow.name(),
                        "Converted by Farflow, not recorded from a run. Runtimes and output sizes are estimates, and for "
                                + problem.guessedTasks() + " of " + tasks.size()
                                + " tasks they are guesses. The makespan"
                                + " is that of the longest chain of tasks, and executedAt is the time of conversion.",
                        Instant.now(),
                        IntStream.range(0, tasks.size())
                                .mapToDouble(problem::rank)
                                .max()
                                .orElse(0),
                        List.of());
    }

    /** The same tasks and files, less what would tie them to sites: the figures do not depend on that. */
    private static Workflow runnableAnywhere(Workflow workflow) {
        List<Task> tasks = IntStream.range(0, workflow.taskCount())
                .mapToObj(workflow::task)
                .map(task -> new Task(
                        task.id(),
                        task.kind(),
                        task.command(),
                        task.inputs(),
                        task.helpers(),
                        task.outputs(),
                        task.after(),
                        Demand.ONE_CORE,
                        new Policy(List.of(), 0, null, task.policy().repeatable()),
                        task.estimate(),
                        task.location()))
                .toList();
        return Workflow.ofTrace(
                workflow.name(),
                workflow.folder(),
                tasks,
                path -> Optional.of(new InputFile(
                        workflow.input(workflow.findFile(path).orElseThrow()).bytes(), true, Set.of())));
    }

    /** The latest run that ended, as it was measured. */
    public static DocumentBuilder measured(Journal journal, Consumer<String> warnings) throws IOException {
        FinishedRun run = FinishedRun.latest(journal);
        List<Execution> executions = run.executions(journal);
        if (executions.isEmpty()) {
            throw new BadInputException("no task of run " + run.number()
                    + " is recorded as having succeeded, so there is nothing to export");
        }
        String shortfall = "run " + run.number() + " (" + run.status() + ") had " + run.tasks()
                + " tasks, and the trace has " + executions.size();
        if (executions.size() != run.tasks()) {
            warnings.accept(shortfall
                    + (executions.size() < run.tasks()
                            ? ": those whose success is recorded"
                            : ": the journal does not say which of an earlier run's tasks it reused"));
        }
        Map<String, Long> fileBytes = new LinkedHashMap<>();
        Map<String, String> makers = new HashMap<>();
        for (Execution execution : executions) {
            execution.reads().forEach(file -> fileBytes.putIfAbsent(file.path(), file.bytes()));
            for (RecordedFile file : execution.writes()) {
                fileBytes.put(file.path(), file.bytes());
                makers.put(file.path(), execution.task());
            }
        }
        long reused = executions.stream()
                .filter(execution -> execution.run() != run.number())
                .count();

        return new WfFormat(
                        executions.stream()
                                .map(execution -> entry(execution, makers))
                                .toList(),
                        fileBytes)
                .document(
                        run.workflow(),
                        "Measured by Farflow: " + shortfall + ". Of these, " + reused
                                + " were reused, and have the figures of the run that made their outputs.",
                        run.started(),
                        Duration.between(run.started(), run.ended()).toMillis() / 1000.0,
                        executions.stream()
                                .map(Traces::machine)
                                .distinct()
                                .sorted()
                                .toList());
    }

    private static Entry entry(Execution execution, Map<String, String> makers) {
        List<String> inputs = execution.reads().stream().map(RecordedFile::path).toList();
        return new Entry(
                execution.task(),
                execution.kind(),
                inputs.stream()
                        .map(makers::get)
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList(),
                inputs,
                execution.writes().stream().map(RecordedFile::path).toList(),
                execution.seconds(),
                execution.repeatable(),
                Map.of("executedAt", execution.started().toString(), "machines", List.of(machine(execution))));
    }

    /** Nodes of two sites may share a name. */
    private static String machine(Execution execution) {
        return execution.node() + "." + execution.site();
    }
}
