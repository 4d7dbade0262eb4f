package dev.farflow.internal.coordinator;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.foldersync.FolderSync;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleSupplier;

/** Takes events from the queue to the driver, and makes the clock tick, until the core has finished. */
final class EventLoop {
    private static final Duration TICK = Duration.ofMillis(100);
    /** While nothing happens, the clock ticks this seldom, and the journal is not touched. */
    private static final Duration IDLE_TICK = Duration.ofSeconds(1);

    /** Called after each tick, when the journal has all that is recorded. */
    interface TickListener {
        void ticked() throws IOException;
    }

    /** Holds the loop up before a tick, for as long as the core must not act. */
    interface Pause {
        /** Returns whether it had to wait. */
        boolean await() throws IOException, InterruptedException;
    }

    private final Scheduler scheduler;
    private final Driver driver;
    private final EventQueue events;
    private final RunRecorder details;
    private final RunScan scan;
    private final GraphGrower grower;
    private final DoubleSupplier elapsedSeconds;
    private TickListener afterTick = () -> {};
    private Runnable afterEvents = () -> {};
    private Pause pause = () -> false;
    /** Held while the core is used. It is fair, so that a reader gets its turn however busy the run is. */
    final Lock lock = new ReentrantLock(true);

    private long lastTick;
    private long lastActivity;
    private boolean uncommitted;

    EventLoop(
            Scheduler scheduler,
            Driver.Effects effects,
            EventQueue events,
            RunRecorder details,
            RunScan scan,
            GraphGrower grower,
            DoubleSupplier elapsedSeconds) {
        this.grower = grower;
        this.scheduler = scheduler;
        this.driver = new Driver(scheduler, effects);
        this.events = events;
        this.details = details;
        this.scan = scan;
        this.elapsedSeconds = elapsedSeconds;
    }

    void afterEachTick(TickListener listener) {
        afterTick = listener;
    }

    /** The action runs after each batch of events, with the lock held. */
    void afterEvents(Runnable action) {
        afterEvents = action;
    }

    void setPause(Pause pause) {
        this.pause = pause;
    }

    /** The given events come before those in the queue. */
    void run(List<Event> first) throws IOException, InterruptedException {
        lastActivity = System.nanoTime();
        handle(first);
        tick();
        while (!scheduler.isFinished()) {
            if (grower.isDue()) {
                grow();
                continue;
            }
            boolean idle = lastTick - lastActivity > IDLE_TICK.toNanos();
            long untilTick = lastTick + (idle ? IDLE_TICK : TICK).toNanos() - System.nanoTime();
            if (untilTick <= 0) {
                tick();
                continue;
            }
            List<Event> batch = events.poll(Duration.ofNanos(untilTick));
            if (idle && batch.stream().anyMatch(EventLoop::isNews)) {
                // The core's clock is behind, and only a commit shows whether another run has taken over meanwhile.
                uncommitted = true;
                tick();
            }
            handle(batch);
        }
    }

    private static boolean isNews(Event event) {
        return !(event instanceof Event.Heartbeat);
    }

    private void tick() throws IOException, InterruptedException {
        if (pause.await()) {
            // What has come in meanwhile is to be heard first.
            lastTick = System.nanoTime();
            noteActivity();
            return;
        }
        lock.lock();
        try {
            double now = elapsedSeconds.getAsDouble();
            boolean commits = uncommitted;
            uncommitted = false;
            if (commits ? driver.tick(now) : driver.handle(new Event.Tick(now))) {
                noteActivity();
            }
            afterTick.ticked();
        } finally {
            lock.unlock();
        }
        grow();
        lastTick = System.nanoTime();
    }

    private void grow() throws IOException, InterruptedException {
        lock.lock();
        try {
            handle(grower.step());
        } finally {
            lock.unlock();
        }
    }

    private void handle(List<Event> batch) throws IOException {
        lock.lock();
        try {
            for (Event event : batch) {
                Event checked =
                        scan.sync != null && event instanceof Event.AttemptEnded end ? scan.sync.ended(end) : event;
                details.reported(checked);
                if (driver.handle(checked) || isNews(event)) {
                    noteActivity();
                }
            }
            afterEvents.run();
        } finally {
            lock.unlock();
        }
    }

    private void noteActivity() {
        uncommitted = true;
        lastActivity = System.nanoTime();
    }

    /** Brings the side files of another tool's jobs into the folder, also after a failure. Returns why it could not. */
    Optional<Failure> syncFolder() throws IOException, InterruptedException {
        FolderSync sync = scan.sync;
        if (sync == null) {
            return Optional.empty();
        }
        // Fetching one may run a lost job again, which may then have more to bring.
        List<Integer> asked = List.of();
        List<Integer> wanted = sync.stillWanted(scheduler::hasSucceeded, scan.digests);
        while (!wanted.isEmpty() && !wanted.equals(asked)) {
            run(List.of(new Event.FilesWanted(wanted)));
            asked = wanted;
            wanted = sync.stillWanted(scheduler::hasSucceeded, scan.digests);
        }
        try {
            return sync.deliver(scheduler::hasSucceeded, scan.remarks::add);
        } catch (IOException e) {
            return Optional.of(
                    Failure.of(Failure.Kind.TRANSFER, "could not deliver a side file: " + Trees.describe(e)));
        }
    }
}
