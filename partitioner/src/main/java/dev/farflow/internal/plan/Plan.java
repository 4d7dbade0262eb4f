package dev.farflow.internal.plan;

import java.util.stream.IntStream;

/**
 * Where each task is to run. The arrays are indexed by task and must not be written to.
 *
 * @param sites each task's primary site
 * @param nodes each task's node at its primary site, by its number in the platform
 * @param repeats for each task, the further sites at which it runs as well, as a {@link SiteSets} set
 */
public record Plan(String strategy, Following following, int[] sites, int[] nodes, long[] repeats) {
    /** A plan that runs each task at one site only. */
    public static Plan withoutRepeats(String strategy, Following following, int[] sites, int[] nodes) {
        return new Plan(strategy, following, sites, nodes, new long[sites.length]);
    }

    /** Every site at which the task runs, as a {@link SiteSets} set. */
    public long sitesOf(int task) {
        return SiteSets.only(sites[task]) | repeats[task];
    }

    public boolean isRepeated(int task) {
        return repeats[task] != 0;
    }

    /** The tasks that run at more than one site, in ascending order. */
    public IntStream repeatedTasks() {
        return IntStream.range(0, repeats.length).filter(this::isRepeated);
    }

    /** How strictly a run keeps to the plan. */
    public enum Following {
        /** Every task runs at its planned site, and files are sent toward their readers as soon as they exist. */
        FIXED,
        /**
         * The sites are only a prediction. A ready task queues at the site that holds most of its input, idle sites
         * steal queued tasks that are worth their transfer, and a task's inputs are fetched once it has a slot.
         */
        ON_DEMAND
    }
}
