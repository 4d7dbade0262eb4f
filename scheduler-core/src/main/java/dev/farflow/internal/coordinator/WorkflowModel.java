package dev.farflow.internal.coordinator;

import com.google.common.base.Splitter;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskBatch;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.graph.TaskSpec;
import dev.farflow.internal.plan.Executions;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Results;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.plan.StreamGroups;
import dev.farflow.internal.plan.TaskSites;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A workflow and a plan in the core's terms. Tasks and files keep their numbers. */
public final class WorkflowModel {
    private static final int[] NO_TASKS = {};

    private WorkflowModel() {}

    /** The whole workflow as one batch. */
    public static TaskBatch batch(Problem problem, PlatformModel platform) {
        return batch(problem, platform, new TaskGraph(), (site, file) -> true);
    }

    /** What the graph lacks of the workflow. The predicate tells whether a site that should have the user's copy of an input really has it. */
    static TaskBatch batch(
            Problem problem, PlatformModel platform, TaskGraph graph, BiPredicate<Integer, Integer> hasCopy) {
        Workflow workflow = problem.workflow();
        StreamGroups streams = new StreamGroups(problem);
        return new TaskBatch(
                IntStream.range(graph.fileCount(), workflow.fileCount())
                        .mapToObj(file -> streams.isPipe(file)
                                ? file(problem, platform, file, hasCopy).asStream()
                                : file(problem, platform, file, hasCopy))
                        .toList(),
                IntStream.range(graph.taskCount(), workflow.taskCount())
                        .mapToObj(task -> task(problem, task))
                        .toList(),
                new TaskBatch.Edges(workflow::readers, workflow::parents, workflow::children));
    }

    private static TaskSpec task(Problem problem, int number) {
        Workflow workflow = problem.workflow();
        Task task = workflow.task(number);
        int[] after = task.after().isEmpty() ? NO_TASKS : new int[task.after().size()];
        Arrays.setAll(after, i -> workflow.findTask(task.after().get(i)).orElseThrow());
        return new TaskSpec(task, workflow.reads(number), workflow.writes(number), after, problem.allowedSites(number));
    }

    static FileSpec file(Problem problem, PlatformModel platform, int file, BiPredicate<Integer, Integer> hasCopy) {
        List<Integer> userStores = new ArrayList<>();
        for (long left = SiteSets.filter(problem.ownHolders(file), site -> hasCopy.test(site, file));
                left != 0;
                left = SiteSets.rest(left)) {
            int site = SiteSets.first(left);
            userStores.add(platform.dataStore(site)
                    .filter(store -> UserFiles.liesInData(problem, file, site))
                    .orElse(platform.userStore(site)));
        }
        Results results = problem.results();

        return new FileSpec(
                problem.workflow().path(file),
                kind(problem.workflow(), file),
                results.comesHome(file)
                        ? FileSpec.Goal.DELIVER
                        : results.stays(file) ? FileSpec.Goal.KEEP : FileSpec.Goal.NONE,
                List.copyOf(userStores),
                hosts(problem, file),
                results.targets(file).stream().map(platform::publicStores).toList(),
                problem.confinement().closedSites(file));
    }

    private static Set<Host> hosts(Problem problem, int file) {
        if (problem.workflow().producer(file) != Workflow.NO_TASK) {
            return Set.of();
        }
        return problem.workflow().input(file).hosts().stream()
                .map(Splitter.on('/').limit(2)::splitToList)
                .map(parts -> new Host(
                        problem.platform().findSite(parts.get(0)).orElseThrow().index(), parts.get(1)))
                .collect(Collectors.toUnmodifiableSet());
    }

    private static FileSpec.Kind kind(Workflow workflow, int file) {
        if (workflow.isOnEveryNode(file)) {
            return FileSpec.Kind.ON_EVERY_NODE;
        } else if (workflow.isSourceLayer(file)) {
            return FileSpec.Kind.SOURCE_LAYER;
        }
        return workflow.isSideLayer(file) ? FileSpec.Kind.SIDE_LAYER : FileSpec.Kind.STAGED;
    }

    /** For each task. A plan names no node for a repeat, so those are spread over their site's nodes. */
    public static List<TaskAdvice> advice(Problem problem, Plan plan) {
        Executions executions = new Executions(problem);
        executions.load(TaskSites.of(plan));
        List<TaskAdvice> advice = new ArrayList<>();
        for (int task = 0; task < problem.workflow().taskCount(); task++) {
            List<TaskAdvice.Placement> placements = new ArrayList<>(1);
            placements.add(new TaskAdvice.Placement(plan.sites()[task], plan.nodes()[task], executions.rank(task)));
            for (long left = plan.repeats()[task]; left != 0; left = SiteSets.rest(left)) {
                int site = SiteSets.first(left);
                List<Node> there = problem.platform().site(site).nodes();
                placements.add(new TaskAdvice.Placement(
                        site, there.get(task % there.size()).index(), executions.rank(executions.at(task, site))));
            }
            int[] writes = problem.workflow().writes(task);
            long[] bytes = new long[writes.length];
            Arrays.setAll(bytes, i -> problem.bytes(writes[i]));
            advice.add(new TaskAdvice(problem.seconds(task), bytes, List.copyOf(placements)));
        }
        return advice;
    }
}
