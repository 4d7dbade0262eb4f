package dev.farflow.internal.coordinator;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.RemainingProblem;
import dev.farflow.internal.plan.RunSnapshot;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.simulation.Simulator;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The plan with which a run begins. It covers the whole workflow, and a reused task has the site where it last ran.
 *
 * @param prediction for the tasks that are not reused; on one site, nothing is predicted
 */
record InitialPlan(Plan plan, Prediction prediction) {
    /** Has the planner place the tasks that may run, given where the outputs of the others lie. */
    static InitialPlan of(RunScan scan, Problem problem, Function<Problem, Plan> planner) {
        BitSet reused = new BitSet();
        scan.past.candidates().keySet().stream()
                .filter(task -> scan.forecast().isReused(task))
                .forEach(reused::set);
        if (reused.isEmpty()) {
            return predict(problem, planner);
        }
        int[] sites = IntStream.range(0, scan.graph.taskCount())
                .map(task -> earlierSite(scan, problem, task))
                .toArray();
        RunSnapshot snapshot = new RunSnapshot(
                problem.measurements(),
                sites,
                reused,
                Map.of(),
                heldFiles(scan, problem.platform().network(), reused, sites));
        List<InitialPlan> rest = new ArrayList<>(1);
        Plan plan = new RemainingProblem(problem, snapshot)
                .plan((remainder, unused) -> {
                    rest.add(predict(remainder, planner));
                    return rest.get(0).plan();
                })
                .plan();
        return new InitialPlan(withSpread(plan, problem, reused), rest.get(0).prediction());
    }

    /** The baseline's plan, unless the workflow has grown since. */
    static InitialPlan resumed(RunScan scan, Baseline baseline, Function<Problem, Plan> planner) {
        Plan first = baseline.plan();
        Plan now = baseline.covers(scan.graph.taskCount() - 1)
                ? first
                : of(scan, scan.problem, planner).plan();
        return new InitialPlan(
                new Plan(first.strategy(), first.following(), now.sites(), now.nodes(), now.repeats()),
                baseline.prediction());
    }

    /** A reused task may still run, for a lost output, so those are spread over their site's nodes. */
    static Plan withSpread(Plan plan, Problem problem, BitSet reused) {
        int[] nodes = plan.nodes().clone();
        reused.stream().forEach(task -> {
            List<Node> there = problem.platform().site(plan.sites()[task]).nodes();
            nodes[task] = there.get(task % there.size()).index();
        });
        return new Plan(plan.strategy(), plan.following(), plan.sites(), nodes, plan.repeats());
    }

    private static InitialPlan predict(Problem problem, Function<Problem, Plan> planner) {
        Plan plan = planner.apply(problem);
        return new InitialPlan(
                plan,
                problem.siteCount() == 1 ? new Prediction(0, 0, new long[1][1]) : Simulator.predict(problem, plan));
    }

    /** The site where the task last ran, if it may still run there, or else any where it may. */
    static int earlierSite(RunScan scan, Problem problem, int task) {
        long allowed = problem.allowedSites(task);
        return Optional.ofNullable(scan.past.candidates().get(task))
                .flatMap(last -> scan.problem.platform().findSite(last.site()))
                .map(Site::index)
                .filter(site -> SiteSets.contains(allowed, site))
                .orElse(SiteSets.first(allowed));
    }

    /** Where the existing inputs of the remaining tasks lie. One that is lost would be made again where it was. */
    static Map<Integer, RunSnapshot.Held> heldFiles(RunScan scan, Network network, BitSet reused, int[] sites) {
        TaskGraph graph = scan.graph;
        Map<Integer, RunSnapshot.Held> held = new HashMap<>();
        IntStream.range(0, graph.taskCount())
                .filter(task -> !reused.get(task))
                .flatMap(task -> Arrays.stream(graph.reads(task)))
                .distinct()
                .filter(file -> graph.isInput(file) || reused.get(graph.producer(file)))
                .forEach(file -> {
                    Version version = scan.forecast().version(file).orElseThrow();
                    long holders = scan.sitesWith(file, version);
                    for (long left = holders; left != 0; left = SiteSets.rest(left)) {
                        holders |= SiteSets.only(network.location(SiteSets.first(left)));
                    }
                    held.put(
                            file,
                            new RunSnapshot.Held(
                                    version.bytes(),
                                    holders == 0 ? SiteSets.only(sites[graph.producer(file)]) : holders));
                });
        return held;
    }
}
