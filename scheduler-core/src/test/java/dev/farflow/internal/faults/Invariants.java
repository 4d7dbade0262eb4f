package dev.farflow.internal.faults;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.workflow.Demand;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What must hold while one coordinator is in charge, judged by the simulated world and never by the core's beliefs. */
final class Invariants {
    private static final int MOST_EVENTS = 50_000;

    private final World world;
    private final SimulatedCoordinator coordinator;
    private final Scenario scenario;
    private final TaskGraph graph;
    private final Disks disks;
    private final SimulatedJournal journal;
    private final DurableFiles durable;

    /** By id, what each transfer between sites has really moved, until its report arrives. */
    private final Map<Long, Traffic.Flow> unreportedCrossings = new HashMap<>();

    private final Map<String, Traffic.Flow> moved = new TreeMap<>();
    private final BitSet lostNodes = new BitSet();
    private final BitSet drainingNodes = new BitSet();
    private final BitSet lostFiles = new BitSet();
    private final BitSet repeated = new BitSet();
    private final BitSet started = new BitSet();
    private final BitSet takenBack = new BitSet();
    private final BitSet cancelled = new BitSet();
    private int knownTasks;
    private int events;

    Invariants(World world, SimulatedCoordinator coordinator) {
        this.world = world;
        this.coordinator = coordinator;
        scenario = world.scenario;
        graph = scenario.graph;
        disks = world.disks;
        journal = world.journal;
        durable = new DurableFiles(world);
    }

    static void require(boolean holds, String invariant, Object evidence) {
        if (!holds) {
            throw new AssertionError(invariant + ": " + evidence);
        }
    }

    void moved(Action.Copy copy, long verifiedBytes, long wireBytes) {
        if (copy.from().site() != copy.to().site() && wireBytes > 0) {
            unreportedCrossings.put(
                    copy.id(),
                    new Traffic.Flow(
                            scenario.topology.name(copy.from().site()),
                            scenario.topology.name(copy.to().site()),
                            verifiedBytes,
                            wireBytes));
        }
    }

    /** Notes what the core is about to be told, and so is answerable for. */
    void beforeEvent(Event event) {
        require(++events < MOST_EVENTS, "every schedule ends", "too many events");
        durable.beforeEvent(event);
        if (event instanceof Event.TransferEnded end && unreportedCrossings.containsKey(end.id())) {
            Traffic.Flow flow = unreportedCrossings.remove(end.id());
            moved.merge(
                    flow.from() + flow.to(),
                    flow,
                    (a, b) -> new Traffic.Flow(a.from(), a.to(), a.bytes() + b.bytes(), a.wireBytes() + b.wireBytes()));
        } else if (event instanceof Event.ReplicaLost lost) {
            world.unreportedLosses.remove(lost);
            lostFiles.set(lost.file());
        } else if (event instanceof Event.NodeLost lost) {
            lostNodes.set(lost.node());
        } else if (event instanceof Event.NodeDraining draining) {
            drainingNodes.set(draining.node());
        } else if (event instanceof Event.TasksAdded added) {
            noteRepeats(knownTasks, added.advice());
            knownTasks += added.advice().size();
        } else if (event instanceof Event.Replanned replanned) {
            noteRepeats(0, replanned.advice());
        } else if (event instanceof Event.AdviceRevised revised) {
            noteRepeats(0, revised.advice());
        } else if (event instanceof Event.TasksCancelled cancellation) {
            cancellation.tasks().forEach(task -> markDescendants(task, cancelled));
        }
    }

    private void noteRepeats(int firstTask, List<TaskAdvice> advice) {
        IntStream.range(0, advice.size())
                .filter(i -> advice.get(i).placements().size() > 1)
                .forEach(i -> repeated.set(firstTask + i));
    }

    private void markDescendants(int task, BitSet marks) {
        if (!marks.get(task)) {
            marks.set(task);
            Arrays.stream(graph.children(task)).forEach(child -> markDescendants(child, marks));
        }
    }

    void noticed(String message) {
        durable.noticed(message);
    }

    void afterEvent(Progress progress) {
        world.agents.values().forEach(this::isNotOversubscribed);
        long bytes = moved.values().stream().mapToLong(Traffic.Flow::bytes).sum();
        require(progress.crossSiteBytes() == bytes, "bytes reported equal bytes moved", progress);
    }

