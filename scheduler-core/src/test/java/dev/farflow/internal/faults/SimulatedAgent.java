package dev.farflow.internal.faults;

import com.google.common.collect.Maps;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.runtime.AttemptRegistry;
import dev.farflow.internal.site.Network;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One agent process, behind the real {@link AttemptRegistry}. It obeys at once, works a while, and reports as a real one. */
final class SimulatedAgent {
    /** An order with its sender, who is told what a transfer really moved. */
    record Sent(Action.Order order, SimulatedCoordinator sender) {}

    final AttemptRegistry registry = new AttemptRegistry(this::obey, this::holds);
    final double expiresAt;
    double silentUntil;
    double fullUntil;

    private final World world;
    private final TaskGraph graph;
    private final StoreSpec store;

    // By the registry's ids.
    private final Map<Long, Sent> underWay = new LinkedHashMap<>();
    private final Map<Long, Sent> sentAhead = new LinkedHashMap<>();
    private final Set<Long> stopped = new HashSet<>();

    /** The order that is passing through the registry. */
    private Sent arriving;

    private int sharedSlots;
    private boolean refusingAhead;
    private boolean dead;
    private double lastArrival;

    SimulatedAgent(World world, int store, double expiresAt) {
        this.world = world;
        this.graph = world.scenario.graph;
        this.store = world.scenario.stores.get(store);
        this.expiresAt = expiresAt;
        world.timeline.every(4, () -> report(Wire.Report.newBuilder().setHeartbeat(true)));
    }

    void receive(Sent sent, Wire.Order order) {
        if (!dead) {
            arriving = sent;
            registry.carryOut(sent.sender().epoch, order);
            arriving = null;
        }
    }

    /** Carries a message to a coordinator in order, but perhaps late, twice or never. */
    void post(Runnable arrival) {
        double delay = world.random.nextDouble(world.faults.strikes(FaultInjector.Kind.LATE_MESSAGE, 3) ? 6 : 0.05);
        lastArrival = Math.max(lastArrival, Math.max(world.timeline.now(), silentUntil) + delay);
        world.timeline.at(lastArrival, arrival);
        if (world.faults.strikes(FaultInjector.Kind.DUPLICATE_MESSAGE, 4)) {
            world.timeline.at(lastArrival + world.random.nextDouble(5), arrival);
        }
    }

    void report(Wire.Report.Builder report) {
        if (!dead) {
            registry.reported(report.build());
        }
    }

    void kill() {
        dead = true;
        underWay.clear();
        sentAhead.clear();
    }

    boolean isDead() {
        return dead;
    }

    private boolean holds(Wire.File file) {
        return world.disks.store(store.id()).containsKey(ReplicaKey.of(file));
    }

    private void obey(Wire.Order order) {
        Invariants.require(
                arriving == null || arriving.sender().epoch == world.epoch,
                "a deposed coordinator changes nothing",
                arriving);
        Sent sent = arriving;
        if (order.hasStart()) {
            accept(order.getStart().getId(), sent);
        } else if (order.hasTransfer()) {
            long id = order.getTransfer().getId();
            work(id, sent, ((Action.Copy) sent.order()).isFromPeer() ? 1 : 0.3, () -> copy(id, sent));
        } else if (order.hasStop()) {
            stopped.add(order.getStop());
        } else {
            world.disks.store(((Action.Remove) sent.order()).from().id()).remove(order.getRemove());
        }
    }

    private void work(long id, Sent sent, double mostSeconds, Runnable end) {
        underWay.put(id, sent);
        world.timeline.at(world.within(mostSeconds), () -> {
            if (underWay.remove(id) != null) {
                end.run();
            }
        });
    }

    private void accept(long id, Sent sent) {
        Action.Start start = (Action.Start) sent.order();
        if (start.behind() == 0) {
            refusingAhead &= !isPlain(sent);
            start(id, sent);
            return;
        }
        sentAhead.put(id, sent);
        sharedSlots = start.behind();
        if (refusingAhead) {
            handBack();
        }
        advance();
        world.timeline.after(1, () -> {
            if (sentAhead.containsKey(id)) {
                handBack();
            }
        });
    }

    private boolean isPlain(Sent sent) {
        return sent.order() instanceof Action.Start start
                && start.pipes().isEmpty()
                && graph.task(start.task()).demand().isPlain();
    }

    private void advance() {
        while (!sentAhead.isEmpty()
                && underWay.values().stream().filter(this::isPlain).count() < sharedSlots) {
            long id = sentAhead.keySet().iterator().next();
            start(id, sentAhead.remove(id));
        }
    }

