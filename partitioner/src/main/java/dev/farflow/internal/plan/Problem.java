package dev.farflow.internal.plan;

import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.List;

/** A workflow and a platform, with a number for all that a planner asks about. Sets of sites are {@link SiteSets}. */
public final class Problem {
    private static final double DEFAULT_SECONDS = 1;
    private static final long DEFAULT_BYTES = 1_000_000;

    private final Workflow workflow;
    private final Platform platform;
    private final double[] seconds;
    private final double[] ranks;
    private final long[] allowedSites;
    private final long[] bytes;
    private final long[] holders;
    private final boolean[] comesHome;

    private Problem(Workflow workflow, Platform platform) {
        this.workflow = workflow;
        this.platform = platform;
        seconds = new double[workflow.taskCount()];
        ranks = new double[workflow.taskCount()];
        allowedSites = new long[workflow.taskCount()];
        bytes = new long[workflow.fileCount()];
        holders = new long[workflow.fileCount()];
        comesHome = new boolean[workflow.fileCount()];
        measureTasks();
        rankTasks();
        locateInputs();
        for (int file : workflow.results()) {
            comesHome[file] = platform.resultsComeHome() && workflow.producer(file) != Workflow.NO_TASK;
        }
    }

    /**
     * Puts numbers to a workflow.
     *
     * @throws BadInputException if a task is pinned to an unknown site or fits no node
     */
    public static Problem of(Workflow workflow, Platform platform) {
        return new Problem(workflow, platform);
    }

    private void measureTasks() {
        Eligibility eligibility = new Eligibility(platform);
        for (int task = 0; task < workflow.taskCount(); task++) {
            allowedSites[task] = eligibility.sitesFor(workflow.task(task));
            Estimate estimate = workflow.task(task).estimate();
            seconds[task] = estimate.seconds().orElse(DEFAULT_SECONDS);
            List<Long> sizes = estimate.outputBytes();
            int[] outputs = workflow.writes(task);
            for (int i = 0; i < outputs.length; i++) {
                bytes[outputs[i]] = sizes.isEmpty() ? DEFAULT_BYTES : sizes.get(i);
            }
        }
    }

    private void rankTasks() {
        int[] order = workflow.topologicalOrder();
        for (int i = order.length - 1; i >= 0; i--) {
            int task = order[i];
            double longestAfter = 0;
            for (int child : workflow.children(task)) {
                longestAfter = Math.max(longestAfter, ranks[child]);
            }
            ranks[task] = seconds[task] + longestAfter;
        }
    }

    private void locateInputs() {
        for (int file = 0; file < workflow.fileCount(); file++) {
            if (workflow.producer(file) == Workflow.NO_TASK) {
                bytes[file] = workflow.input(file).bytes();
                holders[file] = findHolders(file);
            }
        }
    }

    private long findHolders(int file) {
        if (platform.inputsEverywhere() || workflow.isReadInPlace(file)) {
            return SiteSets.all(siteCount());
        }
        InputFile input = workflow.input(file);
        long found = input.atHome() ? SiteSets.only(platform.home()) : 0;
        for (Site site : platform.sites()) {
            if (input.sites().contains(site.name())) {
                found |= SiteSets.only(site.index());
            }
        }
        if (found == 0) {
            Task reader = workflow.task(workflow.readers(file)[0]);
            throw new BadInputException(
                    reader.location(),
                    "task " + reader.id() + " reads " + workflow.path(file)
                            + ", which none of the sites has; put it in the workflow's folder or under a site's data");
        }
        return found;
    }

    public Workflow workflow() {
        return workflow;
    }

    public Platform platform() {
        return platform;
    }

    public int siteCount() {
        return platform.sites().size();
    }

    /** The task's time at speed 1: its estimate, else a default that is the same for all. */
    public double seconds(int task) {
        return seconds[task];
    }

    /** Seconds from the task's start to the workflow's end, were slots and links free. */
    public double rank(int task) {
        return ranks[task];
    }

    /** The order in which ready tasks are taken: the highest rank first, then the lowest number. */
    public boolean goesBefore(int task, int other) {
        return ranks[task] > ranks[other] || (ranks[task] == ranks[other] && task < other);
    }

    /** The sites that the task's pin allows and whose nodes it fits. Never empty. */
    public long allowedSites(int task) {
        return allowedSites[task];
    }

    /** An input's real size, else the producer's estimate, else a default that is the same for all. */
    public long bytes(int file) {
        return bytes[file];
    }

    /** The sites that have the file at the start; none if a task makes it. */
    public long holders(int file) {
        return holders[file];
    }

    /** Whether the file is a result that has to be delivered to the home site. */
    public boolean comesHome(int file) {
        return comesHome[file];
    }
}