    /** Judged by what runs, since an attempt that is sent ahead holds nothing while it waits. */
    private void isNotOversubscribed(SimulatedAgent agent) {
        Map<NodeSpec, Demand> used = new IdentityHashMap<>(2);
        agent.underWay(coordinator, true).forEach(order -> {
            if (order instanceof Action.Start start) {
                Demand sum = used.merge(
                        start.node(),
                        graph.task(start.task()).demand(),
                        (a, b) -> new Demand(a.cores() + b.cores(), a.memoryBytes() + b.memoryBytes(), Map.of()));
                require(
                        sum.cores() <= start.node().slots()
                                && sum.memoryBytes() <= start.node().memoryBytes(),
                        "no node is oversubscribed",
                        start);
            }
        });
    }

    void beforeAction(Action action, Supplier<Progress> progress) {
        if (action instanceof Action.Start start) {
            inputsAreVerified(start);
            startsWhereItMay(start);
            recordedWorkIsKept(start);
        } else if (action instanceof Action.Copy copy) {
            durable.ordered(copy);
            noConfinedByteLeaves(copy);
        } else if (action instanceof Action.Remove remove) {
            durable.removed(remove);
            Disks.Replica replica = disks.store(remove.from().id()).get(remove.key());
            if (replica != null && !replica.damaged() && replica.version().equals(journal.current(replica.file()))) {
                require(!isBeingRead(remove.from(), replica), "no needed file is deleted", replica + " is being read");
                // Once something has failed, the tasks that were left may never run.
                require(progress.get().failures() > 0 || !isLastNeeded(replica), "no needed file is deleted", replica);
            }
        } else if (action instanceof Action.RequestNode request) {
            require(!world.provider.queued().contains(request.store().id()), "a store has one job at a time", request);
        } else if (action instanceof Action.ReleaseNode release) {
            durable.released(release.store().id());
            releaseCostsNothing(release.store(), progress.get());
        } else if (action instanceof Action.RecordExecution success) {
            require(
                    success.reads().equals(journal.currentReads(success.task()))
                            && scenario.contents(success.reads()).equals(scenario.readsBehind(success.outputs()))
                            && !lostNodes.get(success.node().id()),
                    "no stale work is published",
                    success);
            require(
                    Stream.concat(success.reads().stream(), success.outputs().stream())
                            .noneMatch(world.brokenPipes::contains),
                    "a pipe's tasks succeed together",
                    success);
            durable.succeeded(success);
            noteWhatRunsAgain(success);
        }
    }

    /** Amid faults, or with no room for them, files may fail to be handed on. */
    private void releaseCostsNothing(StoreSpec store, Progress progress) {
        SimulatedAgent agent = world.agents.get(store.id());
        if (agent == null || world.provider.queued().contains(store.id())) {
            return;
        }
        String invariant = "a release costs no work";
        require(agent.underWay(coordinator, false).noneMatch(Action.Start.class::isInstance), invariant, store);
        if (world.faults.calm && progress.failures() == 0 && !store.durable() && store.capBytes() == StoreSpec.NO_CAP) {
            disks.store(store.id()).values().stream()
                    .filter(replica -> !replica.damaged()
                            && !graph.isInput(replica.file())
                            && replica.version().equals(journal.current(replica.file())))
                    .forEach(replica -> require(!isLastNeeded(replica), invariant, replica));
        }
    }

    /** Judged when the copy is ordered, since even one that breaks off has sent some bytes. */
    private void noConfinedByteLeaves(Action.Copy copy) {
        int site = scenario.confiningSite;
        require(
                copy.from().site() != site
                        || (copy.to().site() == site && copy.node().site() == site)
                        || !scenario.isConfined(copy.file(), copy.version()),
                "no confined byte leaves",
                copy);
    }

    /** When a task runs again for a lost output, so do its waiters, the readers of what changed, and all below. */
    private void noteWhatRunsAgain(Action.RecordExecution success) {
        if (!success.copy() && journal.isUpToDate(success.task())) {
            int[] writes = graph.writes(success.task());
            IntStream readers = IntStream.range(0, writes.length)
                    .filter(i -> !success.outputs().get(i).equals(journal.current(writes[i])))
                    .flatMap(i -> Arrays.stream(graph.readers(writes[i])));
            IntStream.concat(Arrays.stream(graph.waiters(success.task())), readers)
                    .forEach(task -> markDescendants(task, takenBack));
        }
    }

