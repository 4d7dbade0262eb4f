package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.session.NodeNews;
import dev.farflow.internal.session.SiteWatcher;
import dev.farflow.internal.state.DeposedException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The events that wait for the core. Any thread may post one. */
final class EventQueue implements SiteWatcher {
    /** A file of the user's whose digest a node has learnt. */
    record Identified(int node, Wire.OutsideFile file) {}

    private record Timer(long dueNanos, long id) {}

    private final NodeEvents nodes;
    private final Consumer<String> reader;
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();
    /** News of a node becomes an event only when its turn comes, since the node's id may change before then. */
    private final BlockingQueue<Supplier<List<Event>>> events = new LinkedBlockingQueue<>();

    private final PriorityQueue<Timer> timers = new PriorityQueue<>(Comparator.comparingLong(Timer::dueNanos));
    private final Map<Long, List<Wire.OutsideFile>> outsideFiles = new ConcurrentHashMap<>();
    private final Queue<Identified> identified = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Throwable crash;
    private volatile @Nullable String deposed;

    /** The reader is given the notices, on the thread that polls. */
    EventQueue(NodeEvents nodes, Consumer<String> reader) {
        this.nodes = nodes;
        this.reader = reader;
    }

    void post(Event event) {
        events.add(() -> List.of(event));
    }

    /** For the coordinator's thread only, like {@link #poll}. */
    void setTimer(long id, double seconds) {
        timers.add(new Timer(System.nanoTime() + (long) (seconds * 1e9), id));
    }

    /** The events that follow from the next piece of news, or none if nothing comes in time. */
    List<Event> poll(Duration timeout) throws DeposedException, InterruptedException {
        if (deposed != null) {
            throw new DeposedException(deposed);
        }
        if (crash != null) {
            throw new IllegalStateException("an agent crashed: " + crash, crash);
        }
        readNotices();
        Timer timer = timers.peek();
        if (timer != null && timer.dueNanos() - System.nanoTime() <= 0) {
            return List.of(new Event.TimerFired(timers.remove().id()));
        }
        long untilTimer = timer == null ? Long.MAX_VALUE : timer.dueNanos() - System.nanoTime();
        Supplier<List<Event>> next = events.poll(Math.min(timeout.toNanos(), untilTimer), TimeUnit.NANOSECONDS);
        return next == null ? List.of() : next.get();
    }

    /** What an attempt used outside its sandbox. The journal needs to know, but the core does not. */
    List<Wire.OutsideFile> takeOutsideFiles(long attempt) {
        return Objects.requireNonNullElse(outsideFiles.remove(attempt), List.of());
    }

    /** The journal's cache of digests needs to know, but the core does not. */
    @Nullable
    Identified takeIdentified() {
        return identified.poll();
    }

    void readNotices() {
        for (String notice = notices.poll(); notice != null; notice = notices.poll()) {
            reader.accept(notice);
        }
    }

    @Override
    public void reported(int node, Wire.Report report) {
        Wire.AttemptEnded end = report.getAttemptEnded();
        if (end.getOutsideFilesCount() > 0) {
            outsideFiles.put(end.getId(), end.getOutsideFilesList());
        }
        if (report.hasIdentified()) {
            identified.add(new Identified(node, report.getIdentified()));
        } else if (report.hasNotice()) {
            noticed("node " + nodes.name(node) + ": " + report.getNotice());
        } else {
            events.add(() -> nodes.reported(node, report));
        }
    }

    @Override
    public void changed(int node, NodeNews news) {
        events.add(() -> nodes.changed(node, news));
    }

    @Override
    public void deposed(String message) {
        deposed = message;
        wake();
    }

    @Override
    public void noticed(String message) {
        notices.add(message);
        wake();
    }

    @Override
    public void crashed(Throwable cause) {
        crash = cause;
        wake();
    }

    /** Has {@link #poll} return. */
    void wake() {
        events.add(List::of);
    }
}
