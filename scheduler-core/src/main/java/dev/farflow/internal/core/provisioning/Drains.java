package dev.farflow.internal.core.provisioning;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.ReplicaRequest;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.Lifecycle;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.RunningAttempts;
import dev.farflow.internal.core.task.TaskTable;
import dev.farflow.internal.core.task.WaitingRequests;
import dev.farflow.internal.plan.SiteSets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Sees nodes out. A draining node starts nothing, hands on the files that would be lost with it, and is then released. */
public final class Drains {
    /** What a hand-over within a site is taken to manage, in order to begin it in time. */
    private static final double HANDOVER_BYTES_PER_SECOND = 100e6;

    private static final double MOST_HANDOVER_SHARE = 0.25;

    private final class Handover {
        final ClusterNode node;
        final Set<SpareCopy> underWay = new LinkedHashSet<>();
        /** Their copies failed. They are made again if they are needed, as after any loss. */
        final Set<Integer> givenUp = new HashSet<>();

        int attemptsAtLastLook = -1;
        /** It has files to hand on, and the node that can take them is being started. */
        boolean awaitsHeir;

        Handover(ClusterNode node) {
            this.node = node;
        }

        boolean isUnderWay() {
            underWay.removeIf(request -> !request.isLive());
            return !underWay.isEmpty();
        }

        /** Returns whether any file is on its way. */
        boolean proceed(IntPredicate isNeeded) {
            int running = attempts.countOn(node);
            if (!isUnderWay()
                    && (running == 0 || running != attemptsAtLastLook)
                    && !node.spec().store().durable()) {
                attemptsAtLastLook = running;
                int[] files = Arrays.stream(catalog.filesIn(node.store()))
                        .filter(file -> !givenUp.contains(file) && isNeeded.test(file))
                        .toArray();
                ClusterNode heir = files.length == 0 ? null : heirOf(node);
                awaitsHeir = files.length > 0 && heir == null && cluster.restartsANode(node.site());
                for (int i = 0; heir != null && i < files.length; i++) {
                    send(files[i], heir);
                }
            }
            return !underWay.isEmpty();
        }

        private void send(int file, ClusterNode heir) {
            SpareCopy copy = new SpareCopy(catalog, file, node, heir, cause -> {
                if (givenUp.isEmpty() && !cause.isEmpty()) {
                    steps.tell("node " + node.name() + " could not hand " + graph.path(file) + " on to " + heir.name()
                            + ": " + cause);
                }
                givenUp.add(file);
            });
            if (!transfers.request(new ReplicaRequest(
                    file, ReplicaRequest.Scope.STORE, heir.spec().store(), copy))) {
                underWay.add(copy);
            }
        }
    }

    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final StepQueue steps;
    private final TransferScheduler transfers;
    private final Dispatcher dispatcher;
    private final RunningAttempts attempts;
    private final Lifecycle lifecycle;
    private final WaitingRequests waiting;
    private final Map<ClusterNode, Handover> handovers = new LinkedHashMap<>();
    private final Map<ClusterNode, Handover> ofResults = new LinkedHashMap<>();

    public Drains(
            RunState state,
            TransferScheduler transfers,
            Dispatcher dispatcher,
            RunningAttempts attempts,
            Lifecycle lifecycle,
            WaitingRequests waiting) {

        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.steps = state.steps();
        this.transfers = transfers;
        this.dispatcher = dispatcher;
        this.attempts = attempts;
        this.lifecycle = lifecycle;
        this.waiting = waiting;
    }

    public void begin(ClusterNode node) {
        if (!node.isActive()) {
            return;
        }
        cluster.drain(node);
        dispatcher.refresh(node);
        handovers.put(node, new Handover(node));
        lifecycle.unstage(node);
        if (node.pool() == null) {
            lifecycle.leaveIfUnserved(node.site());
        }
        if (!cluster.hasWorker(node.site())) {
            waiting.reviewAll();
        }
    }

    /** Drains the nodes whose time is nearly up, and returns the elastic ones that have nothing more to do. */
    public List<ClusterNode> tick() {
        cluster.workers().filter(this::isNearlyOver).toList().forEach(this::begin);
        handovers.keySet().removeIf(node -> !node.isLive());
        return handovers.values().stream()
                .filter(handover ->
                        !handover.proceed(file -> wouldBeMissed(file, handover.node)) && !handover.awaitsHeir)
                .map(handover -> handover.node)
                .filter(node -> node.isElastic() && attempts.countOn(node) == 0 && !transfers.involves(node))
                .toList();
    }

