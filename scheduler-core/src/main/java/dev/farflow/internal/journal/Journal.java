package dev.farflow.internal.journal;

import static com.google.common.base.Preconditions.checkState;

import dev.farflow.internal.state.DeposedException;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An open journal. Changes wait in memory until {@link #commit}, which writes them in one short transaction. A query
 * commits first, so it sees every earlier change.
 */
public final class Journal implements Closeable {
    private static final String HIGHEST_EPOCH = "SELECT max(epoch) FROM epochs";
    private static final String RUN_OF_HIGHEST_EPOCH = "SELECT run FROM epochs ORDER BY epoch DESC LIMIT 1";
    private static final String LATEST_RUN = "SELECT max(id) FROM runs";
    /** Far more than a detached coordinator is started again. */
    private static final long MOST_EPOCHS_OF_A_COPY = 1_000_000;

    /** Between a copy's steps. With none, commits would wait for the whole copy. */
    private static final long COPY_PAUSE_MILLIS = 1;

    /** Something to be worked out from a journal. */
    public interface Query<T> {
        T ask(Journal journal) throws IOException;
    }

    private enum Mode {
        WRITE,
        READ,
        /** Reading a copy that a running coordinator has handed over. */
        READ_LIVE
    }

    private final Database database;
    private final Mode mode;
    private final List<Database.Change> pending = new ArrayList<>();
    private long epoch;
    private long run;
    private long lastExecution;
    private long lastTransfer;
    private long pausedMillis;

    private Journal(Database database, Mode mode) {
        this.database = database;
        this.mode = mode;
    }

    /** Loads SQLite ahead of the first {@link #open}, which is slow otherwise. Any thread may call it. */
    public static void loadDriver() {
        Database.loadDriver();
    }

    /**
     * Opens the folder's journal for writing. Makes it if there is none, and upgrades an older one. The caller must
     * hold the {@link FolderLock}.
     *
     * @throws BadInputException if the journal is newer or damaged; it is then left as it is
     */
    public static Journal open(StateFolder state) throws IOException {
        Database database = Database.open(state.journal());
        try {
            Schema.formatOf(database);
            database.endReading();
            // A write-ahead log needs shared memory, which NFS and Lustre lack. The rollback file is reused, since
            // creating and deleting it ten times a second is slow there.
            database.execute("PRAGMA journal_mode = PERSIST; PRAGMA journal_size_limit = 4194304");
            Journal journal = new Journal(database, Mode.WRITE);
            database.transaction(db -> {
                Schema.upgrade(db);
                journal.readCounters();
            });
            return journal;
        } catch (IOException | RuntimeException e) {
            database.close();
            throw e;
        }
    }

    /** For a caller that holds the {@link FolderLock}, and must leave the journal as it is. */
    public static Journal openReadOnly(StateFolder state) throws IOException {
        return new Journal(inPresentFormat(state.journal()), Mode.READ);
    }

    /**
     * Answers a query, and changes nothing. During a run it reads a copy that the coordinator hands over. Empty if the
     * folder has no journal.
     */
    public static <T> Optional<T> consult(StateFolder state, Query<T> query) throws IOException {
        if (!Files.exists(state.journal())) {
            return Optional.empty();
        }
        try (ReadAccess access = ReadAccess.to(state);
                Journal journal =
                        new Journal(inPresentFormat(access.file()), access.live() ? Mode.READ_LIVE : Mode.READ)) {
            return Optional.of(query.ask(journal));
        }
    }

    /** Answers a query from a copy of a journal that lies at a remote site. The flag says whether its run is under way. */
    public static <T> T consultCopy(Path copy, boolean live, Query<T> query) throws IOException {
        try (Journal journal = new Journal(inPresentFormat(copy), live ? Mode.READ_LIVE : Mode.READ)) {
            return query.ask(journal);
        }
    }

    /** The file itself or, if it is of an older format, an upgraded temporary copy. */
    private static Database inPresentFormat(Path file) throws IOException {
        Database database = Database.open(file);
        try {
            if (Schema.formatOf(database) < Schema.FORMAT) {
                try (Database old = database) {
                    database = old.temporaryCopy();
                }
                database.transaction(Schema::upgrade);
            }
            return database;
        } catch (IOException | RuntimeException e) {
            database.close();
            throw e;
        }
    }

    private void readCounters() throws IOException {
        epoch = database.number(HIGHEST_EPOCH);
        run = database.number(LATEST_RUN) + 1;
        lastExecution = database.number("SELECT max(id) FROM executions");
    }

    /**
     * Records and commits a coordinator's start. From then on, no earlier coordinator can commit.
     *
     * @return its epoch, which is higher than every earlier one in this journal
     */
    public synchronized long beginEpoch(RecordedSubmission submission) throws IOException {
        return beginEpoch(submission, db -> {});
    }

    /**
     * As {@link #beginEpoch}, for a coordinator that goes on with the latest run.
     *
     * @throws DeposedException if another run has begun since
     */
    public synchronized long resumeRun(long resumed, RecordedSubmission submission) throws IOException {
        return beginEpoch(submission, db -> {
            if (db.number(RUN_OF_HIGHEST_EPOCH) != resumed) {
                throw new DeposedException(
                        "another run has begun in " + database.file().getParent() + " since");
            }
            run = resumed;
            lastTransfer = db.number("SELECT max(id) FROM transfers WHERE run = ?", run);
            pausedMillis = db.number("SELECT ? - ended FROM runs WHERE id = ?", System.currentTimeMillis(), run);
        });
    }

    /** As {@link #beginEpoch}, for a command that only ends the latest run's agents. That run can still be resumed. */
    public synchronized long beginEpochOfLatestRun(RecordedSubmission submission) throws IOException {
        return beginEpoch(submission, db -> run = db.number(RUN_OF_HIGHEST_EPOCH));
    }

    /** Has the next epoch begin above any that a copy of this journal can have reached. */
    public synchronized void outrankCopies() throws IOException {
        database.transaction(db -> {
            db.update(
                    "INSERT INTO epochs SELECT epoch + ?, run, workflow, path, settings, ? FROM epochs ORDER BY epoch DESC LIMIT 1",
                    MOST_EPOCHS_OF_A_COPY,
                    System.currentTimeMillis());
            readCounters();
        });
    }

    /** Records that the latest run has been cancelled, unless it has ended. */
    public void cancelLatestRun() {
        write(
                "UPDATE runs SET ended = ?, status = 'cancelled' WHERE id = (" + LATEST_RUN + ") AND ended IS NULL",
                System.currentTimeMillis());
    }

    /** The greatest id of a transfer that earlier coordinators of this run have recorded. */
    synchronized long lastTransfer() {
        return lastTransfer;
    }

    /** A moment on the run's own clock, which stands still while an ended run waits to have its results fetched. */
    synchronized long inRun(long millis) {
        return millis - pausedMillis;
    }

    private long beginEpoch(RecordedSubmission submission, Database.Change choice) throws IOException {
        String settings = new TreeMap<>(submission.settings())
                .entrySet().stream()
                        .map(setting -> setting.getKey() + "=" + setting.getValue())
                        .collect(Collectors.joining("\n"));
        database.transaction(db -> {
            readCounters();
            choice.applyTo(db);
            db.update(
                    "INSERT INTO epochs VALUES (?, ?, ?, ?, ?, ?)",
                    epoch + 1,
                    run,
                    submission.workflow(),
                    submission.path().toString(),
                    settings,
                    System.currentTimeMillis());
        });
        return ++epoch;
    }

    /** The id of the run that this coordinator records. */
    public synchronized long run() {
        return run;
    }

    /** The id of the newest execution, committed or not. A later one has a greater id. */
    public synchronized long lastExecution() {
        return lastExecution;
    }

    synchronized long newExecution() {
        return ++lastExecution;
    }

    /**
     * Writes all changes since the last commit, or none.
     *
     * @throws DeposedException if another coordinator has begun an epoch since, also when there is nothing to write
     */
    public synchronized void commit() throws IOException {
        checkState(isWritable(), "the journal is open for reading only");
        database.transaction(db -> {
            requireHighestEpoch();
            for (Database.Change change : pending) {
                change.applyTo(db);
            }
        });
        pending.clear();
    }

    /** Throws a {@link DeposedException} as {@link #commit} would, but writes nothing and so does not wait for the disk. */
    public synchronized void checkEpoch() throws IOException {
        try {
            requireHighestEpoch();
        } finally {
            database.endReading();
        }
    }

    private void requireHighestEpoch() throws IOException {
        long highest = database.number(HIGHEST_EPOCH);
        if (highest != epoch) {
            throw new DeposedException("another run has taken over "
                    + database.file().getParent() + " (its epoch is " + highest + ", and this one's is " + epoch + ")");
        }
    }

    /** Removes an execution, with all that is recorded of it. */
    public void forget(long execution) {
        write(db -> ExecutionRecorder.delete(db, execution));
    }

    /** Adds a statement to the next commit. */
    void write(String sql, @Nullable Object... arguments) {
        write(db -> db.update(sql, arguments));
    }

    synchronized void write(Database.Change change) {
        pending.add(change);
    }

    /** For queries. */
    synchronized Database read() throws IOException {
        if (isWritable() && !pending.isEmpty()) {
            commit();
        }
        return database;
    }

    /** For queries about earlier runs during a run. It does not commit, and so need not wait for the disk. */
    Database readCommitted() {
        return database;
    }

    boolean isWritable() {
        return mode == Mode.WRITE;
    }

    /** Whether a running coordinator has handed this journal to a reader. */
    public boolean isLive() {
        return mode == Mode.READ_LIVE;
    }

    /** Copies what is committed. If the journal is being written, it is meant for another thread than the writer. */
    public void copyTo(Path copy) throws IOException {
        copyTo(copy, COPY_PAUSE_MILLIS);
    }

    void copyTo(Path copy, long pauseMillis) throws IOException {
        database.copyTo(copy, pauseMillis);
    }

    /** Drops what has not been committed. */
    @Override
    public void close() throws IOException {
        database.close();
    }
}
