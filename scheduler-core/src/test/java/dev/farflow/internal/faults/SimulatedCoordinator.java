package dev.farflow.internal.faults;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import dev.farflow.internal.coordinator.Driver;
import dev.farflow.internal.coordinator.NodeDirectory;
import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.reuse.Claims;
import dev.farflow.internal.core.reuse.RecoveredState;
import dev.farflow.internal.core.reuse.ReuseForecast;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One life of a coordinator: the real core, driver and node directory, acting on the simulated world. */
final class SimulatedCoordinator implements Driver.Effects {
    /** Unwinds the driver in the middle of its actions. */
    private static final class Crash extends IOException {
        private static final long serialVersionUID = 1;
    }

    final long epoch;
    final Invariants invariants;

    private final World world;
    private final Scenario scenario;
    private final TaskGraph graph;
    private final boolean onDemand;
    private final Scheduler scheduler;
    private final Driver driver;
    private final NodeDirectory directory = new NodeDirectory(this::findFile);
    private final double began;
    private final Set<Integer> deliveredEarlier;
    private RecoveredState past;
    private int knownStores;
    private int knownTasks;
    private boolean crashed;

    SimulatedCoordinator(World world) {
        this.world = world;
        scenario = world.scenario;
        graph = scenario.graph;
        epoch = ++world.epoch;
        began = world.timeline.now();
        world.journal.reopen();
        deliveredEarlier = world.journal.deliveredFiles();
        past = world.journal.recover(world.disks);
        onDemand = world.random.nextInt(3) == 0;
        scheduler = new Scheduler(
                scenario.topology,
                new Scheduler.Options(scenario.keepGoing, onDemand, scenario.adapts),
                Measurements.NONE);
        driver = new Driver(scheduler, this);
        invariants = new Invariants(world, this);
    }

    private OptionalInt findFile(String path) {
        return IntStream.range(0, scenario.filesOf(knownTasks))
                .filter(file -> graph.path(file).equals(path))
                .findFirst();
    }

    void start() {
        world.log.accept("coordinator " + epoch + " starts" + (onDemand ? ", on demand" : ""));
        addStoresUpTo(scenario.regularStores - 1);
        scenario.pools.forEach(pool -> handle(new Event.PoolAdded(pool)));
        for (StoreSpec store : scenario.stores.subList(0, scenario.regularStores)) {
            if (store.kind() == StoreSpec.Kind.STORAGE) {
                handle(new Event.ReplicasFound(store.id(), world.disks.holdings(store.id())));
            }
        }
        world.agents.keySet().stream()
                .filter(store -> !world.agents.get(store).isDead()
                        && !(scenario.poolOf(store).isPresent()
                                && world.provider.queued().contains(store)))
                .forEach(this::attach);
        for (int store : scenario.nodes.keySet()) {
            if (store < scenario.regularStores
                    && directory.idOf(store).isEmpty()
                    && scenario.stores.get(store).durable()) {
                handle(new Event.ReplicasFound(store, world.disks.holdings(store)));
            }
            if (world.provider.queued().contains(store)
                    && scenario.poolOf(store).isPresent()) {
                handle(new Event.NodeExpected(store));
            }
        }
        int firstBatch = world.random.nextBoolean() ? graph.taskCount() : world.random.nextInt(graph.taskCount()) + 1;
        takeOver(firstBatch);
        addTasksUpTo(firstBatch);
        world.timeline.every(1, () -> drive(() -> driver.tick(world.timeline.now() - began)));
    }

    private void takeOver(int firstBatch) {
        Supplier<ReuseForecast> forecast = Suppliers.memoize(
                () -> new ReuseForecast(graph, past, (file, version) -> world.disks.copies(file, version) > 0));
        Claims rule = new Claims(graph, past, world.journal, forecast, world.journal::startedAfter);
        Map<Integer, Integer> claims = new HashMap<>();
        world.agents.forEach((store, agent) -> {
            Set<String> retained = new HashSet<>();
            new TreeMap<>(agent.registry.unclaimed()).forEach((id, fingerprint) -> {
                int task = Integer.parseInt(id.substring(1));
                if (!agent.isDead()
                        && task < firstBatch
                        && rule.allows(task, scenario.stores.get(store).site(), fingerprint)
                        && claims.putIfAbsent(task, store) == null) {
                    retained.add(id);
                }
            });
            agent.registry.retain(epoch, retained);
        });
        past = past.withClaims(claims);
    }

