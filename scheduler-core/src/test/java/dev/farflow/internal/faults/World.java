package dev.farflow.internal.faults;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.site.Network;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What the agents and coordinators of one run have in common. */
final class World {
    final Scenario scenario;
    final Disks disks;
    final SimulatedJournal journal;
    final SplittableRandom random;
    final Consumer<Object> log;
    final FaultInjector faults;
    final Timeline timeline = new Timeline();

    /** By store, the agent that was last started on it. */
    final Map<Integer, SimulatedAgent> agents = new TreeMap<>();

    final SimulatedProvider provider = new SimulatedProvider(this);

    final Map<Network.Pair, Double> cutUntil = new HashMap<>();

    /** The replicas that were found to be bad, until a coordinator is told. */
    final List<Event.ReplicaLost> unreportedLosses = new ArrayList<>();

    /** The pipes at which an attempt has ended without success. */
    final Set<Version> brokenPipes = new HashSet<>();

    /** That of the newest coordinator. */
    long epoch;

    SimulatedCoordinator coordinator;

    World(
            Scenario scenario,
            Disks disks,
            SimulatedJournal journal,
            SplittableRandom random,
            Consumer<Object> log,
            boolean calm) {
        this.scenario = scenario;
        this.disks = disks;
        this.journal = journal;
        this.random = random;
        this.log = log;
        faults = new FaultInjector(random, calm);
    }

    /** A moment within so many seconds from now. */
    double within(double seconds) {
        return timeline.now() + random.nextDouble(seconds);
    }
}
