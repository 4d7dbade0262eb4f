package dev.farflow.internal.state;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * A command's access to a journal that a run may have open. With no run it holds the lock. Otherwise it leaves a
 * request in the state folder, and the coordinator answers with a copy; files reach it from any login node.
 */
final class Enquiry implements Closeable {
    static final String REQUEST = ".request";
    static final String ANSWER = ".sqlite";

    private static final Duration POLL = Duration.ofMillis(20);

    /** NFS may hide a new file from another host for a minute. */
    private static final Duration PATIENCE = Duration.ofSeconds(130);

    private final Path journal;
    private final Closeable release;

    private Enquiry(Path journal, Closeable release) {
        this.journal = journal;
        this.release = release;
    }

    static Enquiry make(StateFolder state) throws IOException {
        Optional<FolderLock> lock = FolderLock.tryTake(state);
        if (lock.isPresent()) {
            return new Enquiry(state.journal(), lock.get());
        }
        Path request = Files.createTempFile(Files.createDirectories(state.enquiries()), "", REQUEST);
        Path answer = answerTo(request);
        try {
            for (long polls = PATIENCE.dividedBy(POLL); polls > 0; polls--) {
                Uninterruptibles.sleepUninterruptibly(POLL);
                if (Files.exists(answer)) {
                    return new Enquiry(answer, () -> Files.deleteIfExists(answer));
                }
                lock = FolderLock.tryTake(state);
                if (lock.isPresent()) {
                    Files.deleteIfExists(answer);
                    return new Enquiry(state.journal(), lock.get());
                }
            }
            throw new IOException(
                    state.path() + " is in use by " + FolderLock.owner(state) + ", which does not answer");
        } finally {
            Files.deleteIfExists(request);
        }
    }

    static Path answerTo(Path request) {
        return request.resolveSibling(request.getFileName().toString().replace(REQUEST, ANSWER));
    }

    Path journal() {
        return journal;
    }

    @Override
    public void close() throws IOException {
        release.close();
    }
}
