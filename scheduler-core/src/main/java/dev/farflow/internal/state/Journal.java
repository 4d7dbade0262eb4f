package dev.farflow.internal.state;

import dev.farflow.internal.content.Version;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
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
                statement.execute(
                        "CREATE TABLE IF NOT EXISTS deliveries (path TEXT PRIMARY KEY, digest TEXT NOT NULL)");
                statement.execute("PRAGMA user_version = " + FORMAT);
            }
            connection.setAutoCommit(false);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The results that earlier runs put in the workflow's folder; none are known while a run is under way. */
    public static Set<String> deliveredPaths(StateFolder state) throws IOException {
        if (!Files.exists(state.journal())) {
            return Set.of();
        }
        try (FolderLock lock = FolderLock.tryTake(state).orElse(null);
                Journal journal = lock == null ? null : new Journal(state)) {
            return journal == null ? Set.of() : journal.deliveredPaths();
        }
    }

    private Set<String> deliveredPaths() throws IOException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT path FROM deliveries")) {
            Set<String> paths = new HashSet<>();
            while (rows.next()) {
                paths.add(rows.getString(1));
            }
            return paths;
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