    private void addStoresUpTo(int last) {
        while (knownStores <= last) {
            handle(new Event.StoreAdded(scenario.stores.get(knownStores++)));
        }
    }

    /** The rest follows in further batches. */
    private void addTasksUpTo(int end) {
        Range<Integer> tasks = Range.closedOpen(knownTasks, end);
        Range<Integer> files = Range.closedOpen(scenario.filesOf(knownTasks), scenario.filesOf(end));
        boolean withRepeats = !onDemand && world.random.nextBoolean();
        Event batch = new Event.TasksAdded(
                scenario.batch(knownTasks, end),
                IntStream.range(knownTasks, end)
                        .mapToObj(task -> scenario.drawAdvice(task, withRepeats))
                        .toList(),
                new RecoveredState(
                        Maps.filterKeys(past.inputs(), files),
                        Maps.filterKeys(past.candidates(), tasks),
                        Maps.filterKeys(past.results(), files),
                        Maps.filterKeys(past.published(), files),
                        Maps.filterKeys(past.claims(), tasks)));
        if (knownTasks > 0 && world.random.nextBoolean()) {
            handle(new Event.AdviceRevised(IntStream.range(0, knownTasks)
                    .mapToObj(task -> scenario.drawAdvice(task, withRepeats))
                    .toList()));
        }
        knownTasks = end;
        handle(batch);
        if (end == graph.taskCount()) {
            handle(new Event.GraphClosed());
        } else {
            world.timeline.at(world.within(4), () -> addTasksUpTo(world.random.nextInt(end, graph.taskCount()) + 1));
        }
    }

    void attach(int store) {
        addStoresUpTo(store);
        SimulatedAgent agent = world.agents.get(store);
        Invariants.require(
                agent.registry.attach(epoch, report -> agent.post(() -> hear(agent, store, report))),
                "the newest coordinator is obeyed",
                store);
        join(store);
    }

    /** A process that has been replaced has lost its connection. */
    private void hear(SimulatedAgent agent, int store, Wire.Report report) {
        if (world.agents.get(store) == agent) {
            int site = scenario.stores.get(store).site();
            List<Event> events = report.hasDataDiffers()
                    ? directory.translateLoss(
                            scenario.siteStore(site, StoreSpec.Kind.DATA)
                                    .orElseThrow()
                                    .id(),
                            report.getDataDiffers())
                    : directory.translate(store, report);
            if (report.hasBroken() && agent.isDead() && !isDeposed()) {
                world.provider.clearScratch(store);
            }
            events.forEach(this::handle);
        }
    }

    private void join(int store) {
        handle(new Event.NodeJoined(
                scenario.node(directory.join(store), store, world.agents.get(store).expiresAt - began),
                world.disks.holdings(store)));
    }

    void drain(int store) {
        directory.idOf(store).ifPresent(id -> handle(new Event.NodeDraining(id)));
    }

    /** As a fault outside the core might. The core must refuse. */
    void askForAConfinedFile() {
        IntStream.range(0, scenario.filesOf(knownTasks))
                .filter(file -> !graph.isInput(file)
                        && !graph.file(file).mayGo(Math.max(0, scenario.confiningSite), scenario.topology.home()))
                .filter(file -> scheduler.hasSucceeded(graph.producer(file)))
                .findFirst()
                .ifPresent(file -> handle(new Event.FilesWanted(List.of(file))));
    }

    void cancelATask() {
        handle(new Event.TasksCancelled(List.of(world.random.nextInt(knownTasks))));
    }

    void handle(Event event) {
        drive(() -> {
            if (!(event instanceof Event.Heartbeat)) {
                world.log.accept(isDeposed() ? "(deposed) " + event : event);
            }
            if (!isDeposed()) {
                invariants.beforeEvent(event);
            }
            driver.handle(event);
        });
    }

