package dev.farflow.internal.agent;

import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.sandbox.DataFolder;
import dev.farflow.internal.sandbox.Execution;
import dev.farflow.internal.sandbox.KeptFolders;
import dev.farflow.internal.sandbox.Shells;
import dev.farflow.internal.software.Gpus;
import dev.farflow.internal.software.NodeSoftware;
import dev.farflow.internal.software.SoftwareCache;
import dev.farflow.internal.storage.StalledException;
import dev.farflow.internal.storage.Watchdog;
import dev.farflow.internal.store.SitePolicy;
import dev.farflow.internal.store.Store;
import dev.farflow.internal.store.StoreBacking;
import dev.farflow.internal.transfer.FileServer;
import dev.farflow.internal.transfer.IncomingTransfer;
import dev.farflow.internal.transfer.MessagePieceStream;
import dev.farflow.internal.transfer.Peers;
import dev.farflow.internal.transfer.PieceStream;
import dev.farflow.internal.transfer.SourceException;
import dev.farflow.internal.view.Views;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs tasks and transfers on one node. */
public final class Agent implements AutoCloseable {
    /**
     * Where and how an agent works.
     *
     * @param environment what tasks inherit
     */
    public record Settings(
            Path store,
            Path logs,
            Map<String, String> environment,
            StoreBacking backing,
            SitePolicy policy,
            SoftwareCache software,
            Gpus gpus) {
        /** For a site with no storage or GPU, which confines nothing. */
        public Settings(Path store, Path logs, Map<String, String> environment) {
            this(
                    store,
                    logs,
                    environment,
                    new StoreBacking.None(),
                    SitePolicy.NONE,
                    new SoftwareCache(store.resolve("software"), environment),
                    Gpus.NONE);
        }
    }

    /** Receives an agent's reports, on any of its threads. */
    public interface Listener {
        void reported(Wire.Report report);

        /** The agent has hit a bug, and some order will never be answered. */
        void crashed(Throwable cause);
    }

    /**
     * Transfers within a site are limited by disks, so more at once gain nothing. The coordinator limits those between
     * sites.
     */
    private static final int TRANSFERS_WITHIN_SITE = 8;

    private static final Duration MAX_BACKLOG_WAIT = Duration.ofSeconds(1);
    private static final Duration STOP_WAIT = Duration.ofSeconds(8);

    /**
     * Java gives only the C library's message, not the error number. The launcher's locale keeps the message in
     * English.
     */
    private static final Pattern DISK_FULL = Pattern.compile("No space left|quota exceeded");

