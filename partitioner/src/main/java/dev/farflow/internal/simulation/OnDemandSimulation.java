package dev.farflow.internal.simulation;

import static dev.farflow.internal.simulation.NodePool.NO_NODE;
import static dev.farflow.internal.workflow.Workflow.NO_TASK;

import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.site.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Simulates an {@code ON_DEMAND} plan. A ready task queues at the sites that hold most of its input, or for all sites
 * alike if none holds more than another. A free slot takes a task that is queued at its own site, else one of those
 * that any site may have, else one from another site if that is worth its transfer. A task fetches its inputs while it
 * holds its slot. Event {@code t} means that task {@code t} ends.
 */
public final class OnDemandSimulation extends Simulation {
    /** The sites at which some tasks are queued, or none if they are for all alike, and those that may take them. */
    private record Offer(long owners, long takers) {}

    /** The order in which a site looks for work. */
    private enum Source {
        OWN,
        SHARED,
        STOLEN;

        static Source of(Offer offer, int site) {
            return SiteSets.contains(offer.owners(), site) ? OWN : offer.owners() == 0 ? SHARED : STOLEN;
        }
    }

    private record Queue(Offer offer, WaitingTasks tasks) {}

    private final Map<Offer, Queue> queues = new HashMap<>();
    private final List<Queue> occupied = new ArrayList<>();
    private final Link[][] links;
    private final Arrivals arrivals;
    private final double[] heldBytes;

    // Indexed by task.
    private final int[] parentsLeft;
    private final int[] sites;
    private final int[] nodes;

    public OnDemandSimulation(Problem problem) {
        super(problem);
        links = problem.platform().links();
        arrivals = new Arrivals(workflow.fileCount());
        heldBytes = new double[problem.siteCount()];
        parentsLeft = new int[workflow.taskCount()];
        sites = new int[workflow.taskCount()];
        nodes = new int[workflow.taskCount()];
    }

    public void run() {
        reset();
        arrivals.reset();
        for (int task = 0; task < workflow.taskCount(); task++) {
            parentsLeft[task] = workflow.parents(task).length;
            if (parentsLeft[task] == 0) {
                enqueue(task);
            }
        }
        playToEnd();
    }

    /** The site at which each task ran. */
    public int[] sites() {
        return sites.clone();
    }

    /** The node on which each task ran. */
    public int[] nodes() {
        return nodes.clone();
    }

    @Override
    void handle(int task) {
        pools[sites[task]].release(nodes[task], task);
        for (int file : workflow.writes(task)) {
            for (long left = problem.destinations(file); left != 0; left = SiteSets.rest(left)) {
                fetch(file, SiteSets.first(left));
            }
        }
        for (int child : workflow.children(task)) {
            if (--parentsLeft[child] == 0) {
                enqueue(child);
            }
        }
    }

    private void enqueue(int task) {
        Arrays.fill(heldBytes, 0);
        for (int file : workflow.reads(task)) {
            for (long left = origins(file) | arrivals.sitesReachedBy(file, now);
                    left != 0;
                    left = SiteSets.rest(left)) {
                heldBytes[SiteSets.first(left)] += problem.bytes(file);
            }
        }
        Queue queue = queues.computeIfAbsent(
                offerOf(task), offer -> new Queue(offer, new WaitingTasks(problem::rank, demands)));
        if (queue.tasks().isEmpty()) {
            occupied.add(queue);
        }
        queue.tasks().add(task);
    }

    private Offer offerOf(int task) {
        long allowed = problem.allowedSites(task);
        long richest = SiteSets.highest(allowed, site -> heldBytes[site]);
        if (richest == allowed && Long.bitCount(allowed) > 1) {
            return new Offer(0, allowed);
        }
        int own = SiteSets.first(richest);
        return new Offer(
                richest,
                SiteSets.filter(
                        allowed,
                        site -> !problem.isTimeKnown(task)
                                || (heldBytes[own] - heldBytes[site]) / links[own][site].bytesPerSecond()
                                        <= problem.seconds(task) / speeds[own]));
    }

    /** Lets every site take from its own queue before any site steals. */
    @Override
    void dispatch() {
        for (Source source : Source.values()) {
            for (int site = 0; site < pools.length && !occupied.isEmpty(); site++) {
                fill(site, source);
            }
        }
    }

    private void fill(int site, Source source) {
        int node = pools[site].nextFree(NO_NODE);
        if (source == Source.STOLEN && node != NO_NODE && hasQueued(site)) {
            return;
        }
        while (node != NO_NODE && !occupied.isEmpty()) {
            if (!startFirstFitting(site, node, source)) {
                node = pools[site].nextFree(node);
            }
        }
    }

    private boolean hasQueued(int site) {
        return occupied.stream().anyMatch(queue -> Source.of(queue.offer(), site) == Source.OWN);
    }

    private boolean startFirstFitting(int site, int node, Source source) {
        int first = NO_TASK;
        int from = 0;
        for (int i = 0; i < occupied.size(); i++) {
            Queue queue = occupied.get(i);
            if (Source.of(queue.offer(), site) == source
                    && SiteSets.contains(queue.offer().takers(), site)) {
                int task = queue.tasks().earlier(first, queue.tasks().firstFitting(pools[site].room(node)));
                from = task == first ? from : i;
                first = task;
            }
        }
        if (first == NO_TASK) {
            return false;
        }
        WaitingTasks tasks = occupied.get(from).tasks();
        tasks.remove(first);
        if (tasks.isEmpty()) {
            occupied.remove(from);
        }
        start(first, site, node);
        return true;
    }

    private void start(int task, int site, int idleNode) {
        sites[task] = site;
        nodes[task] = pools[site].chooseNode(task, idleNode, nodes);
        pools[site].occupy(nodes[task], task);
        double start = now;
        for (int file : workflow.reads(task)) {
            start = Math.max(start, fetch(file, site));
        }
        events.add(start + problem.seconds(task) / speeds[site], task);
    }

    /** Sends the file to the site unless it is already there or on its way. Returns the time when it is available. */
    private double fetch(int file, int site) {
        long origins = origins(file);
        if (SiteSets.contains(origins, site)) {
            return now;
        }
        double arrival = arrivals.time(file, site);
        if (Double.isInfinite(arrival)) {
            arrival = wideArea.send(problem.bytes(file), wideArea.bestSource(origins, site), site, now);
            arrivals.add(file, site, arrival);
        }
        return arrival;
    }

    /** The sites that made the file or had it at the start. */
    private long origins(int file) {
        int producer = workflow.producer(file);
        return producer == NO_TASK ? problem.holders(file) : SiteSets.only(sites[producer]);
    }
}
