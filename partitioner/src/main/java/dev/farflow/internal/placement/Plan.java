package dev.farflow.internal.placement;

import dev.farflow.internal.simulation.FixedSimulation;
import java.util.List;
import java.util.Map;

/**
 * Where each task is to run. The arrays are indexed by task and must not be written to.
 *
 * @param sites each task's site
 * @param nodes each task's node, by its number in the platform
 * @param repeats for a task that runs at several sites, the further ones
 */
public record Plan(
        String strategy, Following following, int[] sites, int[] nodes, Map<Integer, List<Integer>> repeats) {
    /** A plan that runs each task once at the given site, on the node that a simulation predicts. */
    static Plan fixed(String strategy, Problem problem, int[] sites) {
        FixedSimulation simulation = new FixedSimulation(problem);
        simulation.run(sites);
        return new Plan(strategy, Following.FIXED, sites, simulation.nodes(), Map.of());
    }

    /** How strictly a run keeps to the plan. */
    public enum Following {
        /** Every task runs at its planned site, and files are sent toward their readers as soon as they exist. */
        FIXED,
        /**
         * The sites are only a prediction: a ready task queues where most of its input lies, an idle site steals,
         * and files move once a task has a slot.
         */
        ON_DEMAND
    }
}
