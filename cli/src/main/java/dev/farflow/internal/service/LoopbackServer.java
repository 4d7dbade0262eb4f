package dev.farflow.internal.service;

import com.google.common.base.Throwables;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.component.LifeCycle;

/** Jetty, listening on 127.0.0.1 alone. */
public final class LoopbackServer {
    private static final String LOOPBACK = "127.0.0.1";
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration SHUTDOWN_IDLE_TIMEOUT = Duration.ofMillis(100);

    private final Server server = new Server();
    private final ServerConnector connector;

    /** Port 0 picks a free one. */
    public LoopbackServer(int port) {
        if (port < 0 || port > 65_535) {
            throw new BadInputException("--port must be from 0 to 65535, not " + port);
        }
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        connector = new ServerConnector(server, new HttpConnectionFactory(http));
        connector.setHost(LOOPBACK);
        connector.setPort(port);
        connector.setShutdownIdleTimeout(SHUTDOWN_IDLE_TIMEOUT.toMillis());
        server.addConnector(connector);
        server.setErrorHandler(Routes::handleJettyError);
        server.setStopTimeout(STOP_TIMEOUT.toMillis());
    }

    /** Returns once it listens. */
    public void start(Handler handler) {
        server.setHandler(new GracefulHandler(handler));
        try {
            connector.open();
        } catch (IOException e) {
            throw new BadInputException("cannot listen on port " + connector.getPort() + ": "
                    + Throwables.getRootCause(e).getMessage() + "; choose another, or --port 0");
        }
        LifeCycle.start(server);
    }

    public String address() {
        return "http://" + LOOPBACK + ":" + connector.getLocalPort();
    }

    /** Gives the replies that are under way a moment to end. */
    public void stop(Consumer<String> log) {
        try {
            server.stop();
        } catch (Exception e) {
            log.accept("some replies were cut short: " + e);
        }
    }
}
