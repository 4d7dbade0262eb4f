package dev.farflow.internal.core;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.cluster.Topology;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.core.placement.QueueRelief;
import dev.farflow.internal.core.placement.Replanning;
import dev.farflow.internal.core.placement.WorkStealing;
import dev.farflow.internal.core.provisioning.Autoscaler;
import dev.farflow.internal.core.provisioning.Backups;
import dev.farflow.internal.core.provisioning.Drains;
import dev.farflow.internal.core.provisioning.NodeRequests;
import dev.farflow.internal.core.replica.TrafficCounter;
import dev.farflow.internal.core.replica.TransferQueue;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.core.task.AttemptResults;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.Durations;
import dev.farflow.internal.core.task.FetchPolicy;
import dev.farflow.internal.core.task.Gang;
import dev.farflow.internal.core.task.Lifecycle;
import dev.farflow.internal.core.task.NodeSelector;
import dev.farflow.internal.core.task.ReusedTasks;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.RunningAttempts;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.core.task.TaskState;
import dev.farflow.internal.core.task.WaitingRequests;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Profile;
import dev.farflow.internal.plan.RunSnapshot;
import dev.farflow.internal.protocol.Wire;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The core of a run: events in, actions out. It starts with no store, node or task, and all of them arrive as events.
 * Not safe for use by several threads.
 */
public final class Scheduler {
    /**
     * How a run goes.
     *
     * @param keepGoing after a failure, run everything that does not depend on it
     * @param onDemand take the advised sites for a mere prediction, and run each task where most of its input lies
     * @param adapt correct the plan as the run goes, by planning again and by letting idle sites take tasks
     */
    public record Options(boolean keepGoing, boolean onDemand, boolean adapt) {}

    /** How often the pools are sized. */
    private static final double SCALING_SECONDS = 0.5;

    private final boolean keepGoing;
    private final boolean adapts;
    private final RunState state;
    private final StepQueue steps;
    private final TrafficCounter traffic;
    private final TransferQueue transferQueue;
    private final TransferScheduler transfers;
    private final FetchPolicy fetching;
    private final Dispatcher dispatcher;
    private final RunningAttempts attempts;
    private final WaitingRequests waiting;
    private final ReusedTasks reused;
    private final Lifecycle lifecycle;
    private final AttemptResults results;
    private final StoreEviction eviction;
    private final FullStores fullStores;
    private final Membership membership;
    private final Measurements.Collector measurements;
    private final Replanning replanning;
    private final WorkStealing stealing;
    private final NodeRequests requests;
    private final AwaitedStores awaitedStores;
    private final Drains drains;
    private final Backups backups;
    private final Autoscaler autoscaler;
    private final QueueRelief relief;
    private double nextScaling;
    private boolean windingDown;
    private boolean cancelled;

    /** The measurements are those of earlier runs. */
    public Scheduler(Topology topology, Options options, Measurements known) {
        keepGoing = options.keepGoing();
        adapts = options.adapt() && !options.onDemand() && topology.siteCount() > 1;
        state = RunState.empty(topology);
        steps = state.steps();
        traffic = new TrafficCounter(topology, state.graph(), state.catalog());
        transferQueue = new TransferQueue(topology.network(), steps, traffic);
        transfers = new TransferScheduler(state.graph(), state.cluster(), state.catalog(), steps, transferQueue);
        fetching = new FetchPolicy(options.onDemand());
        measurements = new Measurements.Collector(known);
        Durations durations = new Durations(state, measurements);
        dispatcher = new Dispatcher(state, fetching, durations);
        attempts = new RunningAttempts(state, dispatcher);
        waiting = new WaitingRequests(state.catalog(), transfers);
        reused = new ReusedTasks(state);
        NodeSelector selector =
                new NodeSelector(state.graph(), state.cluster(), state.catalog(), dispatcher, fetching, durations);
        lifecycle = new Lifecycle(state, transfers, dispatcher, attempts, waiting, reused, selector);
        results = new AttemptResults(state, lifecycle, transfers, traffic, durations);
        eviction = new StoreEviction(state, transfers, dispatcher, attempts);
        fullStores = new FullStores(state, eviction, lifecycle, dispatcher, fetching);
        requests = new NodeRequests(state, attempts);
        awaitedStores = new AwaitedStores(state, durations);
        membership = new Membership(
                state,
                new Membership.Work(lifecycle, transfers, dispatcher, attempts, results, waiting),
                requests,
                awaitedStores);
        drains = new Drains(state, transfers, dispatcher, attempts, lifecycle, waiting);
        backups = new Backups(state, transfers);
        autoscaler = new Autoscaler(state, dispatcher, transfers, attempts, durations, requests, drains);
        relief = new QueueRelief(state, lifecycle, dispatcher, durations);
        replanning = new Replanning(state, lifecycle, transferQueue, measurements);
        stealing = new WorkStealing(state, lifecycle, dispatcher, attempts);
    }