    private final Settings settings;
    private final Peers peers;
    private final Listener listener;
    private final Store store;
    private final Shells shells;
    private final Views views;
    private final KeptFolders keptFolders;
    private final Future<?> heartbeat;
    private final AtomicLong fullDisks = new AtomicLong();
    private final FileServer server;
    private final DataFolder data;
    private final MountWatch mounts;
    private final NodeSoftware software;
    private final Queue<String> storageRemovals = new ConcurrentLinkedQueue<>();
    private volatile boolean storeHangs;
    private final Map<Long, Runnable> stoppers = new ConcurrentHashMap<>();
    private final Map<Long, Execution> executions = new ConcurrentHashMap<>();
    private final ThreadFactory threads =
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("agent-%d").build();
    private final ExecutorService unlimited = Executors.newCachedThreadPool(threads);
    private final ExecutorService withinSite = Executors.newFixedThreadPool(TRANSFERS_WITHIN_SITE, threads);
    /** Apart from the other transfers, so that a slow server holds up no task's inputs. */
    private final ExecutorService uploads = Executors.newFixedThreadPool(TRANSFERS_WITHIN_SITE, threads);

    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, threads);

    private final Backlog backlog = new Backlog(timer, MAX_BACKLOG_WAIT, this::handBack);

    public Agent(Settings settings, Peers peers, Listener listener) throws IOException {
        this.settings = settings;
        this.peers = peers;
        this.listener = listener;
        store = new Store(
                settings.store(),
                settings.backing(),
                settings.policy(),
                file -> report(Wire.Report.newBuilder().setReplicaLost(file)));
        server = new FileServer(store);
        shells = new Shells(store.scratch(), settings.environment());
        data = new DataFolder(shells, this::report);
        software = new NodeSoftware(settings.software(), settings.gpus(), settings.environment());
        views = new Views(store::newScratchPath);
        keptFolders = new KeptFolders(store);
        timer.setRemoveOnCancelPolicy(true);
        Files.createDirectories(settings.logs());
        heartbeat = timer.scheduleWithFixedDelay(
                () -> report(Wire.Report.newBuilder().setHeartbeat(true)), 0, 1, TimeUnit.SECONDS);
        mounts = new MountWatch(store, threads, this::report);
        mounts.start();
    }

    private void report(Wire.Report.Builder report) {
        listener.reported(report.build());
    }

    /** If the node itself may have caused a failure, reports that first, so that the task or transfer is not blamed. */
    private void diagnose(Wire.Report report, long fullDisksBefore) {
        boolean fault = report.getAttemptEnded().getOutcome() == Wire.AttemptOutcome.NODE_FAULT
                || report.getTransferEnded().getOutcome() == Wire.TransferOutcome.CANNOT_WRITE;
        if (fault && !store.exists()) {
            report(Wire.Report.newBuilder().setStoreGone(true));
        }
        if (fault
                && DISK_FULL
                        .matcher(report.getAttemptEnded().getCause()
                                + report.getTransferEnded().getCause())
                        .find()
                // A full disk fails all work that is under way, but is reported once.
                && fullDisks.compareAndSet(fullDisksBefore, fullDisksBefore + 1)) {
            report(Wire.Report.newBuilder().setDiskFull(true));
        }
    }

    /** Answers a peer, or the coordinator's question about files that tasks use in place. */
    public PieceStream serve(Wire.ReadRequest request) throws SourceException {
        return request.getIdentifyCount() > 0
                ? new MessagePieceStream(
                        Iterators.transform(request.getIdentifyList().iterator(), shells.outsideFiles()::identify))
                : server.serve(request);
    }

    public boolean hasStored(Wire.File file) {
        return store.has(file);
    }

    /** What an attempt under way has printed, beyond the bytes that the caller knows. */
    public Rpc.LogExcerpt log(long attempt, long known) throws IOException {
        Execution execution = executions.get(attempt);
        return execution == null ? Rpc.LogExcerpt.getDefaultInstance() : execution.log(known);
    }

    /** Returns at once. Each start and each transfer is answered by exactly one report. */
    public void carryOut(Wire.Order order) {
        switch (order.getKindCase()) {
            case START -> start(order.getStart());
            case TRANSFER -> transfer(order.getTransfer());
            case STOP -> stoppers.getOrDefault(order.getStop(), () -> {}).run();
            case OFFER -> server.offer(order.getOffer());
            case REMOVE -> remove(order.getRemove());
            case REMOVE_FROM_STORAGE -> removeFromStorage(order.getRemoveFromStorage());
            case KIND_NOT_SET -> throw new IllegalArgumentException("an order of an unknown kind");
        }
    }

    private void start(Wire.Start start) {
        Execution execution = new Execution(start, store, shells, views, data, settings.logs(), software);
        mounts.begin(
                start.getId(),
                Stream.concat(start.getOriginalsMap().values().stream(), start.getAbsoluteInputsList().stream())
                        .map(copy -> copy.getFile().getPath()));
        stoppers.put(start.getId(), execution::stop);
        executions.put(start.getId(), execution);
        Runnable launch = () -> launch(unlimited, start.getId(), true, () -> {
            Wire.AttemptEnded end = execution.run(timer, keptFolders);
            if (end.getOutcome() != Wire.AttemptOutcome.SUCCEEDED) {
                backlog.refuse();
            }
            if (start.getPlain()) {
                backlog.ended();
            }
            return Wire.Report.newBuilder().setAttemptEnded(end);
        });
        if (start.getPlain()) {
            backlog.add(start, launch);
        } else {
            launch.run();
        }
    }

    private void handBack(long id) {
        forget(id);
        report(Wire.Report.newBuilder()
                .setAttemptEnded(Wire.AttemptEnded.newBuilder().setId(id).setOutcome(Wire.AttemptOutcome.HANDED_BACK)));
    }

    private void forget(long id) {
        stoppers.remove(id);
        executions.remove(id);
        mounts.end(id);
    }

    private void transfer(Wire.Transfer transfer) {
        IncomingTransfer incoming = new IncomingTransfer(
                transfer, store, peers, file -> report(Wire.Report.newBuilder().setIdentified(file)));
        stoppers.put(transfer.getId(), incoming::stop);
        mounts.begin(transfer.getId(), Stream.of(transfer.getDestination().getPath(), transfer.getFromOriginal()));
        boolean outward = transfer.getToStorage() || transfer.getDestination().getPublish();
        launch(
                transfer.getWideArea() ? unlimited : outward ? uploads : withinSite,
                transfer.getId(),
                !transfer.hasDestination() && !transfer.getToStorage(),
                () -> Wire.Report.newBuilder().setTransferEnded(incoming.run()));
    }

    private void launch(Executor executor, long id, boolean fillsStore, Supplier<Wire.Report.Builder> work) {
        long fullDisksBefore = fillsStore ? fullDisks.get() : -1;
        executor.execute(() -> {
            try {
                Wire.Report report = work.get().build();
                forget(id);
                diagnose(report, fullDisksBefore);
                listener.reported(report);
            } catch (RuntimeException | Error e) {
                listener.crashed(e);
            }
        });
    }

    /** Runs on the caller's thread, so that a later order that fetches the file again cannot be undone by it. */
    private void remove(String key) {
        try {
            if (!storeHangs) {
                Watchdog.call(store.root().toString(), progress -> {
                    store.remove(key);
                    return key;
                });
            }
        } catch (IOException e) {
            // The replica only takes up space: nothing refers to it, and it is verified before any later use.
            storeHangs = e instanceof StalledException;
        }
    }

    /** Those that come while a call to the storage is under way share the next. */
    private void removeFromStorage(String key) {
        storageRemovals.add(key);
        uploads.execute(() -> {
            List<String> keys = Stream.generate(storageRemovals::poll)
                    .takeWhile(Objects::nonNull)
                    .toList();
            try {
                store.removeFromStorage(keys);
            } catch (IOException e) {
                report(Wire.Report.newBuilder()
                        .setNotice("could not evict from the site's storage: " + Trees.describe(e)));
            }
        });
    }

    public void stopAll() {
        backlog.refuse();
        stoppers.values().forEach(Runnable::run);
    }

    /** Stops whatever still runs, and waits a bounded time for it. */
    @Override
    public void close() {
        stopAll();
        settings.software().close();
        mounts.close();
        for (ExecutorService executor : List.of(unlimited, withinSite, uploads)) {
            MoreExecutors.shutdownAndAwaitTermination(executor, STOP_WAIT);
        }
        heartbeat.cancel(false);
        timer.shutdownNow();
        shells.close();
        views.close();
    }
}
