package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Demand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares what each kind of task used with the cores and memory that it asks for. A request is too large only if it is
 * so for the kind's most demanding attempt.
 */
final class RequestCheck {
    /** A shorter attempt is mostly start-up, and has had few samples. */
    private static final double LEAST_SECONDS = 2;

    private static final double TOO_FEW_CORES = 1.75;
    private static final double TOO_MANY_CORES = 1 / 3.0;
    private static final double TOO_LITTLE_MEMORY = 1.5;
    private static final double TOO_MUCH_MEMORY = 0.25;
    private static final long LEAST_MISSING_BYTES = 50_000_000;
    private static final long LEAST_UNUSED_BYTES = 500_000_000;

    /** A task that asks for no memory is expected to stay below this. */
    private static final long UNREQUESTED_BYTES = 2_000_000_000;

    /** What one attempt used of a resource, and what its task asks for. */
    private record Use(double used, double asked) {
        static final Use NONE = new Use(0, 1);

        double share() {
            return used / (asked == 0 ? UNREQUESTED_BYTES / TOO_LITTLE_MEMORY : asked);
        }

        Use max(Use other) {
            return other.share() >= share() ? other : this;
        }
    }

    /** The most demanding attempts of one kind. */
    private static final class Extremes {
        Use cores = Use.NONE;
        Use memory = Use.NONE;
        boolean ranLong;
        boolean succeededAfterLong;
    }

    private final Map<String, Extremes> byKind = new LinkedHashMap<>();

    /** An attempt that failed can show that a request is too small, but not that it is too large. */
    void add(String kind, Demand demand, double seconds, Wire.@Nullable Usage usage, boolean succeeded) {
        // No peak means that the attempt ended before its first sample.
        if (usage == null || usage.getPeakBytes() == 0) {
            return;
        }
        Extremes extremes = byKind.computeIfAbsent(kind, unused -> new Extremes());
        extremes.memory = extremes.memory.max(new Use((double) usage.getPeakBytes(), (double) demand.memoryBytes()));
        if (seconds >= LEAST_SECONDS) {
            extremes.ranLong = true;
            extremes.succeededAfterLong |= succeeded;
            extremes.cores = extremes.cores.max(new Use(usage.getCpuMillis() / 1000.0 / seconds, demand.cores()));
        }
    }

    /** At most one for each kind. */
    List<Remark> remarks() {
        List<Remark> remarks = new ArrayList<>();
        byKind.forEach((kind, extremes) -> {
            List<String> faults = Stream.of(ofMemory(extremes), ofCores(extremes))
                    .flatMap(Optional::stream)
                    .toList();
            if (extremes.ranLong && !faults.isEmpty()) {
                remarks.add(new Remark(Remark.Kind.REQUEST_FAR_OFF, kind, kind + " " + String.join(", and ", faults)));
            }
        });
        return remarks;
    }

    private static Optional<String> ofMemory(Extremes extremes) {
        Use use = extremes.memory;
        String asks = "asks for " + (use.asked() == 0 ? "no" : Units.formatBytes((long) use.asked()) + " of")
                + " memory but used ";
        if (use.share() >= TOO_LITTLE_MEMORY && use.used() - use.asked() >= LEAST_MISSING_BYTES) {
            return Optional.of(asks + "up to " + Units.formatBytes((long) use.used()));
        } else if (extremes.succeededAfterLong
                && use.share() <= TOO_MUCH_MEMORY
                && use.asked() - use.used() >= LEAST_UNUSED_BYTES) {
            return Optional.of(asks + "at most " + Units.formatBytes((long) use.used()));
        }
        return Optional.empty();
    }

    private static Optional<String> ofCores(Extremes extremes) {
        Use use = extremes.cores;
        String asks =
                String.format(Locale.ROOT, "asks for %.0f core%s but kept ", use.asked(), use.asked() == 1 ? "" : "s");
        String busy = String.format(Locale.ROOT, "%.1f busy", use.used());
        if (use.share() >= TOO_FEW_CORES) {
            return Optional.of(asks + busy);
        } else if (extremes.succeededAfterLong && use.share() <= TOO_MANY_CORES && use.asked() > 1) {
            return Optional.of(asks + "at most " + busy);
        }
        return Optional.empty();
    }
}
