package dev.farflow.internal.journal;

import dev.farflow.internal.workflow.BadInputException;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.core.DB;

/**
 * A connection to an SQLite file. A query opens a read transaction, which lasts until the next write transaction, so
 * that a series of queries sees one state and takes the file's lock once.
 */
final class Database implements Closeable {
    /** How long to wait for another process's lock. */
    private static final int BUSY_TIMEOUT_MILLIS = 60_000;

    /** One megabyte, at the default page size. */
    private static final int PAGES_PER_COPY_STEP = 256;

    /** Statements that belong in a write transaction. */
    interface Change {
        void applyTo(Database database) throws IOException;
    }

    /** Turns the current row into a value. */
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    interface RowVisitor {
        void visit(ResultSet row) throws SQLException;
    }

    private final Path file;
    private final SQLiteConnection connection;

    /** Also this class's lock, since the driver synchronizes on it: see {@link #copyTo}. */
    private final DB driver;

    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private boolean inTransaction;

    private Database(Path file, String location) throws IOException {
        this.file = file;
        SQLiteConfig config = new SQLiteConfig();
        config.setGetGeneratedKeys(false);
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        config.setCacheSize(-65_536);
        try {
            connection = (SQLiteConnection) config.createConnection("jdbc:sqlite:" + location);
        } catch (SQLException e) {
            throw failure(e);
        }
        driver = connection.getDatabase();
    }

    /** Makes the file if there is none. */
    static Database open(Path file) throws IOException {
        return new Database(file, file.toUri().toString());
    }

    static void loadDriver() {
        try (Database scratch = new Database(Path.of(""), ":memory:")) {
            scratch.number("SELECT 1");
        } catch (IOException e) {
            // Opening a journal meets the same fault, and reports it.
        }
    }

    /** A private copy, which SQLite deletes when it is closed. */
    Database temporaryCopy() throws IOException {
        Database copy = new Database(file, "");
        try {
            check(copy.driver.restore("main", file.toUri().toString(), null));
            return copy;
        } catch (SQLException e) {
            copy.close();
            throw failure(e);
        }
    }

    Path file() {
        return file;
    }

    /** The first column of a query's first row, or 0 if that is null. */
    long number(String sql, Object... arguments) throws IOException {
        return list(sql, row -> row.getLong(1), arguments).get(0);
    }

    <T> Optional<T> first(String sql, RowReader<T> reader, Object... arguments) throws IOException {
        return list(sql, reader, arguments).stream().findFirst();
    }

    /** The first column of each row. */
    List<String> texts(String sql, Object... arguments) throws IOException {
        return list(sql, row -> row.getString(1), arguments);
    }

    <T> List<T> list(String sql, RowReader<T> reader, Object... arguments) throws IOException {
        List<T> values = new ArrayList<>();
        forEach(sql, row -> values.add(reader.read(row)), arguments);
        return values;
    }

    /** The visitor may not run the same query again. */
    void forEach(String sql, RowVisitor visitor, Object... arguments) throws IOException {
        synchronized (driver) {
            if (!inTransaction) {
                execute("BEGIN");
                inTransaction = true;
            }
            try (ResultSet rows = bind(sql, arguments).executeQuery()) {
                while (rows.next()) {
                    visitor.visit(rows);
                }
            } catch (SQLException e) {
                throw failure(e);
            }
        }
    }

    /** Makes the whole change, or none of it if it throws. It starts from what other processes have committed. */
    void transaction(Change change) throws IOException {
        synchronized (driver) {
            endReading();
            execute("BEGIN IMMEDIATE");
            inTransaction = true;
            try {
                change.applyTo(this);
                execute("COMMIT");
            } catch (IOException | RuntimeException e) {
                try {
                    execute("ROLLBACK");
                } catch (IOException alreadyRolledBack) {
                    // SQLite rolls back by itself after some errors, such as a full disk.
                    e.addSuppressed(alreadyRolledBack);
                }
                throw e;
            } finally {
                inTransaction = false;
            }
        }
    }

    /** Releases the lock that queries have taken. */
    void endReading() throws IOException {
        synchronized (driver) {
            if (inTransaction) {
                inTransaction = false;
                execute("COMMIT");
            }
        }
    }

    /** Only within a {@link #transaction}. */
    void update(String sql, @Nullable Object... arguments) throws IOException {
        try {
            bind(sql, arguments).executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs any number of statements that have no arguments. */
    void execute(String script) throws IOException {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private PreparedStatement bind(String sql, @Nullable Object... arguments) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }

    /**
     * Copies the database in steps, by SQLite's online backup. Other threads can query and commit between the steps,
     * and SQLite adds their commits to the copy. So they wait for a step, and never for the whole copy.
     * An interrupt ends the pauses between the steps, but not the copy.
     */
    void copyTo(Path copy, long pauseMillis) throws IOException {
        try (FileOutputStream target = new FileOutputStream(copy.toFile())) {
            check(driver.backup(
                    "main", copy.toString(), (left, all) -> pause(target, pauseMillis), 100, 100, PAGES_PER_COPY_STEP));
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The driver holds its monitor for the whole backup, and only waiting on the monitor releases it. */
    private void pause(FileOutputStream copy, long millis) {
        try {
            // SQLite syncs the copy in the last step, which would otherwise have all of it to flush.
            copy.getFD().sync();
        } catch (IOException e) {
            // The last step meets the same fault, and reports it.
        }
        try {
            TimeUnit.MILLISECONDS.timedWait(driver, millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void check(int resultCode) throws SQLException {
        if (resultCode != SQLiteErrorCode.SQLITE_OK.code) {
            throw DB.newSQLException(resultCode, "it could not be copied");
        }
    }

    @Override
    public void close() throws IOException {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private IOException failure(SQLException cause) {
        String reason = switch (SQLiteErrorCode.getErrorCode(cause.getErrorCode() & 0xff)) {
            case SQLITE_CORRUPT, SQLITE_NOTADB -> throw damaged(cause.getMessage());
            case SQLITE_FULL -> "the disk is full; free some space, and the same command carries on";
            case SQLITE_BUSY -> "another program keeps it locked; close that, and the same command carries on";
            default -> cause.getMessage();
        };
        return new IOException(file + ": " + reason, cause);
    }

    BadInputException damaged(@Nullable String cause) {
        return new BadInputException(file + " is damaged: " + cause
                + "\nIt is left as it is. Restore a backup, or move it away to run everything again.");
    }
}
