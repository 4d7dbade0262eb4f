package dev.farflow.internal.state;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.workflow.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.sqlite.SQLiteConfig;

/** What earlier runs did, in SQLite. Whoever opens it must hold the {@link FolderLock}. */
public final class Journal implements Closeable {
    private static final int FORMAT = 1;

    private final Path file;
    private final Connection connection;

    public Journal(StateFolder state) throws IOException {
        file = state.journal();
        try {
            connection = new SQLiteConfig().createConnection("jdbc:sqlite:" + file.toUri());
            try (Statement statement = connection.createStatement()) {
                int format = statement.executeQuery("PRAGMA user_version").getInt(1);
                if (format > FORMAT) {
                    throw new BadInputException(file + " was written by a newer Farflow; use that one");
                }
                if (format == 0) {
                    statement.execute(
                            "CREATE TABLE IF NOT EXISTS deliveries (path TEXT PRIMARY KEY, digest TEXT NOT NULL)");
                    statement.execute("PRAGMA user_version = " + FORMAT);
                }
            }
            connection.setAutoCommit(false);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The results that earlier runs put in the workflow's folder; none are known while a run is under way. */
    public static Set<String> deliveredPaths(StateFolder state) throws IOException {
        return consult(state, journal -> journal.deliveredDigests().keySet(), Set.of());
    }

    /** What earlier runs of the named workflow measured; nothing is known while a run is under way. */
    public static Measurements measurements(StateFolder state, String workflow) throws IOException {
        return consult(state, journal -> new MeasurementTable(journal.connection).read(workflow), Measurements.NONE);
    }

    private interface Query<T> {
        T ask(Journal journal) throws IOException, SQLException;
    }

    private static <T> T consult(StateFolder state, Query<T> query, T otherwise) throws IOException {
        if (!Files.exists(state.journal())) {
            return otherwise;
        }
        try (FolderLock lock = FolderLock.tryTake(state).orElse(null);
                Journal journal = lock == null ? null : new Journal(state)) {
            return journal == null ? otherwise : query.ask(journal);
        } catch (SQLException e) {
            throw new IOException(state.journal() + ": " + e.getMessage(), e);
        }
    }

    /** Replaces what is kept for the named workflow. */
    public void recordMeasurements(String workflow, Measurements measurements) throws IOException {
        try {
            new MeasurementTable(connection).replace(workflow, measurements);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** By path. */
    public Map<String, String> deliveredDigests() throws IOException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT path, digest FROM deliveries")) {
            Map<String, String> digests = new HashMap<>();
            while (rows.next()) {
                digests.put(rows.getString(1), rows.getString(2));
            }
            return digests;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public void recordDelivery(String path, Version version) throws IOException {
        try (PreparedStatement insert = connection.prepareStatement("REPLACE INTO deliveries VALUES (?, ?)")) {
            insert.setString(1, path);
            insert.setString(2, version.digest());
            insert.executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public void commit() throws IOException {
        try {
            connection.commit();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() throws IOException {
        try (connection) {
            connection.commit();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private IOException failure(SQLException cause) {
        return new IOException(file + ": " + cause.getMessage(), cause);
    }
}
