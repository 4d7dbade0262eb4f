package dev.farflow.internal.state;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.content.Trees;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The coordinator's end of an {@link Enquiry}. Each is answered on a thread of its own, so none waits for another. */
public final class EnquiryServer implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(EnquiryServer.class);
    /** On any other file system, another host may leave a request, of which this one's kernel does not tell. */
    private static final Set<String> LOCAL_FILE_SYSTEMS = Set.of("ext4", "xfs", "btrfs", "tmpfs", "overlay");

    private static final Duration LOOK_ANYWAY = Duration.ofSeconds(5);

    /** Linux is slow to close a watch, so a run that ends within these few looks never has one. */
    private static final int FIRST_LOOKS = 20;

    private static final Duration FIRST_PAUSE = Duration.ofMillis(25);

    /** Writes the answer to a new file. */
    public interface Handler {
        void answer(Enquiry enquiry, Path file) throws IOException, InterruptedException;
    }

    private final Path folder;
    private final Handler handler;

    private final Thread listener = new Thread(this::listen, "enquiries");
    private final ExecutorService answerers = Executors.newCachedThreadPool(
            new ThreadFactoryBuilder().setNameFormat("enquiry-%d").build());
    private final Set<Path> underWay = ConcurrentHashMap.newKeySet();
    /** A request to cancel that was there before this coordinator may be meant for another run. */
    private final Set<Path> earlier = new HashSet<>();

    private EnquiryServer(Path folder, Handler handler) {
        this.folder = folder;
        this.handler = handler;
    }

    /** Serves until it is closed. The caller holds the folder's lock. */
    public static EnquiryServer start(StateFolder state, Handler handler) throws IOException {
        Path folder = Files.createDirectories(state.enquiries());
        try (DirectoryStream<Path> abandoned = Files.newDirectoryStream(folder, "*" + Enquiry.ANSWER + "*")) {
            abandoned.forEach(Trees::tidyAway);
        }
        EnquiryServer server = new EnquiryServer(folder, handler);
        try (DirectoryStream<Path> waiting = Files.newDirectoryStream(folder, "*" + Enquiry.REQUEST)) {
            waiting.forEach(server.earlier::add);
        }
        server.listener.start();
        return server;
    }

    /** Null if the user has run out of inotify instances, which is no reason to refuse a run. */
    private static @Nullable WatchService watch(Path folder) {
        try {
            WatchService watcher = folder.getFileSystem().newWatchService();
            folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            return watcher;
        } catch (IOException e) {
            LOG.info("cannot watch {}, so readers are answered later: {}", folder, e.getMessage());
            return null;
        }
    }

    private void listen() {
        try {
            for (int look = 0; look < FIRST_LOOKS; look++) {
                takeRequests();
                Thread.sleep(FIRST_PAUSE.toMillis());
            }
            awaitRequests();
        } catch (IOException | InterruptedException e) {
            // The run has ended.
        }
    }

    private void awaitRequests() throws IOException, InterruptedException {
        try (WatchService watcher = watch(folder)) {
            boolean local = isLocal();
            while (true) {
                takeRequests();
                if (watcher == null) {
                    Thread.sleep(LOOK_ANYWAY.toMillis());
                    continue;
                }
                WatchKey changed = local ? watcher.take() : watcher.poll(LOOK_ANYWAY.toMillis(), TimeUnit.MILLISECONDS);
                if (changed != null) {
                    changed.pollEvents();
                    changed.reset();
                }
            }
        }
    }

    private boolean isLocal() {
        try {
            return LOCAL_FILE_SYSTEMS.contains(Files.getFileStore(folder).type());
        } catch (IOException e) {
            return false;
        }
    }

    private void takeRequests() {
        try (DirectoryStream<Path> requests = Files.newDirectoryStream(folder, "*" + Enquiry.REQUEST)) {
            for (Path request : requests) {
                if (underWay.add(request)) {
                    answerers.execute(() -> answer(request));
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            LOG.warn("Could not look for enquiries", e);
        }
    }

    /** The request stays until it is answered, so that it outlasts a coordinator which is killed and started again. */
    private void answer(Path request) {
        Path answer = Enquiry.answerTo(request);
        Path draft = Path.of(answer + ".new");
        try {
            Enquiry enquiry = Enquiry.read(request);
            if (enquiry.kind() == Enquiry.Kind.CANCEL && earlier.contains(request)) {
                Files.createFile(draft);
            } else {
                handler.answer(enquiry, draft);
            }
            if (Files.deleteIfExists(request)) {
                Files.move(draft, answer, StandardCopyOption.ATOMIC_MOVE);
            }
            underWay.remove(request);
        } catch (NoSuchFileException e) {
            // The reader has gone.
            underWay.remove(request);
        } catch (IOException | InterruptedException | RuntimeException e) {
            // The reader gives up in time. A run must not fail because someone asked about it.
            LOG.warn("Could not answer an enquiry", e);
        } finally {
            Trees.tidyAway(draft);
        }
    }

    /** Waits for the answers that are under way. */
    @Override
    public void close() {
        listener.interrupt();
        Uninterruptibles.joinUninterruptibly(listener);
        answerers.shutdown();
        Uninterruptibles.awaitTerminationUninterruptibly(answerers);
    }
}
