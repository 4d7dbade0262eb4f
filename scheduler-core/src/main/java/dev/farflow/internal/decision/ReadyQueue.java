package dev.farflow.internal.decision;

import dev.farflow.internal.workflow.Demand;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Jobs by urgency, grouped by demand so that finding one that fits does not walk past all those that do not. */
final class ReadyQueue {
    /** Bounds the work for one free slot. An idle node fits any job of its site, so none is passed over for good. */
    private static final int MOST_GROUPS_TRIED = 64;

    private final Map<Demand, NavigableSet<Job>> groups = new HashMap<>();
    private final NavigableSet<Job> heads = new TreeSet<>(Job.MOST_URGENT_FIRST);

    void add(Job job) {
        NavigableSet<Job> group = groups.computeIfAbsent(job.demand, demand -> new TreeSet<>(Job.MOST_URGENT_FIRST));
        if (!group.isEmpty()) {
            heads.remove(group.first());
        }
        group.add(job);
        heads.add(group.first());
    }

    void remove(Job job) {
        NavigableSet<Job> group = groups.get(job.demand);
        if (group != null && group.remove(job) && heads.remove(job)) {
            if (group.isEmpty()) {
                groups.remove(job.demand);
            } else {
                heads.add(group.first());
            }
        }
    }

    boolean isEmpty() {
        return heads.isEmpty();
    }

    @Nullable
    Job mostUrgentFor(Room room) {
        return heads.stream()
                .limit(MOST_GROUPS_TRIED)
                .filter(job -> room.admits(job.demand))
                .findFirst()
                .orElse(null);
    }
}
