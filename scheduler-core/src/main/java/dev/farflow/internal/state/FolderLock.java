package dev.farflow.internal.state;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.workflow.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The right to use a state folder. The system takes it back when its process ends, however that happens. */
public final class FolderLock implements Closeable {
    /** POSIX locks belong to the process, and closing any channel to the file drops them. */
    private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

    private static final int TRIES = 40;

    private final Path folder;
    private final FileChannel channel;

    private FolderLock(Path folder, FileChannel channel) {
        this.folder = folder;
        this.channel = channel;
    }

    /** Takes the lock of an existing folder, unless someone has it. */
    public static Optional<FolderLock> tryTake(StateFolder state) throws IOException {
        return tryTake(state, false);
    }

    /** Takes a shared lock, which needs no permission to write, unless a run has the folder. The lock file must exist. */
    public static Optional<FolderLock> tryShare(StateFolder state) throws IOException {
        return tryTake(state, true);
    }

    private static Optional<FolderLock> tryTake(StateFolder state, boolean shared) throws IOException {
        Path folder = state.path().toRealPath();
        if (!HELD_HERE.add(folder)) {
            return Optional.empty();
        }
        FileChannel channel = null;
        boolean taken = false;
        try {
            channel = shared
                    ? FileChannel.open(state.lock())
                    : FileChannel.open(state.lock(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            taken = channel.tryLock(0, Long.MAX_VALUE, shared) != null;
            return taken ? Optional.of(new FolderLock(folder, channel)) : Optional.empty();
        } finally {
            if (!taken) {
                if (channel != null) {
                    channel.close();
                }
                HELD_HERE.remove(folder);
            }
        }
    }

    /**
     * Takes the lock for a run, making the folder if need be, and making it private.
     *
     * @throws BadInputException naming the run that has it
     */
    public static FolderLock takeForRun(StateFolder state, String workflowName) throws IOException {
        FolderLock lock = take(state, workflowName);
        if (Files.exists(state.placement())) {
            lock.close();
            throw new BadInputException(
                    state.path()
                            + " has a run whose coordinator is at a remote site; wait for it with farflow attach, or stop it with farflow cancel");
        }
        return lock;
    }

    /** As {@link #takeForRun}, even if the journal is at a remote site. */
    public static FolderLock take(StateFolder state, String workflowName) throws IOException {
        PrivateState.ensure(state);
        Path owner = state.path().resolve("owner");
        Optional<FolderLock> lock = tryTake(state);
        // A command that only reads the journal will be gone in a moment.
        for (int tries = 0; lock.isEmpty() && tries < TRIES; tries++) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
            lock = tryTake(state);
        }
        if (lock.isEmpty()) {
            throw new BadInputException(state.path() + " is in use by " + owner(state) + "; wait for it, or stop it");
        }
        Files.writeString(
                owner,
                "a run of " + workflowName + " (process "
                        + ProcessHandle.current().pid() + " on "
                        + Files.readString(Path.of("/proc/sys/kernel/hostname")).strip() + ", started "
                        + Instant.now().truncatedTo(ChronoUnit.SECONDS) + ")");
        return lock.get();
    }

    /** Who last took the lock for a run, in words. */
    public static String owner(StateFolder state) throws IOException {
        Path owner = state.path().resolve("owner");
        return Files.exists(owner) ? Files.readString(owner) : "another command";
    }

    @Override
    public void close() throws IOException {
        channel.close();
        HELD_HERE.remove(folder);
    }
}
