package dev.farflow.internal.plan;

import com.google.common.base.Suppliers;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.FolderView;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a planner needs to know: a workflow, a platform, each task's expected time and allowed sites, and each file's
 * expected size and initial location. Sets of sites are {@link SiteSets}.
 */
public final class Problem {
    private static final double DEFAULT_SECONDS = 1;
    private static final long DEFAULT_BYTES = 1_000_000;
    private static final int[] NO_NODES = {};

    private final Workflow workflow;
    private final Platform platform;
    private final double[] seconds;
    private final double[] ranks;
    private final long[] allowedSites;
    private final long[] bytes;
    private final long[] holders;
    private final Map<Integer, int[]> holdingNodes = new HashMap<>();
    private final long[] destinations;
    private final Confinement confinement;
    private final Results results;

    private final BitSet guessed = new BitSet();
    private final Measurements measurements;
    private final Supplier<RankOrder> rankOrder;

    private Problem(
            Workflow workflow, Platform platform, Measurements measurements, Map<Integer, RunSnapshot.Held> known) {
        this.measurements = measurements;
        this.workflow = workflow;
        this.platform = platform;
        seconds = new double[workflow.taskCount()];
        ranks = new double[workflow.taskCount()];
        allowedSites = new long[workflow.taskCount()];
        bytes = new long[workflow.fileCount()];
        holders = new long[workflow.fileCount()];
        destinations = new long[workflow.fileCount()];
        findAllowedSites();
        locateInputs();
        locateReplicas();
        confinement = new Confinement(workflow, platform, holders, allowedSites);
        platform.network()
                .guests()
                .forEach((guest, host) -> Arrays.setAll(
                        holders,
                        file -> holders[file] | (SiteSets.contains(holders[file], guest) ? SiteSets.only(host) : 0)));
        results = new Results(workflow, platform, confinement);
        results.files().forEach(file -> destinations[file] = results.sites(file));
        for (int task : workflow.topologicalOrder()) {
            estimate(task, known);
        }
        rankTasks();
        rankOrder = Suppliers.memoize(() -> new RankOrder(ranks));
    }

    /**
     * Builds a problem without measurements: times and sizes that the workflow does not declare get defaults.
     *
     * @throws BadInputException if a task is pinned to an unknown site or fits no node, or a confined file would have to leave its site
     */
    public static Problem of(Workflow workflow, Platform platform) {
        return of(workflow, platform, Measurements.NONE);
    }

    /** Builds a problem in which undeclared times and sizes are estimated from the measurements. */
    public static Problem of(Workflow workflow, Platform platform, Measurements measurements) {
        return new Problem(workflow, platform, measurements, Map.of());
    }

    /** The same problem, estimated again with the snapshot's measurements and real file sizes. */
    Problem revised(RunSnapshot snapshot) {
        return new Problem(workflow, platform, snapshot.measurements(), snapshot.files());
    }

    /** A part of this problem, in which each task and file is bound to the same sites as here. */
    Problem part(Workflow rest) {
        List<Site> sites = platform.sites().stream()
                // The part's tasks all have estimates, but only declared ones can rule a site out.
                .map(site -> site.withConfinement(ConfinementRule.NONE)
                        .withShapes(site.shapes().stream()
                                .map(Shape::withoutTimeLimit)
                                .toList()))
                .toList();
        Problem part = of(rest, new Platform(sites, platform.network(), platform.home(), false, false));
        for (int task = 0; task < rest.taskCount(); task++) {
            part.allowedSites[task] &=
                    allowedSites[workflow.findTask(rest.task(task).id()).orElseThrow()];
            for (int file : rest.writes(task)) {
                part.destinations[file] =
                        destinations[workflow.findFile(rest.path(file)).orElseThrow()];
            }
        }
        return part;
    }

    private void findAllowedSites() {
        Eligibility eligibility = new Eligibility(platform);
        Arrays.setAll(allowedSites, task -> eligibility.sitesFor(workflow.task(task)));
    }

