package dev.farflow.internal.faults;

import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.PoolSpec;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.protocol.Wire;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Starts and ends agents, as SSH and a batch queue do. */
final class SimulatedProvider {
    private final World world;
    /** By store, the number of the request that has yet to be answered. */
    private final Map<Integer, Integer> requests = new TreeMap<>();

    private int made;

    SimulatedProvider(World world) {
        this.world = world;
    }

    Set<Integer> queued() {
        return requests.keySet();
    }

    void start(int store) {
        if (world.agents.containsKey(store)) {
            world.agents.get(store).kill();
        }
        double expiresAt = world.faults.strikes(FaultInjector.Kind.EXPIRING_NODE, 4)
                ? 60 + world.within(10)
                : world.timeline.now()
                        + world.scenario.poolOf(store).map(PoolSpec::timeLimit).orElse(NodeSpec.NEVER);
        SimulatedAgent agent = new SimulatedAgent(world, store, expiresAt);
        world.agents.put(store, agent);
        world.timeline.at(expiresAt, () -> end(agent));
    }

    void end(SimulatedAgent agent) {
        agent.report(Wire.Report.newBuilder().setBroken("its batch job has ended"));
        agent.kill();
    }

    /** The request may be refused, and the node may come with an empty scratch. */
    void request(int store) {
        int number = ++made;
        requests.put(store, number);
        world.timeline.at(world.within(12), () -> {
            if (!requests.remove(store, number)) {
                return;
            }
            if (world.faults.strikes(FaultInjector.Kind.REFUSED_NODE, 2)) {
                world.coordinator.handle(new Event.NodeRefused(store, "refused", world.random.nextInt(5) == 0));
                return;
            }
            if (!world.faults.calm && !world.scenario.stores.get(store).durable() && world.random.nextBoolean()) {
                world.disks.store(store).clear();
            }
            clearScratch(store);
            start(store);
            world.coordinator.attach(store);
        });
    }

    void release(int store) {
        requests.remove(store);
        if (world.agents.containsKey(store)) {
            world.agents.get(store).kill();
        }
        clearScratch(store);
    }

    void clearScratch(int store) {
        if (world.scenario.endsWithItsJob(store)) {
            world.disks.store(store).clear();
        }
    }
}