    /** An event about something that has already ended is ignored, so reports may come late or twice. */
    public List<Action> handle(Event event) {
        if (event instanceof Event.AttemptEnded end) {
            attemptEnded(end);
        } else if (event instanceof Event.TransferEnded end) {
            transfers.ended(end).ifPresent(lifecycle::replicaLost);
        } else if (event instanceof Event.OfGraph change) {
            changeGraph(change);
        } else if (event instanceof Event.OfStore change) {
            changeStore(change);
        } else if (event instanceof Event.OfNode change) {
            changeNode(change);
        } else if (event instanceof Event.Installed installed) {
            lifecycle.installations().ended(installed);
        } else if (event instanceof Event.TimerFired timer) {
            steps.fire(timer.id());
        } else if (event instanceof Event.Tick tick) {
            tick(tick.elapsedSeconds());
        } else if (event instanceof Event.Replanned replanned) {
            if (replanning.adopt(replanned.advice())) {
                stealing.reset();
            }
        } else if (event instanceof Event.ReplanFailed failed) {
            replanning.giveUp(failed.cause());
        } else if (event instanceof Event.FilesWanted wanted) {
            wanted.files().forEach(lifecycle::deliver);
        } else if (event instanceof Event.Cancelled && !cancelled) {
            cancelled = true;
            windingDown = false;
            lifecycle.halt();
            transfers.withdrawAll();
        }
        return settle();
    }

    private void changeGraph(Event.OfGraph change) {
        if (change instanceof Event.TasksAdded added) {
            lifecycle.add(added);
        } else if (change instanceof Event.TasksCancelled cancellation) {
            lifecycle.cancel(cancellation.tasks());
        } else if (change instanceof Event.AdviceRevised revised && !lifecycle.isHalted()) {
            replanning.revise(revised.advice());
        } else if (change instanceof Event.GrowthFailed failed) {
            steps.fail(Failure.of(Failure.Kind.TASK, failed.cause()));
        } else if (change instanceof Event.GraphClosed) {
            state.graph().close();
        }
    }

    private void changeStore(Event.OfStore change) {
        if (change instanceof Event.StoreAdded added) {
            state.cluster().add(added.store());
            if (added.store().capBytes() != StoreSpec.NO_CAP) {
                eviction.lowerCap(added.store().id(), added.store().capBytes());
                fetching.fetchLateAt(added.store().site());
            }
        } else if (change instanceof Event.ReplicasFound found) {
            state.catalog().addHosts(found.hosts());
            state.catalog().addHoldings(found.store(), found.holdings());
            eviction.relisted(found.store());
            transfers.reviewAll();
        } else if (change instanceof Event.ReplicaLost lost && state.catalog().isCurrent(lost.file(), lost.version())) {
            transfers.dropReplica(lost.file(), state.cluster().store(lost.store()));
            lifecycle.replicaLost(lost.file());
        } else if (change instanceof Event.StoreLost lost) {
            membership.loseStore(lost.store());
        } else if (change instanceof Event.DiskFull full) {
            fullStores.diskFull(full.store());
        }
    }