    private void handBack() {
        refusingAhead = true;
        for (long id : sentAhead.keySet()) {
            report(Wire.Report.newBuilder()
                    .setAttemptEnded(
                            Wire.AttemptEnded.newBuilder().setId(id).setOutcome(Wire.AttemptOutcome.HANDED_BACK)));
        }
        sentAhead.clear();
    }

    private void start(long id, Sent sent) {
        Action.Start start = (Action.Start) sent.order();
        int[] reads = graph.reads(start.task());
        boolean inPlace = IntStream.range(0, reads.length)
                .allMatch(i -> !start.inPlace().contains(reads[i])
                        || read(
                                world.scenario
                                        .siteStore(store.site(), StoreSpec.Kind.DATA)
                                        .orElseThrow(),
                                reads[i],
                                start.reads().get(i)));
        boolean staged = inPlace
                && IntStream.range(0, reads.length)
                        .allMatch(i -> start.inPlace().contains(reads[i])
                                || start.pipes().containsKey(reads[i])
                                || read(store, reads[i], start.reads().get(i)));
        Map<Integer, Version> pipes =
                Maps.transformValues(start.pipes(), pipe -> Version.ofStream(sent.sender().epoch + "." + pipe));
        Supplier<List<Version>> outputs = outputsOf(start, pipes);
        double began = world.timeline.now();
        boolean brief = !staged || (world.scenario.brisk && world.random.nextInt(20) > 0);
        work(id, sent, brief ? 0.01 : 3, () -> {
            Wire.AttemptOutcome outcome = staged
                    ? attempt(id, !pipes.isEmpty())
                    : inPlace ? Wire.AttemptOutcome.SPOILED_INPUT : Wire.AttemptOutcome.HANDED_BACK;
            report(Wire.Report.newBuilder()
                    .setAttemptEnded(Wire.AttemptEnded.newBuilder()
                            .setId(id)
                            .setOutcome(outcome)
                            .addAllOutputs(
                                    outcome == Wire.AttemptOutcome.SUCCEEDED
                                            ? publish(start, outputs.get())
                                            : List.of())
                            .setSeconds(world.timeline.now() - began)
                            .setCause(outcome.name())));
            if (outcome != Wire.AttemptOutcome.SUCCEEDED) {
                world.brokenPipes.addAll(pipes.values());
                handBack();
            }
            advance();
        });
    }

    /** A reader may end before its writer, so what goes through a pipe is settled at the start. */
    private Supplier<List<Version>> outputsOf(Action.Start start, Map<Integer, Version> pipes) {
        if (pipes.isEmpty()) {
            return () -> world.scenario.outputs(start.task(), start.reads());
        }
        int[] reads = graph.reads(start.task());
        int[] writes = graph.writes(start.task());
        List<Version> outputs = new ArrayList<>(world.scenario.outputs(
                start.task(),
                IntStream.range(0, reads.length)
                        .mapToObj(
                                i -> pipes.getOrDefault(reads[i], start.reads().get(i)))
                        .toList()));
        for (int i = 0; i < writes.length; i++) {
            if (pipes.containsKey(writes[i])) {
                world.scenario.stream(pipes.get(writes[i]), outputs.set(i, pipes.get(writes[i])));
            }
        }
        return () -> outputs;
    }

    private Wire.AttemptOutcome attempt(long id, boolean piped) {
        if (stopsInTime(id)) {
            return Wire.AttemptOutcome.STOPPED;
        } else if (world.faults.strikes(FaultInjector.Kind.FAILING_COMMAND, 10)) {
            return Wire.AttemptOutcome.COMMAND_FAILED;
        } else if (piped && world.random.nextInt(20) == 0) {
            return Wire.AttemptOutcome.UNSTREAMABLE;
        }
        return hasRoom() ? Wire.AttemptOutcome.SUCCEEDED : Wire.AttemptOutcome.NODE_FAULT;
    }

    private List<Wire.File> publish(Action.Start start, List<Version> versions) {
        Iterator<Version> outputs = versions.iterator();
        List<Wire.File> published = new ArrayList<>();
        for (int file : graph.writes(start.task())) {
            Version version = outputs.next();
            if (!version.isStream()) {
                world.disks.put(store.id(), file, version);
            }
            published.add(Messages.file(graph.path(file), version));
        }
        return published;
    }

