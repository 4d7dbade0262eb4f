package dev.farflow.internal.journal;

import static java.util.Objects.requireNonNullElse;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.state.Enquiry;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A reader's access to the journal. If no run is under way, it holds the folder's lock and reads the journal itself.
 * Otherwise it asks the run for a {@link LiveCopy}, so a reader never locks a run's journal. A read-only folder can be read only between runs.
 *
 * @param file the SQLite file to open
 * @param live whether it is a copy from a running coordinator
 */
record ReadAccess(Path file, boolean live, Closeable release) implements Closeable {

    private static final Duration POLL = Duration.ofMillis(20);

    /** Long enough for another command that only reads. */
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(3);

    static ReadAccess to(StateFolder state) throws IOException {
        if (state.isReadOnly()) {
            return readOnly(state);
        }
        Enquiry.Reply reply = new Enquiry(Enquiry.Kind.JOURNAL, "").send(state);
        return new ReadAccess(requireNonNullElse(reply.answer(), state.journal()), reply.answer() != null, reply);
    }

    private static ReadAccess readOnly(StateFolder state) throws IOException {
        Closer release = Closer.create();
        try {
            if (Files.exists(state.lock())) {
                release.register(share(state));
            }
            Path rollback = Path.of(state.journal() + "-journal");
            if (!isUnfinished(rollback)) {
                return new ReadAccess(state.journal(), false, release);
            }
            // A run was killed in a transaction, and SQLite must write to undo that.
            Path scratch = Files.createTempDirectory("farflow-journal");
            release.register(() -> Trees.tidyAway(scratch));
            for (Path file : List.of(state.journal(), rollback)) {
                Files.setAttribute(Files.copy(file, scratch.resolve(file.getFileName())), "unix:mode", 0600);
            }
            return new ReadAccess(scratch.resolve(state.journal().getFileName()), false, release);
        } catch (IOException e) {
            release.close();
            throw e;
        }
    }

    private static FolderLock share(StateFolder state) throws IOException {
        for (long polls = LOCK_TIMEOUT.dividedBy(POLL); polls > 0; polls--) {
            Optional<FolderLock> lock = FolderLock.tryShare(state);
            if (lock.isPresent()) {
                return lock.get();
            }
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
        throw new IOException(state.path() + " is in use by " + FolderLock.owner(state)
                + ", and asking a run takes permission to write there; try again when it has ended");
    }

    /** SQLite zeroes the header of its rollback file when a transaction ends. */
    private static boolean isUnfinished(Path rollback) throws IOException {
        if (!Files.exists(rollback)) {
            return false;
        }
        try (InputStream header = Files.newInputStream(rollback)) {
            return header.read() > 0;
        }
    }

    @Override
    public void close() throws IOException {
        release.close();
    }
}
