package dev.farflow.internal.core.placement;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.Topology;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.Lifecycle;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.RunningAttempts;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.core.task.TaskState;
import dev.farflow.internal.core.task.TaskTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets an idle site take a task that is queued at another, when that saves more time than its files take to move.
 * A plan leaves sites idle on purpose, to save bytes, so only a site that has fallen behind is relieved.
 */
public final class WorkStealing {
    private static final int MOST_CANDIDATES = 16;

    // A smaller lead, in seconds or as a share of the run so far, is noise.
    private static final double LEAST_LEAD_SECONDS = 0.25;
    private static final double LEAST_LEAD_SHARE = 0.05;

    /** An instance that was taken from a site, and still waits for its inputs. */
    private record Stolen(TaskInstance instance, int from) {}

    private final TaskGraph graph;
    private final Cluster cluster;
    private final Topology topology;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final Lifecycle lifecycle;
    private final Dispatcher dispatcher;
    private final RunningAttempts attempts;
    private final List<Stolen> arriving = new ArrayList<>();
    private SiteLag lag;

    public WorkStealing(RunState state, Lifecycle lifecycle, Dispatcher dispatcher, RunningAttempts attempts) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.topology = cluster.topology();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.lifecycle = lifecycle;
        this.dispatcher = dispatcher;
        this.attempts = attempts;
        this.lag = new SiteLag(cluster);
    }

    public void ended(TaskInstance instance, double seconds) {
        lag.ended(instance, seconds);
    }

    /** For when a new plan has allowed for all that went before. */
    public void reset() {
        lag = new SiteLag(cluster);
    }

    /** Costs time in proportion to the slots, so it is done on a tick and not on every event. */
    public void steal(double now) {
        arriving.removeIf(stolen -> stolen.instance().state() != TaskState.GATHERING);
        Round round = new Round(now);
        IntStream.range(0, topology.siteCount()).forEach(site -> stealFor(site, round));
    }

    private void stealFor(int site, Round round) {
        int free = dispatcher.idleCores(site)
                - arriving.stream()
                        .map(Stolen::instance)
                        .filter(instance -> instance.site() == site)
                        .mapToInt(instance -> instance.demand().cores())
                        .sum();
        while (free > 0) {
            TaskInstance instance = round.bestFor(site);
            if (instance == null) {
                return;
            }
            free -= instance.demand().cores();
            round.backlog[site] += transferSeconds(instance, instance.site(), site);
            lag.handedOver(instance, site);
            arriving.add(new Stolen(instance, instance.site()));
            lifecycle.move(
                    instance,
                    requireNonNull(cluster.worker(site, instance.number(), instance.demand()))
                            .spec()
                            .store());
        }
    }

    /** To bring the inputs that the new site lacks, and to send back the outputs that the old one needs. */
    private double transferSeconds(TaskInstance instance, int from, int to) {
        int task = instance.task();
        long in = Arrays.stream(graph.reads(task))
                .filter(file -> !catalog.isAtSite(file, to))
                .mapToLong(file -> catalog.version(file).bytes())
                .sum();
        long back = IntStream.range(0, graph.writes(task).length)
                .filter(i -> isNeededAt(graph.writes(task)[i], from))
                .mapToLong(i -> tasks.advice(task).outputBytes()[i])
                .sum();
        return secondsToSend(in, from, to) + secondsToSend(back, to, from);
    }

    private boolean isNeededAt(int file, int site) {
        return (graph.file(file).goal() == FileSpec.Goal.DELIVER && topology.home() == site)
                || Arrays.stream(graph.readers(file)).anyMatch(reader -> tasks.at(reader, site) != null);
    }

    private double secondsToSend(long bytes, int from, int to) {
        return topology.network().link(from, to).secondsFor(bytes);
    }

    /** The sites as they stand at one tick. The arrays are by site. */
    private final class Round {
        private final double slowdown = lag.slowdown();
        private final double leastLead;
        private final int[] slots = IntStream.range(0, topology.siteCount())
                .map(site -> Math.max(1, cluster.activeSlots(site)))
                .toArray();

        /** The core-seconds by which the running tasks are overdue. */
        private final double[] overdue = new double[slots.length];

        /** The wait for the next free slot, or NaN if nothing runs. */
        private final double[] nextSlot = new double[slots.length];

        /** The seconds of sending that the stolen tasks still need. */
        private final double[] backlog = new double[slots.length];

        Round(double now) {
            for (Stolen stolen : arriving) {
                backlog[stolen.instance().site()] += transferSeconds(
                        stolen.instance(), stolen.from(), stolen.instance().site());
            }
            leastLead = Math.max(LEAST_LEAD_SECONDS, LEAST_LEAD_SHARE * now);
            Arrays.fill(nextSlot, Double.NaN);
            for (TaskInstance instance : attempts.instances()) {
                int site = instance.site();
                double left = secondsAt(instance, site) - (now - instance.startedAt());
                overdue[site] += instance.demand().cores() * Math.max(0, -left);
                // An overdue task is expected to overrun by as much again.
                nextSlot[site] =
                        Double.isNaN(nextSlot[site]) ? Math.abs(left) : Math.min(nextSlot[site], Math.abs(left));
            }
        }

        @Nullable
        TaskInstance bestFor(int idle) {
            TaskInstance best = null;
            double bestGain = 0;
            for (int busy = 0; busy < slots.length; busy++) {
                double lead = secondsBehind(busy) - secondsBehind(idle);
                if (lead < leastLead || Double.isNaN(nextSlot[busy])) {
                    continue;
                }
                for (TaskInstance instance : dispatcher.queued(busy).leastUrgent(MOST_CANDIDATES)) {
                    if (mayMove(instance, idle) && lead >= secondsAt(instance, idle)) {
                        double gain = Math.min(lead, secondsSaved(instance, busy, idle))
                                - backlog[idle]
                                - transferSeconds(instance, busy, idle);
                        if (gain > bestGain) {
                            best = instance;
                            bestGain = gain;
                        }
                    }
                }
            }
            return best;
        }

        /** One instance of a repeated task, or of a gang, may not move by itself. */
        private boolean mayMove(TaskInstance instance, int to) {
            return tasks.of(instance.task()).size() == 1
                    && tasks.isOpen(instance.task())
                    && !instance.leadsGang()
                    && !graph.staysWithInput(instance.task())
                    && graph.mayRunAt(instance.task(), to)
                    && dispatcher.freeNodeFor(instance, to).isPresent();
        }

        private double secondsBehind(int site) {
            return (lag.coreSecondsBehind(site, slowdown) + overdue[site]) / slots[site];
        }

        private double secondsAt(TaskInstance instance, int site) {
            return slowdown * instance.seconds() / topology.speed(site);
        }

        private double secondsSaved(TaskInstance instance, int busy, int idle) {
            double ahead =
                    slowdown * (dispatcher.queued(busy).coreSeconds() - instance.coreSeconds()) / topology.speed(busy);
            return nextSlot[busy] + ahead / slots[busy] + secondsAt(instance, busy) - secondsAt(instance, idle);
        }
    }
}
