package dev.farflow.internal.search;

import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.TaskSites;
import dev.farflow.internal.simulation.FixedSimulation;

/** Simulates placements, and offers each to a {@link ParetoFrontier}. Not thread-safe. */
final class PlanEvaluator {
    private final FixedSimulation simulation;
    private final ParetoFrontier frontier;
    private final long[] noRepeats;

    PlanEvaluator(Problem problem, ParetoFrontier frontier) {
        simulation = FixedSimulation.withoutNodes(problem);
        this.frontier = frontier;
        noRepeats = new long[problem.workflow().taskCount()];
    }

    /** Whether placements without repeats take the simulator's quick path. */
    boolean isQuick() {
        return simulation.isUniform();
    }

    Candidate evaluate(int[] sites) {
        return evaluate(new TaskSites(sites, noRepeats), 0);
    }

    /** Simulates a placement with repeats. {@code surcharge} is the penalty for the repeated work, in bytes. */
    Candidate evaluate(TaskSites taskSites, double surcharge) {
        simulation.run(taskSites);
        Candidate candidate = new Candidate(
                taskSites, (double) simulation.crossSiteBytes() + surcharge, simulation.makespanSeconds());
        frontier.offer(candidate);
        return candidate;
    }

    /** How far the last simulated placement missed the deadline. */
    double lateness() {
        return simulation.lateness(frontier.deadline());
    }
}
