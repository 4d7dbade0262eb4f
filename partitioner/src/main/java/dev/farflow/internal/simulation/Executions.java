package dev.farflow.internal.simulation;

import dev.farflow.internal.plan.SiteSets;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Numbers the executions of a plan. The one at a task's planned site has the task's own number; its repeats at other
 * sites follow the last task.
 */
final class Executions {
    private final int taskCount;
    private final long[] runsAt;
    private final int[] firstRepeat;
    private int[] tasks;
    private int[] sites;
    private int count;

    Executions(int taskCount) {
        this.taskCount = taskCount;
        runsAt = new long[taskCount];
        firstRepeat = new int[taskCount];
        tasks = IntStream.range(0, taskCount).toArray();
        sites = new int[taskCount];
    }

    /** Takes each task's planned site, and the set of the further sites at which it runs. */
    void load(int[] plannedSites, long[] repeats) {
        count = taskCount;
        for (int task = 0; task < taskCount; task++) {
            sites[task] = plannedSites[task];
            runsAt[task] = SiteSets.only(sites[task]) | repeats[task];
            firstRepeat[task] = count;
            for (long left = repeats[task] & ~SiteSets.only(sites[task]); left != 0; left = SiteSets.rest(left)) {
                if (count == tasks.length) {
                    tasks = Arrays.copyOf(tasks, 2 * count);
                    sites = Arrays.copyOf(sites, 2 * count);
                }
                tasks[count] = task;
                sites[count++] = SiteSets.first(left);
            }
        }
    }

    int count() {
        return count;
    }

    int task(int execution) {
        return tasks[execution];
    }

    int site(int execution) {
        return sites[execution];
    }

    /** Every site at which the task runs. */
    long sitesOf(int task) {
        return runsAt[task];
    }

    /** The task's execution at one of {@link #sitesOf its sites}. */
    int at(int task, int site) {
        if (site == sites[task]) {
            return task;
        }
        long lowerRepeats = runsAt[task] & ~SiteSets.only(sites[task]) & (SiteSets.only(site) - 1);
        return firstRepeat[task] + Long.bitCount(lowerRepeats);
    }
}