    private void changeNode(Event.OfNode change) {
        if (change instanceof Event.Heartbeat beat) {
            membership.heard(beat.node());
        } else if (change instanceof Event.PoolAdded added) {
            state.cluster().add(added.pool());
        } else if (change instanceof Event.NodeExpected expected) {
            requests.expect(expected.store());
        } else if (change instanceof Event.NodePending pending) {
            requests.pending(pending);
        } else if (change instanceof Event.NodeRefused refused) {
            membership.refused(refused);
        } else if (change instanceof Event.NodeExpires expiry) {
            state.cluster().node(expiry.node()).expireAt(expiry.at());
        } else if (change instanceof Event.NodeLoaded load) {
            ClusterNode node = state.cluster().node(load.node());
            node.capacity().withhold(load.slots());
            dispatcher.refresh(node);
        } else if (change instanceof Event.NodeJoined joined) {
            membership.join(joined.node(), joined.holdings());
            eviction.relisted(joined.node().store().id());
        } else if (change instanceof Event.NodeDraining draining) {
            drains.begin(state.cluster().node(draining.node()));
        } else if (change instanceof Event.NodeLost lost) {
            membership.lose(lost);
        }
    }

    private void tick(double now) {
        membership.tick(now);
        steps.tick(now);
        if (now >= nextScaling && !lifecycle.isHalted() && !replanning.isHolding()) {
            nextScaling = now + SCALING_SECONDS;
            relief.relieve(now);
            // The autoscaler takes whatever is queued to have found no slot.
            lifecycle.dispatch();
            autoscaler.scale(now, waiting.wantedStores(state.cluster()), relief::wouldTake);
            state.cluster().pools().toList().forEach(membership::closeIfExhausted);
        }
        if (!lifecycle.isHalted()) {
            drains.tick().forEach(membership::release);
        }
        if (adapts && !replanning.isWaiting()) {
            stealing.steal(now);
        }
    }

    private void attemptEnded(Event.AttemptEnded end) {
        Gang gang = attempts.gangOf(end.id());
        if (gang == null) {
            TaskInstance instance = attempts.ended(end);
            if (instance != null) {
                judge(instance, end);
            }
        } else if (attempts.memberEnded(gang, end) && results.judge(gang)) {
            gang.members().forEach(member -> judge(member, gang.endOf(member)));
        }
    }

    private void judge(TaskInstance instance, Event.AttemptEnded end) {
        boolean wasSettled = state.tasks().isSettled(instance.task());
        ClusterNode node = instance.node();
        results.judge(instance, end);
        if (instance.state() == TaskState.DONE && end.outcome() == Wire.AttemptOutcome.SUCCEEDED) {
            backups.made(instance.task(), node, end.seconds());
        }
        if (!wasSettled && state.tasks().isSettled(instance.task())) {
            stealing.ended(instance, end.seconds());
            if (!state.graph().task(instance.task()).hasFullEstimate()) {
                measure(instance, end);
            }
        }
    }

    private void measure(TaskInstance instance, Event.AttemptEnded end) {
        long inputBytes = state.catalog().bytesRead(instance.task());
        measurements.add(
                state.graph().task(instance.task()),
                Profile.of(
                        inputBytes,
                        end.seconds() * state.cluster().topology().speed(instance.site()),
                        end.outputs().stream().mapToLong(Version::bytes).toArray()));
        if (adapts) {
            replanning.measured(instance.task(), inputBytes);
        }
    }

    /** Follows up the event until nothing more follows from it. */
    private List<Action> settle() {
        do {
            steps.runSteps();
            if (!keepGoing && !steps.failures().isEmpty()) {
                lifecycle.halt();
            }
            if (lifecycle.isHalted() && !windingDown) {
                windingDown = true;
                transfers.stopUnwanted();
                eviction.keepUnclaimed();
            }
            eviction.settle();
            if (!replanning.isHolding()) {
                lifecycle.dispatch();
            }
            transfers.dispatch(!replanning.isHolding());
        } while (steps.runSteps() || (isIdle() && (fullStores.breakDeadlock() || savesResults())));
        return steps.takeActions();
    }

    private boolean savesResults() {
        return !cancelled
                && (lifecycle.isHalted() || (state.graph().isClosed() && dispatcher.isEmpty()))
                && drains.saveResults();
    }

    /** Whether nothing is under way or awaited. */
    private boolean isIdle() {
        return attempts.isEmpty()
                && !transferQueue.isBusy()
                && !steps.awaitsCommit()
                && !replanning.isHolding()
                && (lifecycle.isHalted()
                        || (!steps.hasTimers()
                                && waiting.isEmpty()
                                && !lifecycle.installations().holdsAny()
                                && !awaitedStores.holdResults()
                                && !awaitsNodes()));
    }