    private void inputsAreVerified(Action.Start start) {
        String invariant = "no task starts without verified inputs";

        int store = start.store();
        int[] reads = graph.reads(start.task());
        for (int i = 0; i < reads.length; i++) {
            Version version = start.reads().get(i);
            if (start.pipes().containsKey(reads[i])) {
                continue;
            }
            require(version.equals(journal.current(reads[i])), invariant, start);
            require(
                    disks.store(store).containsKey(disks.key(reads[i], version))
                            || (start.inPlace().contains(reads[i])
                                    && scenario.siteStore(start.node().site(), StoreSpec.Kind.DATA)
                                            .map(StoreSpec::id)
                                            .filter(graph.file(reads[i]).userStores()::contains)
                                            .isPresent())
                            || world.unreportedLosses.contains(new Event.ReplicaLost(store, reads[i], version)),
                    invariant,
                    version + " is absent for " + start);
        }
    }

    private void startsWhereItMay(Action.Start start) {
        int node = start.node().id();
        require(
                !lostNodes.get(node)
                        && !drainingNodes.get(node)
                        && !cancelled.get(start.task())
                        && graph.mayRunAt(start.task(), start.node().site()),
                "tasks start only where they may",
                start);
    }

    private void recordedWorkIsKept(Action.Start start) {
        int task = start.task();
        boolean isRepeat = repeated.get(task) && started.get(task);
        started.set(task);
        if (!journal.isUpToDate(task) || isRepeat || takenBack.get(task) || !hasUpToDateAncestors(task)) {
            return;
        }
        require(
                !Arrays.stream(graph.writes(task)).allMatch(file -> durable.isSafe(file, journal.current(file))),
                "a file in a durable store is never made again",
                start);
        // Amid faults, the core may rightly give up on a replica that is still there.
        require(
                !world.faults.calm
                        || Arrays.stream(graph.writes(task)).anyMatch(file -> lostFiles.get(file) || isGone(file)),
                "no recorded task runs again",
                start);
    }

    private boolean isGone(int file) {
        return disks.copies(file, journal.current(file)) == 0
                || world.unreportedLosses.stream().anyMatch(loss -> loss.file() == file);
    }

    private boolean hasUpToDateAncestors(int task) {
        return Arrays.stream(graph.parents(task))
                .allMatch(parent -> journal.isUpToDate(parent) && hasUpToDateAncestors(parent));
    }

    private boolean isBeingRead(StoreSpec store, Disks.Replica replica) {
        return world.agents.values().stream()
                .flatMap(agent -> agent.underWay(coordinator, false))
                .anyMatch(order -> order instanceof Action.Copy copy
                        && copy.from().id() == store.id()
                        && copy.version().equals(replica.version()));
    }

    private boolean isLastNeeded(Disks.Replica replica) {
        int file = replica.file();
        return disks.copies(file, replica.version()) == 1
                && isWanted(graph.producer(file))
                && !takenBack.get(graph.producer(file))
                && hasUpToDateAncestors(graph.producer(file))
                && (graph.isResult(file)
                        || !Arrays.stream(graph.readers(file))
                                .filter(this::isWanted)
                                .allMatch(journal::isUpToDate));
    }

    private boolean isWanted(int task) {
        return task < knownTasks && !cancelled.get(task);
    }

    void atEnd(Outcome outcome) {
        require(
                outcome.traffic().links().equals(List.copyOf(moved.values())),
                "bytes reported equal bytes moved",
                outcome.traffic() + " against " + moved);
        require(
                !world.faults.calm || unreportedCrossings.isEmpty(),
                "bytes reported equal bytes moved",
                "a transfer was not awaited");
        if (outcome.status() == Outcome.Status.SUCCEEDED) {
            Map<Integer, Version> undisturbed = scenario.undisturbedVersions();
            IntStream.range(0, graph.taskCount())
                    .filter(task -> !cancelled.get(task))
                    .forEach(task -> resultsAreRight(task, undisturbed));
        }
    }

    private void resultsAreRight(int task, Map<Integer, Version> undisturbed) {
        String invariant = "results are right";
        require(journal.isUpToDate(task), invariant, "t" + task + " is stale");
        for (int file :
                Arrays.stream(graph.writes(task)).filter(graph::isResult).toArray()) {
            Version version = journal.current(file);
            require(undisturbed.getOrDefault(file, version).equals(version), invariant, version + " differs");
            FileSpec spec = graph.file(file);
            boolean inPlace = switch (spec.goal()) {
                case NONE -> true;
                case DELIVER -> version.equals(disks.folder.get(file));
                case KEEP ->
                    disks.copies(file, version) > 0
                            || world.unreportedLosses.stream().anyMatch(loss -> loss.file() == file);
            };
            require(inPlace, invariant, version + " is not in place");
            require(
                    spec.publications().stream()
                            .allMatch(ways -> version.equals(disks.published.get(scenario.placeOf(ways.get(0)), file))),
                    invariant,
                    version + " is not published");
        }
    }
}
