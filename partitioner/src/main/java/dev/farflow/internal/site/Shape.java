package dev.farflow.internal.site;

import com.google.common.math.LongMath;
import dev.farflow.internal.workflow.Demand;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Nodes of one site that are alike. At a batch site each is one job, so their number is the most at once.
 *
 * @param slotsGiven whether the sites file gives the slots; if not, they are a guess until the site has been asked
 * @param time each job's time limit; zero for none, and null for the batch system's default
 * @param defaultTime that default, if it is known
 * @param job how a node is asked for; null unless the nodes come from a batch system
 */
public record Shape(
        List<Node> nodes,
        boolean slotsGiven,
        @Nullable Duration time,
        @Nullable Duration defaultTime,
        @Nullable JobTemplate job) {
    /** Nodes that are there for the whole run. */
    public Shape(List<Node> nodes) {
        this(nodes, true, null, null, null);
    }

    /** What each node offers. */
    public Demand size() {
        return nodes.get(0).size();
    }

    /** Infinite if there is none, or it is not known. */
    public double timeLimitSeconds() {
        Duration limit = time == null ? defaultTime : time;
        return limit == null || limit.isZero() ? Double.POSITIVE_INFINITY : limit.toMillis() / 1000.0;
    }

    public Shape withCapacity(int slots, long memoryBytes) {
        return new Shape(
                nodes.stream()
                        .map(node -> new Node(
                                node.index(),
                                node.site(),
                                node.name(),
                                slots,
                                memoryBytes,
                                node.resources(),
                                node.remote(),
                                node.storeBytes()))
                        .toList(),
                slotsGiven,
                time,
                defaultTime,
                job);
    }

    public Shape withDefaultTime(@Nullable Duration limit) {
        return new Shape(nodes, slotsGiven, time, limit, job);
    }

    public Shape withoutTimeLimit() {
        return new Shape(nodes, slotsGiven, Duration.ZERO, null, job);
    }

    /** Rounded up, as batch systems take it. Call it only if it {@link #hasMemory}. */
    public long memoryMebibytes() {
        return LongMath.divide(Math.max(1, size().memoryBytes()), 1 << 20, RoundingMode.CEILING);
    }

    public boolean hasMemory() {
        return size().memoryBytes() != Long.MAX_VALUE;
    }
}