    /** Whether a site with queued work has room for a node that could take it. */
    private boolean awaitsNodes() {
        return state.cluster()
                .pools()
                .anyMatch(pool -> pool.isOpen()
                        && (pool.live().size() < pool.spec().stores().size()
                                || pool.live().stream().anyMatch(node -> !node.isActive()))
                        && dispatcher
                                .queued(pool.spec().site())
                                .groups()
                                .anyMatch(group -> pool.serves(group.first().demand(), 0)));
    }

    /** Whether no further event can matter. An idle run is not finished while tasks may still be added. */
    public boolean isFinished() {
        return isIdle()
                && (lifecycle.isHalted()
                        || (state.graph().isClosed() && dispatcher.isEmpty() && !drains.awaitsHeirOfResults()));
    }

    /** Whether all that can be done is done, and only further tasks could give the run something to do. */
    public boolean awaitsTasks() {
        return !state.graph().isClosed() && !lifecycle.isHalted() && dispatcher.isEmpty() && isIdle();
    }

    /** Whether it starts nothing more, after a failure or a cancellation. */
    public boolean isHalted() {
        return lifecycle.isHalted();
    }

    /** In order. The list grows as the run goes. */
    public List<Failure> failures() {
        return Collections.unmodifiableList(steps.failures());
    }

    public RunSnapshot snapshot() {
        return replanning.snapshot();
    }

    /** The file's version, once that has been delivered. */
    public Optional<Version> deliveredVersion(int file) {
        return version(file).filter(unused -> state.catalog().hasReachedUser(file));
    }

    public Progress progress() {
        return new Progress(
                state.graph().taskCount(),
                state.tasks().settledCount(),
                attempts.running(),
                steps.failures().size(),
                traffic.crossSiteBytes(),
                state.tasks().settledShare());
    }

    /** Whether the task has run or been reused. */
    public boolean hasSucceeded(int task) {
        return state.tasks().isSettled(task);
    }

    /** Whether the task is settled without having run. */
    public boolean wasReused(int task) {
        return state.tasks().isSettled(task) && !state.tasks().hasRun(task);
    }

    public List<Waits.Wait> waits() {
        return Waits.of(state, dispatcher, lifecycle.installations(), new Overview.Selection("", Integer.MAX_VALUE));
    }

    public Overview overview(Overview.Selection selection) {
        Map<String, Integer> counts = new HashMap<>();
        Multiset<Integer> runningByStore = HashMultiset.create();
        Waits.unfinished(state).forEach(instance -> {
            counts.merge(Waits.stateOf(instance), 1, Integer::sum);
            if (instance.state() == TaskState.RUNNING) {
                runningByStore.add(instance.store().id());
            }
        });
        return new Overview(
                progress(),
                (int) IntStream.range(0, state.graph().taskCount())
                        .filter(task -> hasSucceeded(task) && !wasReused(task))
                        .count(),
                counts,
                selection.most() == 0 ? List.of() : Waits.of(state, dispatcher, lifecycle.installations(), selection),
                steps.failures().stream()
                        .filter(failure -> selection.includes(Objects.toString(failure.task(), "")))
                        .limit(selection.most())
                        .toList(),
                Overview.nodesOf(state.cluster(), runningByStore, steps.now()),
                traffic.total());
    }

    /** The totals so far, as of a run that is cancelled now. It leaves out all that is listed by task, and so costs little. */
    public Outcome interim() {
        return new Outcome(
                Outcome.Status.CANCELLED,
                List.of(),
                List.of(),
                new Outcome.Tally(0, 0, 0, 0),
                traffic.total(),
                results.work(),
                replanning.adopted(),
                0);
    }

    /** What this run has measured, together with what was known before. */
    public Measurements measurements() {
        return measurements.all();
    }

    /** The file's version, if its task has run or been reused. */
    public Optional<Version> version(int file) {
        return state.catalog().isKnown(file) ? Optional.of(state.catalog().version(file)) : Optional.empty();
    }

    /** What happened, once the run {@linkplain #isFinished is finished}. */
    public Outcome outcome() {
        return new OutcomeBuilder(state, reused)
                .build(cancelled, traffic.total(), results.work(), replanning.adopted());
    }
}
