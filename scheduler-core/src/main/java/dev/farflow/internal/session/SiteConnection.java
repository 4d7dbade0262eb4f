package dev.farflow.internal.session;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.provider.AgentLauncher;
import dev.farflow.internal.provider.KeylessAccess;
import dev.farflow.internal.provider.LaunchConfig;
import dev.farflow.internal.provider.NodeProvider;
import dev.farflow.internal.rpc.CallRouter;
import dev.farflow.internal.rpc.GatewayConnection;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Logins;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One life of a site's gateway: the login that starts it, the tunnel to it, its sessions and its nodes' provider. */
final class SiteConnection {
    private static final Logger LOG = LoggerFactory.getLogger(SiteConnection.class);
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(4);

    final SiteSessions sessions;
    final NodeProvider provider;
    private final Site site;
    final AgentLauncher launcher;
    /** Null unless the coordinator is at another site. */
    final @Nullable DirectGateway direct;

    private final @Nullable KeylessAccess keyless;
    private final Duration lease;
    private final CallRouter router;
    private final Fencing fencing;
    private final Deque<AutoCloseable> parts = new ConcurrentLinkedDeque<>();
    private volatile AgentLauncher.@Nullable Gateway gateway;

    /** It does not connect yet. The consumer is given notices for the user. */
    SiteConnection(
            LaunchConfig config,
            @Nullable KeylessAccess keyless,
            CallRouter router,
            Fencing fencing,
            SiteSessions.Listener listener,
            Consumer<String> notices)
            throws IOException {
        this.site = config.site();
        this.router = router;
        this.fencing = fencing;
        this.keyless = keyless;
        lease = config.lease();
        direct = keyless == null || keyless.own()
                ? null
                : new DirectGateway(router, keyless.gateway().hop(), fencing.epoch());
        launcher = keyless == null
                ? new AgentLauncher(config)
                : new AgentLauncher(config, direct == null ? Logins.local() : direct, keyless);
        launcher.onWait(notices);
        parts.push(launcher);
        provider = NodeProvider.of(launcher);
        sessions = new SiteSessions(config, router, fencing, listener);
    }

    void checkEpoch() throws IOException, InterruptedException {
        if (direct == null) {
            launcher.checkEpoch();
        } else {
            direct.connect(lease);
        }
    }

    /** Returns when the gateway has answered. If this coordinator has had one before, that is replaced. */
    void open(boolean again) throws IOException, InterruptedException {
        fencing.check();
        if (direct != null) {
            direct.connect(lease);
            gateway = requireNonNull(keyless).gateway();
            sessions.open();
            return;
        }
        AgentLauncher.Gateway started = launcher.startGateway(provider.cancelScript(), again);
        // Home knows one more address of the gateway than its own host does.
        gateway = keyless != null
                        && started.resumed()
                        && started.port() == keyless.gateway().port()
                ? keyless.gateway()
                : started;
        // Connecting would take the gateway over, which a coordinator that another site has refused must not do.
        fencing.check();
        Tunnel tunnel = new Tunnel(site.name(), () -> launcher.startBridge(started), sessions::fail);
        parts.push(tunnel);
        parts.push(GatewayConnection.ofCoordinator(router, site.index(), tunnel.socket(), fencing.epoch()));
        sessions.open();
    }

    /** Null until it has been started. */
    AgentLauncher.@Nullable Gateway gateway() {
        return gateway;
    }

    void prepareNodes() throws IOException {
        fencing.check();
        AgentLauncher.Gateway up = requireNonNull(gateway);
        // Home has prepared a queue already, and did so in the environment of a real login.
        if (keyless == null || !up.resumed() || !site.hasQueuedNodes()) {
            provider.prepare(up);
        }
    }

    /** Shuts the agents down, and returns whether all answered. One that cannot be told in time exits when its lease ends. */
    boolean shutDown() throws InterruptedException {
        boolean confirmed = sessions.shutDown(SHUTDOWN_TIMEOUT);
        return cleanUp() && confirmed;
    }

    /** Does through the login what a gateway that has not confirmed its shutdown may have left undone. */
    boolean cleanUp() {
        try {
            if (!fencing.isDeposed()
                    && !launcher.removePod()
                    && site.hasQueuedNodes()
                    && gateway != null
                    && !sessions.gateway().hasConfirmedShutdown()) {
                LOG.info(
                        "site {}: the gateway has not confirmed its shutdown, so cleaning up through the login",
                        site.name());
                launcher.cleanUp(provider.cancelScript());
            }
        } catch (SupersededException e) {
            sessions.superseded(e);
        } catch (IOException e) {
            LOG.info("site {}: could not clean up: {}", site.name(), e.getMessage());
            return false;
        }
        return true;
    }

    /** Closes the connections. Agents that have not been shut down keep running for their lease. */
    void disconnect(String reason) {
        sessions.gateway().abort(reason);
        for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
            try {
                part.close();
            } catch (Exception e) {
                LOG.debug("site {}: a connection did not close cleanly", site.name(), e);
            }
        }
    }
}
