package dev.farflow.internal.watch;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.farflow.internal.service.BearerToken;
import dev.farflow.internal.service.LoopbackServer;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Serves the live page until it is closed. */
public final class WatchServer implements AutoCloseable {
    /** For a reading to delete its copy of the journal. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    private final String token = BearerToken.randomText();
    private final ExecutorService reader = Executors.newSingleThreadExecutor(
            new ThreadFactoryBuilder().setNameFormat("watch").setDaemon(true).build());
    private final LoopbackServer server;
    private final Consumer<String> log;

    /** Returns once it listens. Port 0 picks a free one. */
    public WatchServer(int port, RunSource source, Consumer<String> log) throws IOException {
        this.server = new LoopbackServer(port);
        this.log = log;
        server.start(
                new WatchRoutes(BearerToken.inMemory(token), new RunFollower(source, reader, Ticker.systemTicker())));
    }

    /** It holds the token. */
    public String address() {
        return server.address() + "/?" + WatchRoutes.TOKEN_QUERY + token;
    }

    @Override
    public void close() {
        server.stop(log);
        MoreExecutors.shutdownAndAwaitTermination(reader, STOP_TIMEOUT);
    }
}