    private interface Step {
        void take() throws IOException;
    }

    private void drive(Step step) {
        if (crashed || (knownTasks > 0 && scheduler.isFinished())) {
            return;
        }
        try {
            step.take();
            if (!isDeposed()) {
                invariants.afterEvent(scheduler.progress());
            }
        } catch (IOException e) {
            world.log.accept("coordinator " + epoch + " crashes");
            crashed = true;
        }
    }

    /** It goes on unaware, with a copy of the journal that no other coordinator sees. */
    private boolean isDeposed() {
        return epoch < world.epoch;
    }

    private void before(Action action) throws Crash {
        if (world.faults.strikes(FaultInjector.Kind.CRASH, 40)) {
            throw new Crash();
        }
        world.log.accept(isDeposed() ? "(deposed) " + action : action);
        if (!isDeposed()) {
            invariants.beforeAction(action, scheduler::progress);
        }
    }

    @Override
    public void record(Action.Entry entry) throws IOException {
        before(entry);
        if (!isDeposed()) {
            world.journal.write(entry);
        }
    }

    @Override
    public void commit() {
        if (!isDeposed()) {
            world.journal.commit();
        }
    }

    @Override
    public boolean wasDelivered(int file) {
        return deliveredEarlier.contains(file);
    }

    @Override
    public void send(Action.Order order) throws IOException {
        before(order);
        int store = order.store();
        SimulatedAgent agent = world.agents.get(store);
        Wire.Order.Builder wire = Wire.Order.newBuilder();
        if (order instanceof Action.Start start) {
            if (!isDeposed()) {
                world.journal.started(start.task());
            }
            wire.setStart(Wire.Start.newBuilder()
                    .setId(start.id())
                    .setTask(start.pipes().isEmpty() ? graph.task(start.task()).id() : "")
                    .setFingerprint(Claims.fingerprint(graph, start.task(), start.reads())));
        } else if (order instanceof Action.Copy copy) {
            wire.setTransfer(Wire.Transfer.newBuilder().setId(copy.id()));
        } else if (order instanceof Action.Stop stop) {
            wire.setStop(stop.id());
        } else if (order instanceof Action.Remove remove) {
            wire.setRemove(remove.key());
        } else {
            recall(agent, store);
            return;
        }
        agent.receive(new SimulatedAgent.Sent(order, this), wire.build());
    }

    private void recall(SimulatedAgent agent, int store) {
        directory.recall(store);
        agent.post(() -> {
            if (world.agents.get(store) == agent
                    && !agent.isDead()
                    && directory.isRecalled(store)
                    && !world.provider.queued().contains(store)) {
                join(store);
            }
        });
    }

    @Override
    public void perform(Action action) {
        world.log.accept(action);
        if (action instanceof Action.SetTimer timer) {
            world.timeline.after(timer.seconds(), () -> handle(new Event.TimerFired(timer.id())));
        } else if (action instanceof Action.Replan replan) {
            List<TaskAdvice> advice = IntStream.range(0, replan.snapshot().sites().length)
                    .mapToObj(task -> scenario.drawAdvice(task, true))
                    .toList();
            world.timeline.at(world.within(2), () -> handle(new Event.Replanned(advice)));
        } else if (action instanceof Action.RequestNode request && !isDeposed()) {
            invariants.beforeAction(action, scheduler::progress);
            world.provider.request(request.store().id());
        } else if (action instanceof Action.ReleaseNode release && !isDeposed()) {
            invariants.beforeAction(action, scheduler::progress);
            world.provider.release(release.store().id());
        } else if (action instanceof Action.Notify notice) {
            invariants.noticed(notice.message());
        }
    }

    boolean hasCrashed() {
        return crashed;
    }

    boolean isFinished() {
        return !crashed && scheduler.isFinished();
    }

    Outcome finish() {
        commit();
        scenario.nodes.keySet().forEach(world.provider::clearScratch);
        Outcome outcome = scheduler.outcome();
        world.log.accept(outcome.failures());
        invariants.atEnd(outcome);
        return outcome;
    }
}
