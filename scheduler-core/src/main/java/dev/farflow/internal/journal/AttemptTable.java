package dev.farflow.internal.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Records why tasks are started and how their attempts failed, and lists a task's attempts for {@code status}. */
public final class AttemptTable {
    /** Why a task ran for the first time. It is stored as an empty text, since most rows have it. */
    public static final String FIRST_RUN = "it has not succeeded before";

    /** Selects the task whose id is the first argument, and the tasks of that key. */
    static final String NAMED = " (task = ?1 OR (task >= ?1 || '[' AND task < ?1 || '\\'))";

    private static final String ATTEMPTS = """
            SELECT task, run, 'succeeded', '', site, node, ended, seconds, reason, cpu_millis, peak_bytes
                FROM executions WHERE current AND NAMED
            UNION ALL SELECT task, run, 'succeeded', '', r.site, r.node, r.ended, r.seconds, reason, r.cpu_millis, r.peak_bytes
                FROM executions JOIN repeats r ON execution = id WHERE current AND NAMED
            UNION ALL SELECT task, run, iif(stopped, 'stopped', 'failed'), cause, site, node, ended, seconds, reason, cpu_millis, peak_bytes
                FROM task_failures WHERE NAMED
            ORDER BY run, ended""".replace(" NAMED", NAMED);

    /**
     * An attempt that has ended.
     *
     * @param outcome succeeded, failed or stopped
     * @param cause empty if it succeeded
     * @param reason why the task ran; null if an earlier release ran it
     */
    public record Attempt(
            String task,
            long run,
            String outcome,
            String cause,
            String site,
            String node,
            Instant ended,
            double seconds,
            @Nullable String reason,
            Usage usage) {
        public boolean succeeded() {
            return outcome.equals("succeeded");
        }

        public boolean wasStopped() {
            return outcome.equals("stopped");
        }
    }

    private final Journal journal;

    public AttemptTable(Journal journal) {
        this.journal = journal;
    }

    static String stored(String reason) {
        return reason.equals(FIRST_RUN) ? "" : reason;
    }

    static @Nullable String reason(@Nullable String stored) {
        return "".equals(stored) ? FIRST_RUN : stored;
    }

    /** For a coordinator's start. Returns the tasks that have failed attempts of earlier runs on record. */
    public Set<String> beginRun() throws IOException {
        Set<String> tasks = new HashSet<>(
                journal.read().texts("SELECT DISTINCT task FROM task_failures WHERE run < ?", journal.run()));
        journal.write("DELETE FROM reruns");
        return tasks;
    }

    public void started(String task, String reason) {
        if (!reason.equals(FIRST_RUN)) {
            journal.write("REPLACE INTO reruns VALUES (?, ?)", task, reason);
        }
    }

    /** For an attempt that failed or was stopped. */
    public void add(Attempt attempt) {
        journal.write(
                "INSERT INTO task_failures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                attempt.task(),
                attempt.run(),
                attempt.wasStopped(),
                attempt.cause(),
                attempt.site(),
                attempt.node(),
                attempt.ended().toEpochMilli(),
                attempt.seconds(),
                stored(requireNonNull(attempt.reason())),
                attempt.usage().cpuMillis(),
                attempt.usage().peakBytes());
    }

    /** Those of earlier runs. */
    public void forgetFailures(String task) {
        journal.write("DELETE FROM task_failures WHERE task = ? AND run < ?", task, journal.run());
    }

    /** The latest success and the recorded failures of the task with this id, or of all tasks of this key, oldest first. */
    public List<Attempt> attempts(String name) throws IOException {
        return journal.read()
                .list(
                        ATTEMPTS,
                        row -> new Attempt(
                                row.getString(1),
                                row.getLong(2),
                                row.getString(3),
                                row.getString(4),
                                row.getString(5),
                                row.getString(6),
                                Instant.ofEpochMilli(row.getLong(7)),
                                row.getDouble(8),
                                reason(row.getString(9)),
                                Usage.read(row, 10)),
                        name);
    }

    /** By task, why the latest run has started those of this name that are not run for the first time. */
    public Map<String, String> reruns(String name) throws IOException {
        return ImmutableMap.copyOf(journal.read()
                .list(
                        "SELECT task, reason FROM reruns WHERE" + NAMED,
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        name));
    }
}
