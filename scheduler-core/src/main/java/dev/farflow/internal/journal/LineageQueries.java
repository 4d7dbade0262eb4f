package dev.farflow.internal.journal;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Walks from executions to the files that they read and wrote, and on. SQLite does the walking, breadth first and along
 * indexes, and four more queries fetch all that it found. So the number of queries does not grow with the answer.
 */
public final class LineageQueries {
    /** The execution that made the version in row {@code f}; null for an input. */
    private static final String MAKER = "(SELECT max(execution) FROM writes WHERE path = f.path AND digest = f.digest)";

    /** Extends {@code found} by the makers of what it read. */
    private static final String WITH_MAKERS =
            " UNION SELECT " + MAKER + " FROM found CROSS JOIN reads f ON f.execution = found.id) ";

    private static final String ANCESTORS =
            "WITH RECURSIVE found(id) AS (SELECT max(execution) FROM writes WHERE path = ? AND digest = ?" + WITH_MAKERS
                    + "SELECT id FROM found WHERE id NOT NULL";
    private static final String DESCENDANTS = """
            WITH RECURSIVE found(id) AS (
                SELECT execution FROM reads WHERE path = ?
                UNION SELECT reader.execution FROM found
                    CROSS JOIN writes f ON f.execution = found.id
                    CROSS JOIN reads reader ON reader.path = f.path AND reader.digest = f.digest
                    WHERE found.id =\s""" + MAKER + ") SELECT id FROM found";
    private static final String OBSOLETE = "WITH RECURSIVE found(id) AS (SELECT id FROM executions WHERE current"
            + WITH_MAKERS + "SELECT id FROM executions WHERE NOT current EXCEPT SELECT id FROM found";
    private static final String EXECUTIONS = """
            SELECT e.id, run, task, kind,
                current AND (NOT EXISTS (SELECT 1 FROM writes WHERE execution = e.id) OR EXISTS (
                    SELECT 1 FROM writes own WHERE own.execution = e.id
                        AND NOT EXISTS (SELECT 1 FROM writes WHERE path = own.path AND execution > e.id))),
                repeatable, script, variables, site, node, ended, seconds, reason, cpu_millis, peak_bytes
            FROM json_each(?) wanted CROSS JOIN executions e ON e.id = wanted.value""";

    /** A file that an execution read, and the ids of all executions that wrote that version, the oldest first. */
    public record InputMakers(String path, List<Long> makers) {}

    private final Journal journal;

    public LineageQueries(Journal journal) {
        this.journal = journal;
    }

    /** The executions that this version of the file was made from, the nearest first. */
    public List<Execution> ancestors(RecordedFile file) throws IOException {
        return load(ids(ANCESTORS, file.path(), file.digest()));
    }

    /** The executions that read any version of the file, or what was made from one, the nearest first. */
    public List<Execution> descendants(String path) throws IOException {
        return load(ids(DESCENDANTS, path));
    }

    /** Each task's last success: first those of this workflow, and within that the newest run first. */
    public List<Execution> lastSuccesses(String workflow) throws IOException {
        return load(ids(
                "SELECT e.id FROM executions e JOIN runs ON runs.id = run WHERE current ORDER BY workflow = ? DESC, run DESC, e.id",
                workflow));
    }

    /** The ids of the superseded executions from which no current one descends. */
    public List<Long> obsolete() throws IOException {
        return ids(OBSOLETE);
    }

    /** In the order of the paths. */
    public List<InputMakers> inputsOf(long execution) throws IOException {
        Map<String, InputMakers> inputs = new LinkedHashMap<>();
        journal.read()
                .forEach(
                        """
                SELECT path, writes.execution FROM reads LEFT JOIN writes USING (path, digest)
                WHERE reads.execution = ? ORDER BY path, writes.execution""",
                        row -> {
                            InputMakers input = inputs.computeIfAbsent(
                                    row.getString(1), path -> new InputMakers(path, new ArrayList<>()));
                            if (row.getObject(2) != null) {
                                input.makers().add(row.getLong(2));
                            }
                        },
                        execution);
        return List.copyOf(inputs.values());
    }

    private List<Long> ids(String sql, Object... arguments) throws IOException {
        return journal.read().list(sql, row -> row.getLong(1), arguments);
    }

    private List<Execution> load(List<Long> ids) throws IOException {
        // A list of numbers prints as a JSON array, whose keys are then the executions' positions.
        String wanted = ids.toString();
        Database database = journal.read();
        List<Execution> executions = database.list(EXECUTIONS, LineageQueries::readExecution, wanted);
        database.forEach(
                rowsOf("reads", "f.path, digest, bytes"),
                row -> executions.get(row.getInt(1)).reads().add(RecordedFile.read(row, 2)),
                wanted);
        database.forEach(
                rowsOf("writes", "f.path, digest, bytes"),
                row -> executions.get(row.getInt(1)).writes().add(RecordedFile.read(row, 2)),
                wanted);
        database.forEach(
                rowsOf("repeats", "site"),
                row -> executions.get(row.getInt(1)).repeats().add(row.getString(2)),
                wanted);
        return executions;
    }

    private static String rowsOf(String table, String columns) {
        return "SELECT wanted.key, " + columns + " FROM json_each(?) wanted CROSS JOIN " + table
                + " f ON f.execution = wanted.value";
    }

    private static Execution readExecution(ResultSet row) throws SQLException {
        return new Execution(
                row.getLong(1),
                row.getLong(2),
                row.getString(3),
                row.getString(4),
                row.getBoolean(5),
                row.getBoolean(6),
                row.getString(7),
                row.getString(8),
                row.getString(9),
                row.getString(10),
                Instant.ofEpochMilli(row.getLong(11)),
                row.getDouble(12),
                AttemptTable.reason(row.getString(13)),
                Usage.read(row, 14),
                new ArrayList<>(1),
                new ArrayList<>(1),
                new ArrayList<>(0));
    }
}
