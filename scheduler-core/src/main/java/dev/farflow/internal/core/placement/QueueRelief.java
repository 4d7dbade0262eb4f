package dev.farflow.internal.core.placement;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.Pool;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.Durations;
import dev.farflow.internal.core.task.Lifecycle;
import dev.farflow.internal.core.task.ReadyQueue;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.core.task.TaskState;
import dev.farflow.internal.core.task.TaskTable;
import dev.farflow.internal.plan.SiteSets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Moves work from a site that waits for nodes to one that is idle, where it then ends sooner with its transfers counted.
 * An idle site that has no node of its own yet is asked for one, and the work stays where it is until that has come.
 */
public final class QueueRelief {
    private static final int MOST_CANDIDATES = 16;

    /** An instance that could move, and how long the missing nodes would hold it up where it is. */
    private record Candidate(TaskInstance instance, double delay) {}

    /** An instance that was moved, and how long its inputs take on the link. */
    private record Moved(TaskInstance instance, double seconds) {}

    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final Lifecycle lifecycle;
    private final Dispatcher dispatcher;
    private final Durations durations;
    private final List<Moved> arriving = new ArrayList<>();
    private final Map<Integer, TaskInstance> standby = new HashMap<>();

    public QueueRelief(RunState state, Lifecycle lifecycle, Dispatcher dispatcher, Durations durations) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.lifecycle = lifecycle;
        this.dispatcher = dispatcher;
        this.durations = durations;
    }

    /** An instance elsewhere that would end sooner if the site had one more node. */
    public Optional<TaskInstance> wouldTake(int site) {
        return Optional.ofNullable(standby.get(site));
    }

    public void relieve(double now) {
        arriving.removeIf(moved -> moved.instance().state() != TaskState.GATHERING || !canGather(moved.instance()));
        standby.clear();
        Map<Integer, Double> waits = new TreeMap<>();
        cluster.pools()
                .filter(pool -> pool.spec().size().cores() > 0)
                .forEach(pool -> pool.expectedWait(now)
                        .ifPresent(wait -> waits.merge(pool.spec().site(), wait, Math::min)));
        waits.keySet()
                .removeIf(site -> dispatcher.queued(site).isEmpty()
                        && dispatcher.gathering(site).isEmpty());
        for (int site = 0; !waits.isEmpty() && site < cluster.topology().siteCount(); site++) {
            if (dispatcher.queued(site).isEmpty() && (!waits.containsKey(site) || dispatcher.idleCores(site) > 0)) {
                relieveAt(site, waits);
            }
        }
    }

    private void relieveAt(int idle, Map<Integer, Double> waits) {
        int free = dispatcher.idleCores(idle)
                - arrivingAt(idle)
                        .mapToInt(moved -> moved.instance().demand().cores())
                        .sum();
        while (free > 0) {
            Optional<TaskInstance> best = best(
                    idle,
                    waits,
                    0,
                    instance -> dispatcher.freeNodeFor(instance, idle).isPresent());
            if (best.isEmpty()) {
                break;
            }
            TaskInstance instance = best.get();
            free -= instance.demand().cores();
            arriving.add(new Moved(instance, secondsToFetch(instance, idle)));
            lifecycle.move(
                    instance,
                    requireNonNull(cluster.worker(idle, instance.number(), instance.demand()))
                            .spec()
                            .store());
        }
        for (Pool pool : cluster.poolsAt(idle)) {
            if (pool.spec().elastic() && dispatcher.idleCores(idle) == 0 && !standby.containsKey(idle)) {
                best(
                                idle,
                                waits,
                                pool.typicalWait(),
                                instance -> pool.serves(instance.demand(), durations.required(instance, idle)))
                        .ifPresent(instance -> standby.put(idle, instance));
            }
        }
    }

    private Stream<Moved> arrivingAt(int site) {
        return arriving.stream().filter(moved -> moved.instance().site() == site);
    }

    /** The instance that gains most by moving to a site at which it could start after a wait. */
    private Optional<TaskInstance> best(
            int idle, Map<Integer, Double> waits, double waitThere, Predicate<TaskInstance> fits) {
        double before = waitThere + arrivingAt(idle).mapToDouble(Moved::seconds).sum();
        TaskInstance best = null;
        double bestGain = 0;
        for (Map.Entry<Integer, Double> site : waits.entrySet()) {
            for (Candidate candidate : candidates(
                    site.getKey(), site.getValue(), first -> graph.mayRunAt(first.task(), idle) && fits.test(first))) {
                TaskInstance instance = candidate.instance();
                double gain =
                        candidate.delay() + secondsAt(instance, instance.site()) - before - secondsAt(instance, idle);
                if (gain > bestGain
                        && !awaitsAStore(instance)
                        && tasks.at(instance.task(), idle) == null
                        && fits.test(instance)) {
                    best = instance;
                    bestGain = gain;
                }
            }
        }
        return Optional.ofNullable(best);
    }

    /** Wherever it goes, it has to wait for the node that has its input. */
    private boolean awaitsAStore(TaskInstance instance) {
        return Arrays.stream(graph.reads(instance.task()))
                .anyMatch(file ->
                        !catalog.isReachable(file) && catalog.awaitedSite(file).isPresent());
    }

    /** One whose input is lost must not count against the slots that making it again needs. */
    private boolean canGather(TaskInstance instance) {
        return Arrays.stream(graph.reads(instance.task()))
                .allMatch(file -> catalog.isKnown(file) && (!catalog.needsStaging(file) || catalog.isReachable(file)));
    }

    private List<Candidate> candidates(int site, double wait, Predicate<TaskInstance> mayMove) {
        List<Candidate> found = new ArrayList<>();
        for (ReadyQueue queue : List.of(dispatcher.queued(site), dispatcher.gathering(site))) {
            for (ReadyQueue.Group group :
                    queue.groups().filter(some -> mayMove.test(some.first())).toList()) {
                boolean stuck = cluster.worker(site, 0, group.first().demand()) == null;
                double delay = stuck ? wait : delayAmongWorkers(site, wait, group.first());
                (stuck ? group.mostUrgentFirst() : group.leastUrgentFirst())
                        .limit(Math.max(1, MOST_CANDIDATES - found.size()))
                        .forEach(instance -> found.add(new Candidate(instance, delay)));
            }
        }
        return found;
    }

    /** The site has some of its nodes, and those may be done with the whole queue before the others come. */
    private double delayAmongWorkers(int site, double wait, TaskInstance typical) {
        double slots = cluster.activeSlots(site);
        double missing = cluster.poolsAt(site).stream()
                .mapToDouble(pool ->
                        (double) pool.requested().size() * pool.spec().size().cores())
                .sum();
        double queueSeconds =
                dispatcher.queued(site).coreSeconds() / cluster.topology().speed(site) / slots;
        return Math.min(wait * missing / (missing + slots), queueSeconds + durations.expected(typical, site));
    }

    /** To bring the instance's inputs to the site, run it there, and send its outputs where they are needed. */
    private double secondsAt(TaskInstance instance, int site) {
        double seconds = secondsToFetch(instance, site) + durations.expected(instance, site);
        int[] writes = graph.writes(instance.task());
        for (int i = 0; i < writes.length; i++) {
            long bytes = tasks.advice(instance.task()).outputBytes()[i];
            for (long left = destinations(writes[i]); left != 0; left = SiteSets.rest(left)) {
                seconds += secondsToSend(bytes, site, SiteSets.first(left));
            }
        }
        return seconds;
    }

    private double secondsToFetch(TaskInstance instance, int site) {
        double seconds = 0;
        for (int file : graph.reads(instance.task())) {
            if (catalog.isKnown(file) && catalog.needsStaging(file)) {
                long bytes = catalog.version(file).bytes();
                seconds += catalog.holders(file)
                        .mapToDouble(store ->
                                secondsToSend(bytes, cluster.store(store).site(), site))
                        .min()
                        .orElse(0);
            }
        }
        return seconds;
    }

    private long destinations(int file) {
        long sites = graph.file(file).goal() == FileSpec.Goal.DELIVER
                ? SiteSets.only(cluster.topology().home())
                : 0;
        for (int reader : graph.readers(file)) {
            sites |= SiteSets.only(tasks.first(reader).site());
        }
        return sites;
    }

    private double secondsToSend(long bytes, int from, int to) {
        return from == to ? 0 : cluster.topology().network().link(from, to).secondsFor(bytes);
    }
}
