package dev.farflow.internal.plan;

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
