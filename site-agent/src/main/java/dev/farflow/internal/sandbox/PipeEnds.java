package dev.farflow.internal.sandbox;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.store.Store;
import dev.farflow.internal.view.Inotify;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's ends of its pipes; most attempts have none. A pipe behaves as a file would only if each side opens it
 * exactly once, so the opens are counted. Any other use makes the attempt {@code UNSTREAMABLE}.
 */
final class PipeEnds implements AutoCloseable {
    private static final long POLL_MILLIS = 10;

    private static final class End {
        final String path;
        final String id;
        final boolean writes;
        final NamedPipe pipe;

        @Nullable
        Path place;

        int watch = -1;
        int opens;

        End(String path, String id, boolean writes, NamedPipe pipe) {
            this.path = path;
            this.id = id;
            this.writes = writes;
            this.pipe = pipe;
        }
    }

    private final Wire.Start start;
    private final Map<String, NamedPipe> shared;
    private final BooleanSupplier stopped;
    private final List<End> ends = new ArrayList<>();
    private @Nullable Inotify inotify;
    private @Nullable Future<?> polling;
    private @Nullable String misuse;

    /** The map has the node's pipes by id, and is where the two attempts of a pipe meet. */
    PipeEnds(Wire.Start start, Map<String, NamedPipe> shared, Store store, BooleanSupplier stopped) {
        this.start = start;
        this.shared = shared;
        this.stopped = stopped;
        start.getPipesMap().forEach((path, id) -> {
            // Of a CWL port's two files, the directory holds the pipe.
            if (start.getInterpreter() != Wire.Interpreter.CWL || path.endsWith("/")) {
                NamedPipe pipe = shared.computeIfAbsent(id, unused -> new NamedPipe(store.newScratchPath()));
                ends.add(new End(path, id, start.getOutputsList().contains(path), pipe));
            }
        });
    }

    private End end(String path) {
        return ends.stream().filter(end -> end.path.equals(path)).findFirst().orElseThrow();
    }

    /** For a pipe that is not to lie at its own path in the folder. */
    void place(String path, Path place) {
        end(path).place = place;
    }

    void label(String path, String text) {
        end(path).pipe.label.complete(text);
    }

    /** If the writer fails before it has given one, this attempt is stopped. */
    String awaitLabel(String path) throws Sandbox.Rejection {
        while (!stopped.getAsBoolean()) {
            try {
                return requireNonNull(
                        Uninterruptibles.getUninterruptibly(end(path).pipe.label, POLL_MILLIS, TimeUnit.MILLISECONDS));
            } catch (TimeoutException | ExecutionException e) {
                // The writer is not that far yet.
            }
        }
        throw new Sandbox.Rejection(Wire.AttemptOutcome.STOPPED, "it was stopped");
    }

    /** A stored file would carry a mark of its descent. A pipe has none, so the reader must be told by its order. */
    void checkConfinement(Optional<String> descent) throws Sandbox.Rejection {
        if (descent.isPresent()
                && start.getConfinedBy().isEmpty()
                && ends.stream().anyMatch(end -> end.writes)) {
            throw unstreamable("it reads a file that its node knows to be confined");
        }
    }

    /** Puts the pipes in the folder, just before the command starts. The stopper ends the command early. */
    synchronized void connect(WorkFolder folder, ScheduledExecutorService timer, Runnable stopper)
            throws Sandbox.Rejection {
        if (ends.isEmpty()) {
            return;
        }
        try {
            Inotify events = new Inotify();
            inotify = events;
            for (End end : ends) {
                Path place = Objects.requireNonNullElse(end.place, folder.path().resolve(end.path));
                Path parent = Files.createDirectories(requireNonNull(place.getParent()));
                end.place = place;
                end.pipe.linkAt(place);
                end.watch = events.watch(parent, Inotify.OPEN);
                // Inotify merges equal events that follow each other. Those of this second watch keep them apart.
                events.watch(place, Inotify.OPEN);
            }
        } catch (IOException e) {
            throw unstreamable("its node cannot make or watch a named pipe: " + Trees.describe(e));
        }
        polling = timer.scheduleWithFixedDelay(
                () -> {
                    if (isMisused()) {
                        stopper.run();
                    }
                },
                POLL_MILLIS,
                POLL_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    private synchronized boolean isMisused() {
        if (inotify == null) {
            return false;
        }
        inotify.drain(this::count);
        try {
            for (End end : ends) {
                if (!end.writes) {
                    end.pipe.wakeReader();
                }
            }
        } catch (IOException e) {
            misuse = "its pipe cannot be opened: " + Trees.describe(e);
        }
        return misuse != null;
    }

    private void count(int watch, int mask, String name) {
        if ((mask & Inotify.OVERFLOW) != 0) {
            misuse = "it opened too many files for its streams to be watched";
        }
        for (End end : ends) {
            if (end.watch == watch && end.place != null && end.place.endsWith(name) && ++end.opens > 1) {
                misuse = "it opened the stream " + end.path + " more than once";
            }
        }
    }

    /** A misuse explains a failure better than the exit status does. After a success, the other sides may finish. */
    synchronized void commandEnded(boolean succeeded) throws IOException, Sandbox.Rejection {
        if (isMisused()) {
            throw unstreamable(String.valueOf(misuse));
        }
        stopWatching();
        if (!succeeded) {
            return;
        }
        for (End end : ends) {
            if (end.writes && !end.pipe.isAt(requireNonNull(end.place))) {
                throw unstreamable("it replaced or removed the stream " + end.path);
            } else if (end.opens == 0) {
                throw unstreamable("it did not open the stream " + end.path);
            }
        }
        for (End end : ends) {
            if (end.writes) {
                end.pipe.complete();
            } else {
                end.pipe.drain();
            }
        }
    }

    /** For a folder that is kept, in which a pipe would block whoever opens it. */
    void unlink() throws IOException {
        for (End end : ends) {
            if (end.place != null && end.pipe.isAt(end.place)) {
                Files.delete(end.place);
            }
        }
    }

    private static Sandbox.Rejection unstreamable(String cause) {
        return new Sandbox.Rejection(Wire.AttemptOutcome.UNSTREAMABLE, cause);
    }

    private void stopWatching() {
        if (polling != null) {
            polling.cancel(false);
        }
        if (inotify != null) {
            inotify.close();
            inotify = null;
        }
    }

    @Override
    public synchronized void close() {
        stopWatching();
        for (End end : ends) {
            if (end.pipe.leave()) {
                shared.remove(end.id);
            }
        }
    }
}
