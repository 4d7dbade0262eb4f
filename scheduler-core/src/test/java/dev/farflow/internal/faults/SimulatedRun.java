package dev.farflow.internal.faults;

import com.google.common.collect.Iterables;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Network;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/** One life of a run's agents, amid faults. Coordinators may crash and follow or depose one another meanwhile. */
final class SimulatedRun {
    private static final int MOST_COORDINATORS = 4;

    private final World world;
    private final Scenario scenario;
    private final FaultInjector faults;
    private final SimulatedProvider provider;
    private final SplittableRandom random;
    private final List<SimulatedCoordinator> deposed = new ArrayList<>();
    private SimulatedCoordinator coordinator;

    SimulatedRun(World world) {
        this.world = world;
        scenario = world.scenario;
        faults = world.faults;
        provider = world.provider;
        random = world.random;
    }

    /** Empty if a coordinator crashed and took the agents with it. */
    Optional<Outcome> play() {
        world.log.accept("a run with " + faults);
        startCoordinator();
        world.timeline.after(random.nextDouble(), () -> world.timeline.every(1, this::injectFaults));
        while (!coordinator.isFinished()) {
            if (!coordinator.hasCrashed()) {
                world.timeline.advance();
            } else if (world.epoch < MOST_COORDINATORS && random.nextBoolean()) {
                world.timeline.advanceTo(world.within(4));
                startCoordinator();
            } else {
                return Optional.empty();
            }
        }
        return Optional.of(coordinator.finish());
    }

    private void startCoordinator() {
        if (coordinator != null && random.nextInt(4) == 0) {
            world.log.accept("the user edits an input");
            scenario.editAnInput();
        }
        for (int store : scenario.nodes.keySet()) {
            SimulatedAgent agent = world.agents.get(store);
            if ((agent != null && !agent.isDead()) || provider.queued().contains(store)) {
                continue;
            }
            provider.clearScratch(store);
            if (scenario.isElastic(store)) {
                continue;
            }
            if (scenario.poolOf(store).isPresent() && faults.strikes(FaultInjector.Kind.LATE_NODE, 3)) {
                provider.request(store);
            } else if (store < scenario.regularStores || faults.calm) {
                provider.start(store);
            }
        }
        coordinator = new SimulatedCoordinator(world);
        world.coordinator = coordinator;
        coordinator.start();
    }

    /** The core asks for the nodes of pools itself. */
    private void mayReplace(int store) {
        if (random.nextBoolean() && isUpToTheUser(store)) {
            provider.request(store);
        }
    }

    private boolean isUpToTheUser(int store) {
        return scenario.poolOf(store).isEmpty() && !provider.queued().contains(store);
    }

    private void injectFaults() {
        int store = Iterables.get(scenario.nodes.keySet(), random.nextInt(scenario.nodes.size()));
        SimulatedAgent agent = world.agents.get(store);
        if (agent != null && !agent.isDead()) {
            strike(store, agent);
        } else if (isUpToTheUser(store) && faults.strikes(FaultInjector.Kind.LATE_NODE, 2)) {
            provider.start(store);
            coordinator.attach(store);
        }
        if (faults.strikes(FaultInjector.Kind.CUT_LINK, 4)) {
            int sites = scenario.topology.siteCount();
            world.cutUntil.put(new Network.Pair(random.nextInt(sites), random.nextInt(sites)), world.within(40));
        }
        if (faults.strikes(FaultInjector.Kind.LOST_REPLICA, 2)) {
            world.disks.damageOne(random.nextInt(4) == 0 ? random.nextInt(scenario.stores.size()) : store, random);
        }
        if (faults.strikes(FaultInjector.Kind.CANCELLED_TASK, 10)) {
            coordinator.cancelATask();
        }
        if (faults.strikes(FaultInjector.Kind.WANTED_CONFINED_FILE, 10)) {
            coordinator.askForAConfinedFile();
        }
        if (faults.strikes(FaultInjector.Kind.CANCELLATION, 10)) {
            coordinator.handle(new Event.Cancelled());
        }
        if (!deposed.isEmpty() && random.nextInt(5) == 0) {
            deposed.remove(0).handle(new Event.Cancelled());
        }
        if (world.epoch < MOST_COORDINATORS
                && !coordinator.hasCrashed()
                && !coordinator.isFinished()
                && faults.strikes(FaultInjector.Kind.RIVAL, 5)) {
            deposed.add(coordinator);
            startCoordinator();
        }
    }

    private void strike(int store, SimulatedAgent agent) {
        if (faults.strikes(FaultInjector.Kind.BROKEN_NODE, 10)) {
            // It goes on working and reporting, and none of that may count.
            boolean storeGone = random.nextBoolean();
            agent.report(
                    storeGone
                            ? Wire.Report.newBuilder().setStoreGone(true)
                            : Wire.Report.newBuilder().setBroken("broken"));
            if (storeGone) {
                world.disks.damageAll(store);
            }
            mayReplace(store);
        }
        if (faults.strikes(FaultInjector.Kind.DRAINING_NODE, 10)) {
            coordinator.drain(store);
            mayReplace(store);
            world.timeline.at(world.within(8), () -> provider.end(agent));
        }
        if (faults.strikes(FaultInjector.Kind.SILENT_NODE, 15)) {
            agent.silentUntil =
                    Math.max(agent.silentUntil, random.nextInt(3) == 0 ? Double.POSITIVE_INFINITY : world.within(70));
        }
        if (faults.strikes(FaultInjector.Kind.FULL_DISK, 6)) {
            agent.fullUntil = world.within(4);
        }
    }
}
