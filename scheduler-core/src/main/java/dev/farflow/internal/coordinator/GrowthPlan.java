package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.RemainingProblem;
import dev.farflow.internal.plan.RevisedPlan;
import dev.farflow.internal.plan.RunSnapshot;
import dev.farflow.internal.plan.SiteSets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plans the tasks that a run has gained, together with those that it has yet to start. */
record GrowthPlan(
        RunScan scan, Submission submission, @Nullable PlanOptions replanning) {
    /**
     * Advice for every task. Unless the run may plan again, the earlier ones keep their sites.
     *
     * @param before the run as it stands without the new tasks
     */
    List<TaskAdvice> advise(RunSnapshot before) {
        Problem problem = scan.problem;
        int first = before.sites().length;
        int[] sites = Arrays.copyOf(before.sites(), scan.graph.taskCount());
        BitSet reused = new BitSet();
        for (int task = first; task < sites.length; task++) {
            sites[task] = InitialPlan.earlierSite(scan, problem, task);
            reused.set(
                    task,
                    scan.past.candidates().containsKey(task) && scan.forecast().isReused(task));
        }
        Map<Integer, RunSnapshot.Held> files =
                InitialPlan.heldFiles(scan, problem.platform().network(), reused, sites);
        files.putAll(before.files());
        Map<Integer, Double> committed = new HashMap<>(before.committed());
        for (int task = 0; task < sites.length; task++) {
            long holders = scan.graph.staysWithInput(task) ? holders(task, files) : 0;
            if (holders != 0) {
                sites[task] = SiteSets.first(holders);
            }
            if (holders != 0 || (replanning == null && task < first)) {
                committed.putIfAbsent(task, 0.0);
            }
        }
        BitSet finished = (BitSet) before.finished().clone();
        finished.or(reused);
        RevisedPlan revised = new RemainingProblem(
                        problem, new RunSnapshot(before.measurements(), sites, finished, committed, files))
                .plan((rest, current) -> replanning == null
                        ? submission.plan(rest)
                        : submission.planOrMakeDo(rest, () -> Planner.replan(rest, replanning, current)));
        return WorkflowModel.advice(revised.problem(), InitialPlan.withSpread(revised.plan(), problem, reused));
    }

    private long holders(int task, Map<Integer, RunSnapshot.Held> files) {
        RunSnapshot.Held input = files.get(scan.graph.firstInput(task));
        return input == null ? 0 : input.sites() & scan.problem.allowedSites(task);
    }
}
