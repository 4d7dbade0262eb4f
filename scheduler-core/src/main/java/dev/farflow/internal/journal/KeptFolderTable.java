package dev.farflow.internal.journal;

import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Where the folders of failed tasks are kept. */
public final class KeptFolderTable {
    private static final String KEY = " WHERE task = ? AND site = ? AND node = ?";

    /** One folder, as {@code schema.sql} describes it. */
    public record Row(
            String task,
            String site,
            String node,
            long run,
            String name,
            String host,
            String path,
            long bytes,
            boolean confined,
            String confinement,
            boolean outOfReach,
            boolean current) {
        public boolean isLocal() {
            return path.isEmpty();
        }

        public boolean isOn(String otherSite, String otherNode) {
            return site.equals(otherSite) && node.equals(otherNode);
        }

        /** The same folder, which is no longer wanted. */
        public Row superseded() {
            return new Row(task, site, node, run, name, host, path, bytes, confined, confinement, outOfReach, false);
        }

        /** The same folder, which the login host turns out not to see. */
        public Row unseen() {
            return new Row(task, site, node, run, name, host, path, bytes, confined, confinement, true, current);
        }
    }

    /** What a run was started with. The sites file is empty if it had none. */
    public record Origin(Path workflowFolder, Optional<Path> sitesFile) {}

    private final Journal journal;

    public KeptFolderTable(Journal journal) {
        this.journal = journal;
    }

    public List<Row> all() throws IOException {
        return journal.read()
                .list(
                        "SELECT * FROM kept_folders",
                        row -> new Row(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getLong(4),
                                row.getString(5),
                                row.getString(6),
                                row.getString(7),
                                row.getLong(8),
                                row.getBoolean(9),
                                row.getString(10),
                                row.getBoolean(11),
                                row.getBoolean(12)));
    }

    /** By task, the folder that is still wanted. */
    public Map<String, Row> current() throws IOException {
        Map<String, Row> rows = new TreeMap<>();
        all().stream().filter(Row::current).forEach(row -> rows.put(row.task(), row));
        return rows;
    }

    /** Replaces the task's row for the same node. */
    public void put(Row row) {
        journal.write(
                "REPLACE INTO kept_folders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                row.task(),
                row.site(),
                row.node(),
                row.run(),
                row.name(),
                row.host(),
                row.path(),
                row.bytes(),
                row.confined(),
                row.confinement(),
                row.outOfReach(),
                row.current());
    }

    public void delete(Row row) {
        journal.write("DELETE FROM kept_folders" + KEY, row.task(), row.site(), row.node());
    }

    /** The roots of the stores that a local folder's node has had. There are several if its site's scratch has changed. */
    public List<Path> stores(Row row, StateFolder state) throws IOException {
        return journal
                .read()
                .texts("SELECT path FROM stores WHERE site = ? AND node = ?", row.site(), row.node())
                .stream()
                .map(state.path()::resolve)
                .filter(state::owns)
                .toList();
    }

    /** That of the run which left the folder. */
    public Origin origin(Row row) throws IOException {
        String last = " FROM epochs WHERE run = ? ORDER BY epoch DESC LIMIT 1";
        return new Origin(
                Path.of(journal.read().texts("SELECT path" + last, row.run()).get(0)),
                new FileQueries(journal)
                        .sitesFiles("SELECT settings" + last, row.run()).stream()
                                .findFirst());
    }
}
