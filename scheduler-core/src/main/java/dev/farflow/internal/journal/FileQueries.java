package dev.farflow.internal.journal;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Questions about the files that tasks have read and written, and the stores that may hold them. */
public final class FileQueries {
    private static final String OUTPUTS =
            "SELECT task, path, digest, bytes, mode, site FROM executions e JOIN writes w ON w.execution = e.id ";

    private final Journal journal;

    public FileQueries(Journal journal) {
        this.journal = journal;
    }

    /** The version that was last read or written at this path. */
    public Optional<RecordedFile> latest(String path) throws IOException {
        return journal.read().first("""
                SELECT path, digest, bytes, execution FROM writes WHERE path = ?1
                UNION ALL SELECT path, digest, bytes, execution FROM reads WHERE path = ?1
                ORDER BY execution DESC LIMIT 1""", row -> RecordedFile.read(row, 1), path);
    }

    /** Every path that was read or written. */
    public List<String> paths() throws IOException {
        return journal.read().texts("SELECT path FROM writes UNION SELECT path FROM reads");
    }

    public List<String> pathsRead() throws IOException {
        return journal.read().texts("SELECT DISTINCT path FROM reads");
    }

    /** Every version that was written at this path, the newest first. */
    public List<RecordedOutput> outputsAt(String path) throws IOException {
        return outputs("WHERE path = ? ORDER BY id DESC", path);
    }

    /** What each task's last success wrote. */
    public List<RecordedOutput> currentOutputs() throws IOException {
        return outputs("WHERE current");
    }

    /**
     * The current outputs that were delivered once, or that nothing reads. A side layer whose files have reached the
     * workflow's folder is not among them.
     */
    public List<RecordedOutput> results() throws IOException {
        return outputs("""
                WHERE current
                    AND NOT EXISTS (SELECT 1 FROM writes WHERE path = w.path AND execution > e.id)
                    AND (path IN (SELECT path FROM deliveries) OR NOT EXISTS (SELECT 1 FROM reads WHERE path = w.path))
                    AND e.kind NOT LIKE 'farflow:%'
                AND NOT (path LIKE '.farflow/%' AND e.id IN (SELECT execution FROM views WHERE applied))""");
    }

    private List<RecordedOutput> outputs(String condition, Object... arguments) throws IOException {
        return journal.read()
                .list(
                        OUTPUTS + condition,
                        row -> new RecordedOutput(
                                row.getString(1),
                                row.getString(2),
                                new Version(row.getString(3), row.getLong(4), row.getInt(5)),
                                row.getString(6)),
                        arguments);
    }

    /** The roots of the local stores that this state folder's runs have used. */
    public List<Path> stores(StateFolder state) throws IOException {
        return journal.read().texts("SELECT path FROM stores").stream()
                .map(state.path()::resolve)
                .filter(state::owns)
                .toList();
    }

    /** What one execution read and wrote, and where. */
    public record Access(
            long execution, String site, boolean current, List<RecordedFile> reads, List<RecordedFile> writes) {}

    /** For every execution, superseded or not. */
    public Collection<Access> accesses() throws IOException {
        Map<Long, Access> accesses = new HashMap<>();
        Database database = journal.read();
        database.forEach(
                "SELECT id, site, current FROM executions",
                row -> accesses.put(
                        row.getLong(1),
                        new Access(
                                row.getLong(1),
                                row.getString(2),
                                row.getBoolean(3),
                                new ArrayList<>(),
                                new ArrayList<>())));
        database.forEach(
                "SELECT execution, path, digest, bytes FROM reads",
                row -> requireNonNull(accesses.get(row.getLong(1))).reads().add(RecordedFile.read(row, 2)));
        database.forEach(
                "SELECT execution, path, digest, bytes FROM writes",
                row -> requireNonNull(accesses.get(row.getLong(1))).writes().add(RecordedFile.read(row, 2)));
        return accesses.values();
    }

    /** The sites files that runs have used, the latest first. */
    public List<Path> sitesFiles() throws IOException {
        return sitesFiles("SELECT settings FROM epochs ORDER BY epoch DESC");
    }

    /** That of the run which made the output, if it had one. */
    public Optional<Path> sitesFileOf(RecordedOutput output) throws IOException {
        return sitesFiles("""
                SELECT settings FROM epochs WHERE run = (
                    SELECT max(run) FROM executions JOIN writes ON execution = id WHERE path = ? AND digest = ?)
                ORDER BY epoch DESC LIMIT 1""", output.path(), output.version().digest()).stream()
                .findFirst();
    }

    List<Path> sitesFiles(String sql, Object... arguments) throws IOException {
        String key = RecordedSubmission.SITES_FILE + "=";
        return journal.read().texts(sql, arguments).stream()
                .flatMap(String::lines)
                .filter(setting -> setting.startsWith(key))
                .distinct()
                .map(setting -> Path.of(setting.substring(key.length())))
                .toList();
    }
}
