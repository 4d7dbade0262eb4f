package dev.farflow.internal.decision;

import dev.farflow.internal.workflow.Demand;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Jobs by urgency, grouped by demand so that finding one that fits never walks past those that do not. */
final class ReadyQueue {
    private final Map<Demand, NavigableSet<Job>> byDemand = new HashMap<>();

    void add(Job job) {
        byDemand.computeIfAbsent(job.demand, demand -> new TreeSet<>(Job.MOST_URGENT_FIRST))
                .add(job);
    }

    void remove(Job job) {
        NavigableSet<Job> alike = byDemand.get(job.demand);
        if (alike != null && alike.remove(job) && alike.isEmpty()) {
            byDemand.remove(job.demand);
        }
    }

    boolean isEmpty() {
        return byDemand.isEmpty();
    }

    @Nullable
    Job mostUrgentFor(Room room) {
        Job best = null;
        for (NavigableSet<Job> alike : byDemand.values()) {
            Job head = alike.first();
            if ((best == null || Job.MOST_URGENT_FIRST.compare(head, best) < 0) && room.admits(head.demand)) {
                best = head;
            }
        }
        return best;
    }
}
