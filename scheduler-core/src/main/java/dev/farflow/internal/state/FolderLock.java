package dev.farflow.internal.state;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.shell.Hosts;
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

    /** A command that only reads the journal will most often be gone by then. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final Duration RETRY = Duration.ofMillis(50);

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
        return takeFor(state, "a run of " + workflowName);
    }

    /** As {@link #takeForRun}, for anything that changes the folder. The purpose is for whoever finds it in use. */
    public static FolderLock takeFor(StateFolder state, String purpose) throws IOException {
        if (Files.exists(state.detachedRun())) {
            // A detached coordinator does not hold the folder's lock from its start to its end.
            await(() -> tryTakeDetached(state), PATIENCE)
                    .orElseThrow(() -> detachedRunIsThere(state, "a detached run under way"))
                    .close();
        }
        FolderLock lock = takeDespiteDetachedRun(state, purpose, PATIENCE);
        if (Files.exists(state.placement())) {
            lock.close();
            throw detachedRunIsThere(state, "a run whose coordinator is at a remote site");
        }
        return lock;
    }

    private static BadInputException detachedRunIsThere(StateFolder state, String what) {
        return new BadInputException(
                state.path() + " has " + what + "; wait for it with farflow attach, or stop it with farflow cancel");
    }

    /** For whoever goes on with a detached run, or ends it. */
    public static FolderLock takeDespiteDetachedRun(StateFolder state, String purpose, Duration patience)
            throws IOException {
        PrivateState.ensure(state);
        Optional<FolderLock> lock = await(() -> tryTake(state), patience);
        if (lock.isEmpty()) {
            throw new BadInputException(state.path() + " is in use by " + owner(state) + "; wait for it, or stop it");
        }
        Files.writeString(
                state.path().resolve("owner"),
                purpose + " (process " + ProcessHandle.current().pid() + " on " + Hosts.ownName() + ", started "
                        + Instant.now().truncatedTo(ChronoUnit.SECONDS) + ")");
        return lock.get();
    }

    /** The second lock, which only one of a detached run's coordinators can have. Empty if another has it. */
    public static Optional<FolderLock> takeDetached(StateFolder state) throws IOException {
        return await(() -> tryTakeDetached(state), PATIENCE);
    }

    /** Whether a detached run has a coordinator, on whichever host. */
    public static boolean hasDetachedCoordinator(StateFolder state) throws IOException {
        if (!Files.exists(state.detachedRun()) || state.isReadOnly()) {
            return false;
        }
        try (FolderLock free = tryTakeDetached(state).orElse(null)) {
            return free == null;
        }
    }

    private static Optional<FolderLock> tryTakeDetached(StateFolder state) throws IOException {
        return tryTake(new StateFolder(state.detached()));
    }

    private interface Attempt {
        Optional<FolderLock> make() throws IOException;
    }

    private static Optional<FolderLock> await(Attempt attempt, Duration patience) throws IOException {
        Optional<FolderLock> lock = attempt.make();
        for (long tries = patience.dividedBy(RETRY); lock.isEmpty() && tries > 0; tries--) {
            Uninterruptibles.sleepUninterruptibly(RETRY);
            lock = attempt.make();
        }
        return lock;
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
