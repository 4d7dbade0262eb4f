package dev.farflow.internal.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An execution's rows, as they can be taken from one copy of a journal and added to another. */
public record ExecutionRows(long id, String task, String site, List<Row> rows) {
    /** Each with its column for the execution's id. Rows from elsewhere can reach no other table. */
    private static final Map<String, String> TABLES = ImmutableMap.of(
            "executions",
            "id",
            "reads",
            "execution",
            "writes",
            "execution",
            "programs",
            "execution",
            "views",
            "execution");

    /** Each cell is a letter for its type, and then its value as text. */
    public record Row(String table, List<String> cells) {}

    /** The executions with greater ids than this. */
    public static List<ExecutionRows> after(Journal journal, long execution) throws IOException {
        Database database = journal.read();
        Map<Long, ExecutionRows> found = new TreeMap<>();
        database.forEach(
                "SELECT id, task, site FROM executions WHERE id > ?",
                row -> found.put(
                        row.getLong(1),
                        new ExecutionRows(row.getLong(1), row.getString(2), row.getString(3), new ArrayList<>())),
                execution);
        for (Map.Entry<String, String> table : TABLES.entrySet()) {
            database.forEach(
                    "SELECT * FROM " + table.getKey() + " WHERE " + table.getValue() + " > ?",
                    row -> requireNonNull(found.get(row.getLong(table.getValue())))
                            .rows
                            .add(new Row(table.getKey(), cells(row))),
                    execution);
        }
        database.endReading();
        return List.copyOf(found.values());
    }

    private static List<String> cells(ResultSet row) throws SQLException {
        List<String> cells = new ArrayList<>();
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            Object value = row.getObject(column);
            cells.add(
                    value == null
                            ? "n"
                            : value instanceof byte[] blob
                                    ? "b" + Base64.getEncoder().encodeToString(blob)
                                    : (value instanceof String ? "t" : value instanceof Double ? "r" : "i") + value);
        }
        return cells;
    }

    private static @Nullable Object value(String cell) {
        String text = cell.substring(1);
        return switch (cell.charAt(0)) {
            case 'b' -> Base64.getDecoder().decode(text);
            case 'r' -> Double.valueOf(text);
            case 'i' -> Long.valueOf(text);
            case 't' -> text;
            default -> null;
        };
    }

    /** Adds it to the next commit, unless the journal has it. It supersedes its task's executions, so the oldest must come first. */
    public void addTo(Journal journal) {
        journal.write(db -> {
            if (db.number("SELECT count(*) FROM executions WHERE id = ?", id) > 0) {
                return;
            }
            for (Row row : rows) {
                if (TABLES.containsKey(row.table())) {
                    db.update(
                            "INSERT INTO " + row.table() + " VALUES ("
                                    + String.join(
                                            ", ",
                                            Collections.nCopies(row.cells().size(), "?")) + ")",
                            row.cells().stream().map(ExecutionRows::value).toArray());
                }
            }
            db.update(
                    "UPDATE executions SET current = (id = ?1) WHERE task = ?2 AND scope = (SELECT scope FROM executions WHERE id = ?1)",
                    id,
                    task);
        });
    }
}
