package dev.farflow.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * The unfinished part of a run, as a {@link Problem} that any strategy can plan. Outputs of finished tasks become
 * inputs at the sites that now hold them. Tasks that have started are pinned to their sites, with the time that they
 * still need.
 */
public final class RemainingProblem {
    /** A task that is overdue is still expected to need this share of its time. */
    private static final double LEAST_LEFT = 0.1;

    private final RunSnapshot snapshot;
    private final Problem whole;
    private final Workflow workflow;
    private final int[] tasks;

    public RemainingProblem(Problem original, RunSnapshot snapshot) {
        this.snapshot = snapshot;
        whole = original.revised(snapshot);
        workflow = whole.workflow();
        tasks = IntStream.range(0, workflow.taskCount())
                .filter(task -> !snapshot.finished().get(task))
                .toArray();
    }

    /**
     * Plans the unfinished tasks, and maps the result back to the task numbers of the whole workflow.
     *
     * @param planner takes the remaining problem and the current site of each of its tasks
     */
    public RevisedPlan plan(BiFunction<Problem, int[], Plan> planner) {
        Plan plan = planner.apply(
                problem(),
                Arrays.stream(tasks).map(task -> snapshot.sites()[task]).toArray());
        int[] sites = snapshot.sites().clone();
        int[] nodes = Arrays.stream(sites)
                .map(site -> whole.platform().site(site).nodes().get(0).index())
                .toArray();
        long[] repeats = new long[sites.length];
        for (int i = 0; i < tasks.length; i++) {
            sites[tasks[i]] = plan.sites()[i];
            nodes[tasks[i]] = plan.nodes()[i];
            repeats[tasks[i]] = plan.repeats()[i];
        }
        return new RevisedPlan(whole, new Plan(plan.strategy(), plan.following(), sites, nodes, repeats));
    }

    Problem problem() {
        return whole.part(new Workflow(
                workflow.name(),
                workflow.folder(),
                Arrays.stream(tasks).mapToObj(this::remainingTask).toList(),
                List.of(),
                path -> Optional.of(asInput(workflow.findFile(path).orElseThrow()))));
    }

    private Task remainingTask(int number) {
        Task task = workflow.task(number);
        Site site = whole.platform().site(snapshot.sites()[number]);
        Double elapsed = snapshot.committed().get(number);
        double seconds = whole.seconds(number);
        return new Task(
                task.id(),
                task.kind(),
                task.command(),
                task.inputs(),
                task.helpers(),
                task.outputs(),
                task.after().stream()
                        .filter(id ->
                                !snapshot.finished().get(workflow.findTask(id).orElseThrow()))
                        .toList(),
                task.demand(),
                new Policy(
                        elapsed == null ? task.policy().sites() : List.of(site.name()),
                        0,
                        null,
                        task.policy().repeatable(),
                        task.policy().streams()),
                new Estimate(
                        OptionalDouble.of(
                                elapsed == null
                                        ? seconds
                                        : Math.max(LEAST_LEFT * seconds, seconds - elapsed * site.speed())),
                        Arrays.stream(workflow.writes(number))
                                .mapToObj(whole::bytes)
                                .toList()),
                task.location());
    }

    private InputFile asInput(int file) {
        RunSnapshot.Held held = requireNonNull(snapshot.files().get(file));
        return new InputFile(
                held.bytes(),
                false,
                Set.copyOf(whole.platform().siteNames(held.sites())),
                workflow.producer(file) == Workflow.NO_TASK
                        ? workflow.input(file).hosts()
                        : Set.of());
    }
}
