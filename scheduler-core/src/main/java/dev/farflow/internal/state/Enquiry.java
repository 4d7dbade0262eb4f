package dev.farflow.internal.state;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A question to the coordinator that has a state folder. It is left there as a file and answered with one, so the
 * coordinator needs no port, and the reader may be on any host that has the folder.
 */
public record Enquiry(Kind kind, String text) {
    static final String REQUEST = ".request";
    static final String ANSWER = ".answer";

    private static final Duration POLL = Duration.ofMillis(20);
    /** NFS may hide a new file from another host for a minute. */
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(130);

    /** What is asked for. */
    public enum Kind {
        /** A copy of the journal. */
        JOURNAL,
        STATUS,
        /** All that is known of the named tasks. The answer is an empty list if only a copy of the journal can tell. */
        TASKS,
        /** That the logs of the named running tasks be brought up to date. */
        LOGS,
        CANCEL
    }

    /**
     * The answer or, if no run is under way, the folder's lock. Closing it gives up either.
     *
     * @param answer null if no run is under way
     */
    public record Reply(@Nullable Path answer, Closeable release) implements Closeable {
        @Override
        public void close() throws IOException {
            release.close();
        }
    }

    /** The answer as text. It is empty if no run is under way, and for a reader who may not write to the folder. */
    public Optional<String> ask(StateFolder state) throws IOException {
        if (!Files.exists(state.lock()) || state.isReadOnly()) {
            return Optional.empty();
        }
        try (Reply reply = send(state)) {
            return reply.answer() == null ? Optional.empty() : Optional.of(Files.readString(reply.answer()));
        }
    }

    public Reply send(StateFolder state) throws IOException {
        Optional<FolderLock> lock = FolderLock.tryTake(state);
        if (lock.isPresent()) {
            return new Reply(null, lock.get());
        }
        Path draft = Files.createTempFile(Files.createDirectories(state.enquiries()), "", "");
        Path request = Path.of(draft + REQUEST);
        Path answer = answerTo(request);
        try {
            Files.move(Files.writeString(draft, kind + "\n" + text), request, StandardCopyOption.ATOMIC_MOVE);
            for (long polls = ANSWER_TIMEOUT.dividedBy(POLL); polls > 0; polls--) {
                Uninterruptibles.sleepUninterruptibly(POLL);
                if (Files.exists(answer)) {
                    return new Reply(answer, () -> Files.deleteIfExists(answer));
                }
                lock = FolderLock.tryTake(state);
                if (lock.isPresent()) {
                    Files.deleteIfExists(answer);
                    return new Reply(null, lock.get());
                }
            }
            throw new IOException(
                    state.path() + " is in use by " + FolderLock.owner(state) + ", which does not answer");
        } finally {
            Files.deleteIfExists(request);
        }
    }

    static Enquiry read(Path request) throws IOException {
        List<String> parts = Splitter.on('\n').limit(2).splitToList(Files.readString(request));
        return new Enquiry(Kind.valueOf(parts.get(0)), parts.get(1));
    }

    static Path answerTo(Path request) {
        return request.resolveSibling(request.getFileName().toString().replace(REQUEST, ANSWER));
    }
}
