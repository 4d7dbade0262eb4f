package dev.farflow.internal.history.review;

import dev.farflow.internal.journal.RunDetails;
import dev.farflow.internal.journal.RunQueries;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the journal says of one run. Times are milliseconds since it began, on the coordinator's clock, and
 * nodes go by their position in {@code nodes}.
 *
 * @param totals its totals by name; a run that has not ended has few
 * @param detailed false if the journal lacks its transfers: the run is from format 1, or is not among the latest ten
 * @param attempts the successes in the order of their ends, then the others
 * @param makers by path, of the files that were transferred; an input has none
 */
public record RunRecord(
        RunStatus status,
        String strategy,
        Map<String, Double> totals,
        boolean detailed,
        List<Node> nodes,
        List<Link> links,
        List<Attempt> attempts,
        List<Transfer> transfers,
        List<Failure> failures,
        List<RunDetails.Skipped> skipped,
        Map<String, RunQueries.Maker> makers) {

    /** A node. Its slots are 0 if they were not recorded. */
    public record Node(String site, String name, int slots) {}

    /** From one site to another. The wire bytes are known once the run has ended. */
    public record Link(
            String source,
            String target,
            double bytesPerSecond,
            long plannedBytes,
            long bytes,
            @Nullable Long wireBytes) {}

    /**
     * One execution of a task's command.
     *
     * @param execution its id in the journal, which its repeats share, or 0 unless it succeeded
     * @param outcome {@link #SUCCEEDED}, or what went wrong
     * @param repeat it made a further copy of the outputs, at another site
     */
    public record Attempt(
            long execution, String task, String kind, int node, long start, long end, String outcome, boolean repeat) {
        public static final String SUCCEEDED = "succeeded";

        public boolean succeeded() {
            return outcome.equals(SUCCEEDED);
        }

        /** Whether it was cut short from outside, as when its run ended. */
        public boolean stopped() {
            return outcome.equals("stopped");
        }
    }

    /**
     * A transfer.
     *
     * @param kind crossing (between sites), fetch (within one), load (of an input) or deliver (of a result)
     * @param outcome verified, or what went wrong
     * @param delivery it takes a result to the folder or to a place for publishing, whatever its kind
     */
    public record Transfer(
            String kind,
            String path,
            long bytes,
            int source,
            int target,
            long start,
            long end,
            String outcome,
            boolean delivery) {
        static final String CROSSING = "crossing";

        /** Whether it counts toward the bytes across sites. */
        public boolean crossed() {
            return kind.equals(CROSSING) && verified();
        }

        public boolean verified() {
            return outcome.equals("verified");
        }
    }

    /** Why the run failed. A failure of the run as a whole has no task. */
    public record Failure(@Nullable String task, String message, String logTail) {}

    /** All the crossings of one file together. */
    public record FileCost(String path, int crossings, long bytes, long millis) {
        private FileCost plus(FileCost other) {
            return new FileCost(path, crossings + other.crossings, bytes + other.bytes, millis + other.millis);
        }
    }

    public String site(int node) {
        return nodes.get(node).site();
    }

    /** The headline's time. For a run that has not ended, it reaches to the last record. */
    public long elapsedMillis() {
        Double seconds = totals.get("elapsedSeconds");
        return seconds == null ? recordedStartup().orElse(0L) + timelineMillis() : Math.round(1000 * seconds);
    }

    /** The part of the elapsed time that came before the timeline. Without a record, it is what the timeline lacks. */
    public long startupMillis() {
        long elapsed = elapsedMillis();
        return Math.min(elapsed, recordedStartup().orElseGet(() -> Math.max(0, elapsed - timelineMillis())));
    }

    private Optional<Long> recordedStartup() {
        return Optional.ofNullable(totals.get("startupSeconds")).map(seconds -> Math.round(1000 * seconds));
    }

    private long timelineMillis() {
        long ended = status.ended() == null
                ? 0
                : Duration.between(status.started(), status.ended()).toMillis();
        return LongStream.concat(
                        attempts.stream().mapToLong(Attempt::end),
                        transfers.stream().mapToLong(Transfer::end))
                .reduce(Math.max(0, ended), Math::max);
    }

    /** Every file that crossed between sites, the most bytes first. */
    public List<FileCost> costs() {
        return transfers.stream()
                .filter(Transfer::crossed)
                .map(move -> new FileCost(move.path(), 1, move.bytes(), move.end() - move.start()))
                .collect(Collectors.toMap(FileCost::path, cost -> cost, FileCost::plus))
                .values()
                .stream()
                .sorted(Comparator.comparingLong(FileCost::bytes).reversed().thenComparing(FileCost::path))
                .toList();
    }
}