    private boolean isNearlyOver(ClusterNode node) {
        double left = node.secondsLeft(steps.now());
        return left != NodeSpec.NEVER
                && left
                        <= (node.spec().store().durable()
                                ? 0
                                : Math.min(
                                        (double) catalog.bytesIn(node.store()) / HANDOVER_BYTES_PER_SECOND,
                                        MOST_HANDOVER_SHARE * node.timeLimit()));
    }

    /**
     * For the end of a run, with which all jobs end: hands on the results that are to stay, or fails the run. Says
     * whether anything follows from that.
     */
    public boolean saveResults() {
        ofResults.keySet().removeIf(node -> !node.isLive());
        cluster.pools()
                .filter(pool -> pool.spec().elastic())
                .flatMap(pool -> pool.live().stream())
                .forEach(node -> ofResults.computeIfAbsent(node, Handover::new));
        if (ofResults.values().stream()
                        .filter(handover -> !handover.isUnderWay() && handover.proceed(this::isUnsavedResult))
                        .count()
                > 0) {
            return true;
        }
        if (awaitsHeirOfResults() || !steps.failures().isEmpty()) {
            return false;
        }
        for (ClusterNode node : ofResults.keySet()) {
            Arrays.stream(catalog.filesIn(node.store()))
                    .filter(this::isUnsavedResult)
                    .findFirst()
                    .ifPresent(
                            file -> steps.fail(
                                    Failure.of(
                                            Failure.Kind.TRANSFER,
                                            "the result " + graph.path(file) + " lies only on node " + node.name()
                                                    + ", whose job ends with the run, and the site's login host cannot take it; give the site a storage, or have the results come home")));
        }
        return !steps.failures().isEmpty();
    }

    public boolean awaitsHeirOfResults() {
        return ofResults.values().stream().anyMatch(handover -> handover.awaitsHeir);
    }

    private boolean isUnsavedResult(int file) {
        FileSpec spec = graph.file(file);
        // Side files that stay at the sites for now may be fetched by a later run.
        boolean staysAside = spec.kind() == FileSpec.Kind.SIDE_LAYER
                && !cluster.topology().resultsComeHome()
                && catalog.needsStaging(file);
        return (spec.goal() == FileSpec.Goal.KEEP || staysAside)
                && !graph.isInput(file)
                && !tasks.isCancelled(graph.producer(file))
                && catalog.holders(file).noneMatch(this::outlastsJobs);
    }

    private boolean outlastsJobs(int store) {
        ClusterNode node = cluster.nodeOn(store);
        return cluster.store(store).durable() || (node != null && !node.isElastic());
    }

    /** A file that has crossed to this site for its readers here is not to cross again. */
    private boolean wouldBeMissed(int file, ClusterNode leaving) {
        FileSpec spec = graph.file(file);
        boolean needed = tasks.isWanted(file)
                || spec.goal() == FileSpec.Goal.KEEP
                || spec.kind() == FileSpec.Kind.SIDE_LAYER
                || !catalog.hasReachedUser(file);
        long safeAt = !needed
                ? 0
                : catalog.holders(file)
                        .filter(store -> {
                            ClusterNode node = cluster.nodeOn(store);
                            return cluster.store(store).durable() || (node != null && node.isActive());
                        })
                        .mapToLong(store -> SiteSets.only(cluster.store(store).site()))
                        .reduce(0, (a, b) -> a | b);
        return needed
                && catalog.needsStaging(file)
                && !SiteSets.contains(safeAt, leaving.site())
                && (safeAt == 0 || isReadAt(file, leaving.site()));
    }

    private boolean isReadAt(int file, int site) {
        return Arrays.stream(graph.readers(file))
                .mapToObj(reader -> tasks.at(reader, site))
                .anyMatch(reader -> reader != null && reader.isUnfinished());
    }

    /** A busy worker with much of its time left spares the login host. An idle one may be the next to leave. */
    private @Nullable ClusterNode heirOf(ClusterNode leaving) {
        double now = steps.now();
        Optional<ClusterNode> worker = cluster.workersAt(leaving.site()).stream()
                .filter(node -> leaving.isActive() ? !node.isElastic() : dispatcher.takesWork(node))
                .max(Comparator.comparingDouble(
                        node -> node.isElastic() && node.capacity().isIdle() ? 0 : node.secondsLeft(now)));
        ClusterNode server = cluster.server(leaving.site());
        return worker.filter(node ->
                        server == null || (!node.capacity().isIdle() && node.secondsLeft(now) >= node.timeLimit() / 2))
                .orElse(server);
    }
}
