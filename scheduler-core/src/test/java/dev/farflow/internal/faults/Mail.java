package dev.farflow.internal.faults;

import dev.farflow.internal.decision.Event;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Carries the nodes' reports to the coordinator: each node's in order, but some late, twice or never. */
final class Mail {
    private final SplittableRandom random;
    private final Timeline timeline;
    private final Mishaps mishaps;
    private final Consumer<Event> coordinator;
    private final Map<Integer, Double> lastArrivals = new HashMap<>();

    Mail(SplittableRandom random, Timeline timeline, Mishaps mishaps, Consumer<Event> coordinator) {
        this.random = random;
        this.timeline = timeline;
        this.mishaps = mishaps;
        this.coordinator = coordinator;
    }

    void send(int node, Event report) {
        double delay = random.nextDouble(mishaps.strikes(Mishaps.Kind.LATE_MESSAGE, 3) ? 6 : 0.05);
        double leaves = Math.max(timeline.now(), mishaps.silentUntil(node));
        double arrives = lastArrivals.merge(node, leaves + delay, Math::max);
        timeline.at(arrives, () -> coordinator.accept(report));
        if (mishaps.strikes(Mishaps.Kind.DUPLICATE_MESSAGE, 4)) {
            timeline.at(arrives + random.nextDouble(5), () -> coordinator.accept(report));
        }
    }
}
