package dev.farflow.internal.journal;

import com.google.common.collect.ImmutableMap;
import dev.farflow.internal.core.Waits;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Questions about runs, for {@code status}, {@code report} and {@code export}. */
public final class RunQueries {
    private static final String RUNS = "SELECT id, workflow, strategy, tasks, started, ended, status FROM runs ";

    /** The end and the status are null while the run is under way, and for good if it was killed. */
    public record Run(
            long id,
            String workflow,
            String strategy,
            int tasks,
            Instant started,
            @Nullable Instant ended,
            @Nullable String status) {}

    /** A failure of the run as a whole has no task. */
    public record RunFailure(@Nullable String task, String message) {}

    /**
     * An execution or, if {@code repeat} is set, a further attempt of it at another site.
     *
     * @param ended in milliseconds since 1970
     */
    public record Success(
            long execution,
            String task,
            String kind,
            String site,
            String node,
            long ended,
            double seconds,
            boolean repeat) {}

    /** Where a task last succeeded. */
    public record FinishedTask(String task, long run, String site, String node) {}

    /** An execution's time, and the size of all its outputs. */
    public record TaskCost(String task, String kind, double seconds, long bytes) {}

    /** The task that made a file, and the run in which it did. */
    public record Maker(String task, long run) {}

    private final Journal journal;

    public RunQueries(Journal journal) {
        this.journal = journal;
    }

    /** 0 if no run has begun. */
    public long latestId() throws IOException {
        return journal.read().number("SELECT max(id) FROM runs");
    }

    public Optional<Run> find(long id) throws IOException {
        return journal.read().first(RUNS + "WHERE id = ?", RunQueries::readRun, id);
    }

    public Optional<Run> latestEnded() throws IOException {
        return journal.read().first(RUNS + "WHERE ended NOT NULL ORDER BY id DESC LIMIT 1", RunQueries::readRun);
    }

    private static Run readRun(ResultSet row) throws SQLException {
        return new Run(
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                row.getInt(4),
                Instant.ofEpochMilli(row.getLong(5)),
                row.getObject(6) == null ? null : Instant.ofEpochMilli(row.getLong(6)),
                row.getString(7));
    }

    public Set<Long> idsOf(String workflow) throws IOException {
        return Set.copyOf(
                journal.read().list("SELECT id FROM runs WHERE workflow = ?", row -> row.getLong(1), workflow));
    }

    /** How many tasks succeeded in the run, and did not fail later in it. */
    public long tasksSucceeded(long run) throws IOException {
        return journal.read()
                .number(
                        "SELECT count(*) FROM (SELECT task FROM executions WHERE run = ?1 EXCEPT SELECT task FROM failures WHERE run = ?1)",
                        run);
    }

    public List<RunFailure> failures(long run) throws IOException {
        return journal.read()
                .list(
                        "SELECT task, message FROM failures WHERE run = ? ORDER BY rowid",
                        row -> new RunFailure(row.getString(1), row.getString(2)),
                        run);
    }

    /** The unfinished tasks of the run that is under way, most urgent first. */
    public List<Waits.Wait> waits() throws IOException {
        return journal.read()
                .list(
                        "SELECT task, state, reason FROM waits ORDER BY rowid",
                        row -> new Waits.Wait(row.getString(1), row.getString(2), row.getString(3)));
    }