    /** Estimates a task's time and output sizes. Its parents must come first, since both depend on its input size. */
    private void estimate(int number, Map<Integer, RunSnapshot.Held> known) {
        Task task = workflow.task(number);
        Profile profile =
                task.hasFullEstimate() ? null : measurements.find(task).orElse(null);
        if (profile == null && !task.hasFullEstimate()) {
            guessed.set(number);
            profile = measurements.guess(task).orElse(null);
        }
        double inputBytes = 0;
        for (int file : workflow.reads(number)) {
            inputBytes += workflow.isSourceLayer(file) ? 0 : (double) bytes[file];
        }
        seconds[number] =
                task.estimate().seconds().orElse(profile == null ? DEFAULT_SECONDS : profile.seconds(inputBytes));
        List<Long> declared = task.estimate().outputBytes();
        int[] outputs = workflow.writes(number);
        for (int i = 0; i < outputs.length; i++) {
            RunSnapshot.Held real = known.get(outputs[i]);
            if (real != null) {
                bytes[outputs[i]] = real.bytes();
            } else if (!declared.isEmpty()) {
                bytes[outputs[i]] = declared.get(i);
            } else if (guessed.get(number)
                    && FolderView.isSideLayer(task.outputs().get(i))) {
                bytes[outputs[i]] = 0;
            } else {
                bytes[outputs[i]] = profile == null ? DEFAULT_BYTES : profile.bytes(i, inputBytes);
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

    /** Finds the nodes that hold each input. Replicas on nodes outside the platform are ignored. */
    private void locateReplicas() {
        Map<String, Optional<Node>> nodes = new HashMap<>();
        for (int file = 0; file < workflow.fileCount(); file++) {
            if (workflow.producer(file) == Workflow.NO_TASK
                    && !workflow.input(file).hosts().isEmpty()) {
                holdingNodes.put(
                        file,
                        workflow.input(file).hosts().stream()
                                .flatMap(host -> nodes.computeIfAbsent(host, platform::nodeOn).stream())
                                .mapToInt(Node::index)
                                .sorted()
                                .toArray());
            }
        }
    }

    private long findHolders(int file) {
        if (platform.inputsEverywhere() && workflow.isSourceLayer(file)) {
            return platform.sites().stream()
                    .filter(site -> !site.remote())
                    .mapToLong(site -> SiteSets.only(site.index()))
                    .sum();
        }
        if ((platform.inputsEverywhere() && !workflow.isUri(file)) || workflow.isOnEveryNode(file)) {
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
                    "task " + reader.id() + " reads " + workflow.path(file) + ", which none of the sites has; "
                            + (workflow.isUri(file)
                                    ? "name that file system as a site's storage"
                                    : "put it in the workflow's folder or under a site's data"));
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

    /** The task's time at speed 1: as declared, else as measured for its kind, else a guess. */
    public double seconds(int task) {
        return seconds[task];
    }

    /**
     * The task's priority (HEFT's upward rank, without transfers): the seconds along the longest path from its start to
     * the end of the workflow.
     */
    public double rank(int task) {
        return ranks[task];
    }

    public RankOrder rankOrder() {
        return rankOrder.get();
    }

    /** The sites that the task's pin and its confined files allow, and whose nodes it fits. Never empty. */
    public long allowedSites(int task) {
        return allowedSites[task];
    }

    /** The sites at which at least one task may run. */
    public long usableSites() {
        return Arrays.stream(allowedSites).reduce(0, (some, more) -> some | more);
    }

    /**
     * The file's size: the real one if known, else as declared, else as measured for its producer's kind, else a guess.
     */
    public long bytes(int file) {
        return bytes[file];
    }

    /** The sites that have the file at the start, or have a {@linkplain Network#guests guest} with it; none if a task makes it. */
    public long holders(int file) {
        return holders[file];
    }

    /** The sites that themselves have a copy of the user's. */
    public long ownHolders(int file) {
        return workflow.producer(file) == Workflow.NO_TASK ? findHolders(file) : 0;
    }

    /** The numbers of the nodes known to hold a replica at the start, in order. The array must not be written to. */
    public int[] nodesHolding(int file) {
        return holdingNodes.getOrDefault(file, NO_NODES);
    }

    /** The sites that the file has to reach as a result, to be delivered or published there. */
    public long destinations(int file) {
        return destinations[file];
    }

    public Results results() {
        return results;
    }

    public Confinement confinement() {
        return confinement;
    }

    /** Whether the task's time is declared or measured, and not just a guess. */
    public boolean isTimeKnown(int task) {
        return !guessed.get(task) || workflow.task(task).estimate().seconds().isPresent();
    }

    /** How many tasks have a time or a size that was neither declared nor measured. */
    public int guessedTasks() {
        return guessed.cardinality();
    }

    /** The measurements from which the estimates were made. */
    public Measurements measurements() {
        return measurements;
    }
}
