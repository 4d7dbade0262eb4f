package dev.farflow.internal.lineage;

import dev.farflow.internal.state.Journal;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Walks the journal's executions. SQLite does the walking, breadth first and along indexes, and a few more queries
 * fetch all that it found, so the number of queries does not grow with the answer.
 */
public final class Tracer {
    /** The execution that made the version in row {@code f}; null for an input. */
    private static final String MAKER = "(SELECT max(execution) FROM writes WHERE path = f.path AND digest = f.digest)";

    /** Extends {@code found} by the makers of what it read. */
    private static final String ANCESTORS =
            " UNION SELECT " + MAKER + " FROM found CROSS JOIN reads f ON f.execution = found.id) ";

    private static final String BACKWARD =
            "WITH RECURSIVE found(id) AS (SELECT max(execution) FROM writes WHERE path = ? AND digest = ?" + ANCESTORS
                    + "SELECT id FROM found WHERE id NOT NULL";

    private static final String FORWARD = """
            WITH RECURSIVE found(id) AS (
                SELECT execution FROM reads WHERE path = ?
                UNION SELECT reader.execution FROM found
                CROSS JOIN writes f ON f.execution = found.id
                CROSS JOIN reads reader ON reader.path = f.path AND reader.digest = f.digest
                WHERE found.id =\s""" + MAKER + ") SELECT id FROM found";

    private static final String FORGOTTEN = "WITH RECURSIVE found(id) AS (SELECT id FROM executions WHERE current"
            + ANCESTORS + "SELECT id FROM executions WHERE NOT current EXCEPT SELECT id FROM found";

    private static final String STEPS = """
            SELECT e.id, run, task, kind,
                current AND (NOT EXISTS (SELECT 1 FROM writes WHERE execution = e.id) OR EXISTS (
                    SELECT 1 FROM writes own WHERE own.execution = e.id
                    AND NOT EXISTS (SELECT 1 FROM writes WHERE path = own.path AND execution > e.id))),
                script, variables, site, node, ended, seconds
            FROM json_each(?) wanted CROSS JOIN executions e ON e.id = wanted.value""";

    private final Journal journal;

    public Tracer(Journal journal) {
        this.journal = journal;
    }

    /** What this version of the file was made from. */
    public Lineage backward(RecordedFile file) throws IOException {
        return new Lineage(file, false, load(ids(BACKWARD, file.path(), file.digest())));
    }

    /** What now stands on any version of the file. */
    public Lineage forward(RecordedFile file) throws IOException {
        Lineage all = new Lineage(file, true, load(ids(FORWARD, file.path())));
        return all.steps().stream().allMatch(Step::current) ? all : withoutDeadEnds(all);
    }

    /** The superseded executions from which no current one descends. */
    public List<Long> forgotten() throws IOException {
        return ids(FORGOTTEN);
    }

    /** A superseded step stays only as the way to a current one. */
    private static Lineage withoutDeadEnds(Lineage all) {
        Map<RecordedFile, Step> makers = all.makers();
        Deque<Step> pending =
                new ArrayDeque<>(all.steps().stream().filter(Step::current).toList());
        Set<Long> kept = new HashSet<>();
        for (Step step = pending.poll(); step != null; step = pending.poll()) {
            if (kept.add(step.id())) {
                step.reads().stream().map(makers::get).filter(Objects::nonNull).forEach(pending::add);
            }
        }
        return new Lineage(
                all.file(),
                true,
                all.steps().stream().filter(step -> kept.contains(step.id())).toList());
    }

    private List<Long> ids(String sql, Object... arguments) throws IOException {
        return journal.list(sql, row -> row.getLong(1), arguments);
    }

    private List<Step> load(List<Long> ids) throws IOException {
        // A list of numbers prints as a JSON array, whose keys are then the steps' positions.
        String wanted = ids.toString();
        List<Step> steps = journal.list(STEPS, Tracer::step, wanted);
        attach("reads", wanted, position -> steps.get(position).reads());
        attach("writes", wanted, position -> steps.get(position).writes());
        journal.forEach(
                "SELECT wanted.key, site FROM json_each(?) wanted CROSS JOIN copies ON execution = wanted.value",
                row -> steps.get(row.getInt(1)).repeats().add(row.getString(2)),
                wanted);
        return steps;
    }

    private static Step step(ResultSet row) throws SQLException {
        return new Step(
                row.getLong(1),
                row.getLong(2),
                row.getString(3),
                row.getString(4),
                row.getBoolean(5),
                row.getString(6),
                row.getString(7),
                row.getString(8),
                row.getString(9),
                Instant.ofEpochMilli(row.getLong(10)),
                row.getDouble(11),
                new ArrayList<>(1),
                new ArrayList<>(1),
                new ArrayList<>(0));
    }

    private void attach(String table, String wanted, IntFunction<List<RecordedFile>> listAt) throws IOException {
        journal.forEach(
                "SELECT wanted.key, f.path, digest, bytes FROM json_each(?) wanted CROSS JOIN " + table
                        + " f ON f.execution = wanted.value",
                row -> listAt.apply(row.getInt(1))
                        .add(new RecordedFile(row.getString(2), row.getString(3), row.getLong(4))),
                wanted);
    }
}