    /** Of all runs, the newest first: the task with this id or those of this key, or for an empty name all. */
    public List<FinishedTask> finishedTasks(String name) throws IOException {
        return journal.read()
                .list(
                        "SELECT task, run, site, node FROM executions WHERE current AND"
                                + (name.isEmpty() ? " ?1 = ''" : AttemptTable.NAMED) + " ORDER BY id DESC",
                        row -> new FinishedTask(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)),
                        name);
    }

    /** Of the run's executions that are still current. */
    public List<TaskCost> costs(long run) throws IOException {
        return journal.read()
                .list(
                        """
                SELECT task, kind, seconds, (SELECT sum(bytes) FROM writes WHERE execution = id)
                FROM executions WHERE run = ? AND current""",
                        row -> new TaskCost(row.getString(1), row.getString(2), row.getDouble(3), row.getLong(4)),
                        run);
    }

    /** In the order of their ends. */
    public List<Success> successes(long run) throws IOException {
        return journal.read()
                .list(
                        """
                SELECT id, task, kind, site, node, ended, seconds, false AS repeat FROM executions WHERE run = ?1
                UNION ALL
                SELECT id, task, kind, r.site, r.node, r.ended, r.seconds, true
                FROM executions JOIN repeats r ON execution = id WHERE run = ?1
                ORDER BY ended, repeat, id""",
                        row -> new Success(
                                row.getLong(1),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4),
                                row.getString(5),
                                row.getLong(6),
                                row.getDouble(7),
                                row.getBoolean(8)),
                        run);
    }

    /** Empty, like the details below, for a run of format 1 or one that is no longer among the latest. */
    public List<RunDetails.Node> nodes(long run) throws IOException {
        return journal.read()
                .list(
                        "SELECT number, site, name, slots FROM nodes WHERE run = ? ORDER BY number",
                        row -> new RunDetails.Node(row.getInt(1), row.getString(2), row.getString(3), row.getInt(4)),
                        run);
    }

    public List<RunDetails.Link> links(long run) throws IOException {
        return journal.read()
                .list(
                        "SELECT source, target, bytes_per_second, planned_bytes, wire_bytes FROM links WHERE run = ?",
                        row -> new RunDetails.Link(
                                row.getString(1),
                                row.getString(2),
                                row.getDouble(3),
                                row.getLong(4),
                                row.getObject(5) == null ? null : row.getLong(5)),
                        run);
    }

    /** In the order of their starts. */
    public List<RunDetails.Transfer> transfers(long run) throws IOException {
        return journal.read()
                .list(
                        "SELECT id, kind, path, bytes, source, target, started, ended, outcome FROM transfers WHERE run = ? ORDER BY started, id",
                        row -> new RunDetails.Transfer(
                                row.getLong(1),
                                row.getString(2),
                                row.getString(3),
                                row.getLong(4),
                                row.getInt(5),
                                row.getInt(6),
                                row.getLong(7),
                                row.getLong(8),
                                row.getString(9)),
                        run);
    }

    /** In the order in which they were reported. */
    public List<RunDetails.FailedAttempt> failedAttempts(long run) throws IOException {
        return journal.read()
                .list(
                        "SELECT task, kind, node, ended, seconds, outcome, cause, log_tail FROM failed_attempts WHERE run = ? ORDER BY rowid",
                        row -> new RunDetails.FailedAttempt(
                                row.getString(1),
                                row.getString(2),
                                row.getInt(3),
                                row.getLong(4),
                                row.getDouble(5),
                                row.getString(6),
                                row.getString(7),
                                row.getString(8)),
                        run);
    }

    public Map<String, Double> totals(long run) throws IOException {
        return ImmutableMap.copyOf(journal.read()
                .list(
                        "SELECT name, value FROM totals WHERE run = ?",
                        row -> Map.entry(row.getString(1), row.getDouble(2)),
                        run));
    }

    public List<RunDetails.Prerequisite> prerequisites(long run) throws IOException {
        return journal.read()
                .list(
                        "SELECT task, parent, path FROM prerequisites WHERE run = ? ORDER BY rowid",
                        row -> new RunDetails.Prerequisite(row.getString(1), row.getString(2), row.getString(3)),
                        run);
    }

    /** Each task after its parents. */
    public List<RunDetails.Skipped> skipped(long run) throws IOException {
        return journal.read()
                .list(
                        "SELECT task, blocked_by FROM skipped WHERE run = ? ORDER BY rowid",
                        row -> new RunDetails.Skipped(row.getString(1), row.getString(2)),
                        run);
    }

    /**
     * By path, the makers of the files that the run transferred. Each is the latest up to that run or, if a later run's
     * execution has replaced that, the later one.
     */
    public Map<String, Maker> makersOfTransfers(long run) throws IOException {
        Map<String, Maker> makers = new HashMap<>();
        journal.read()
                .forEach("""
                        SELECT path, task, e.run FROM (SELECT DISTINCT path, bytes FROM transfers WHERE run = ?1)
                        CROSS JOIN writes USING (path, bytes) CROSS JOIN executions e ON e.id = execution
                        ORDER BY e.run <= ?1, e.id""", row -> makers.put(row.getString(1), new Maker(row.getString(2), row.getLong(3))), run);
        return makers;
    }
}