    private void copy(long id, Sent sent) {
        Action.Copy copy = (Action.Copy) sent.order();
        Wire.TransferOutcome outcome = transfer(id, copy, sent.sender().epoch < world.epoch);
        long size = copy.version().bytes();
        long bytes = !copy.isFromPeer()
                ? 0
                : switch (outcome) {
                    case VERIFIED, CORRUPT -> size;
                    case SOURCE_LACKS_IT -> 0;
                    default -> world.random.nextLong(size);
                };
        sent.sender().invariants.moved(copy, outcome == Wire.TransferOutcome.VERIFIED ? bytes : 0, bytes);
        report(Wire.Report.newBuilder()
                .setTransferEnded(Wire.TransferEnded.newBuilder()
                        .setId(id)
                        .setOutcome(outcome)
                        .addReceived(Wire.RouteBytes.newBuilder()
                                .setRoute(Wire.Route.Kind.DIRECT)
                                .setBytes(bytes))
                        .setCause(outcome == Wire.TransferOutcome.VERIFIED ? "" : outcome.name())));
    }

    private Wire.TransferOutcome transfer(long id, Action.Copy copy, boolean ofEarlierEpoch) {
        SimulatedAgent sender = world.agents.get(copy.sender().store().id());
        Network.Pair link = new Network.Pair(copy.from().site(), store.site());
        if (copy.isFromPeer()
                && (sender.dead
                        || Math.max(sender.silentUntil, world.cutUntil.getOrDefault(link, 0.0))
                                > world.timeline.now())) {
            return Wire.TransferOutcome.UNREACHABLE;
        } else if (!sender.read(copy.from(), copy.file(), copy.version())) {
            return Wire.TransferOutcome.SOURCE_LACKS_IT;
        } else if (copy.isFromPeer() && world.faults.strikes(FaultInjector.Kind.CORRUPTION, 4)) {
            return Wire.TransferOutcome.CORRUPT;
        } else if (stopsInTime(id) || (copy.to().isUsers() && (ofEarlierEpoch || stopped.contains(id)))) {
            // A delivery that has been stopped is not renamed into place.
            return Wire.TransferOutcome.ABANDONED;
        } else if (copy.isDelivery()) {
            world.disks.folder.put(copy.file(), copy.version());
        } else if (world.scenario.blockedStores.get(copy.to().id())) {
            return Wire.TransferOutcome.CANNOT_WRITE;
        } else if (copy.to().kind() == StoreSpec.Kind.PUBLIC) {
            return publish(copy);
        } else if (copy.to().kind() == StoreSpec.Kind.STORAGE || hasRoom()) {
            world.disks.put(copy.to().id(), copy.file(), copy.version());
        } else {
            return Wire.TransferOutcome.CANNOT_WRITE;
        }
        return Wire.TransferOutcome.VERIFIED;
    }

    /** As a real agent does, it replaces only what the journal says that Farflow may have put there. */
    private Wire.TransferOutcome publish(Action.Copy copy) {
        int place = world.scenario.placeOf(copy.to().id());
        Version present = world.disks.published.get(place, copy.file());
        if (present != null
                && !present.equals(copy.version())
                && !world.journal.mayHavePublished(place, copy.file(), present)) {
            return Wire.TransferOutcome.FORBIDDEN;
        }
        world.disks.published.put(place, copy.file(), copy.version());
        return Wire.TransferOutcome.VERIFIED;
    }

    /** Work that is told to stop may finish all the same. */
    private boolean stopsInTime(long id) {
        return stopped.contains(id) && world.random.nextBoolean();
    }

    /** It reports a bad replica in its own store. */
    private boolean read(StoreSpec from, int file, Version version) {
        Invariants.require(
                from.id() == store.id() || (from.durable() && from.site() == store.site()),
                "a node reads only the stores that it reaches",
                from);
        if (world.disks.read(from, file, version)) {
            return true;
        }
        world.unreportedLosses.add(new Event.ReplicaLost(from.id(), file, version));
        if (from.id() == store.id()) {
            report(Wire.Report.newBuilder().setReplicaLost(Messages.file(graph.path(file), version)));
        } else if (from.kind() == StoreSpec.Kind.DATA) {
            report(Wire.Report.newBuilder().setDataDiffers(Messages.file(graph.path(file), version)));
        }
        return false;
    }

    private boolean hasRoom() {
        boolean full = fullUntil > world.timeline.now();
        if (full) {
            report(Wire.Report.newBuilder().setDiskFull(true));
        }
        return !full;
    }

    /** The orders of one coordinator that are being carried out. */
    Stream<Action.Order> underWay(SimulatedCoordinator sender, boolean stoppedToo) {
        return underWay.entrySet().stream()
                .filter(work -> work.getValue().sender() == sender && (stoppedToo || !stopped.contains(work.getKey())))
                .map(work -> work.getValue().order());
    }
}
