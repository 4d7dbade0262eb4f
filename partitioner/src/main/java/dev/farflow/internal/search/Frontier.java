package dev.farflow.internal.search;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.TreeMap;

/** The placements seen so far that no other beats on both bytes and time, as far as they are within the slack. */
final class Frontier {
    /** Forgives the rounding by which equal schedules differ. */
    private static final double ROUNDING = 1e-9;

    private final double slack;
    private final TreeMap<Double, Candidate> bySeconds = new TreeMap<>();

    Frontier(double slack) {
        this.slack = slack;
    }

    Frontier copy() {
        Frontier copy = new Frontier(slack);
        copy.bySeconds.putAll(bySeconds);
        return copy;
    }

    /** Keeps a copy of the sites, if they are worth keeping. */
    void offer(int[] sites, double bytes, double seconds) {
        Map.Entry<Double, Candidate> faster = bySeconds.floorEntry(seconds);
        if (faster != null && (faster.getValue().bytes() <= bytes || seconds > deadline())) {
            return;
        }
        bySeconds.tailMap(seconds, true).values().removeIf(slower -> slower.bytes() >= bytes);
        bySeconds.put(seconds, new Candidate(sites.clone(), bytes, seconds));
        bySeconds.tailMap(deadline(), false).clear();
    }

    void addAll(Frontier other) {
        other.bySeconds.values().forEach(candidate -> offer(candidate.sites(), candidate.bytes(), candidate.seconds()));
    }

    double deadline() {
        return bySeconds.firstKey() * (1 + slack + ROUNDING);
    }

    Candidate fastest() {
        return requireNonNull(bySeconds.firstEntry()).getValue();
    }

    Candidate thriftiest() {
        return requireNonNull(bySeconds.lastEntry()).getValue();
    }
}
