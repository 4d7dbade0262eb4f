package dev.farflow.internal.session;

import dev.farflow.internal.rpc.Threads;
import dev.farflow.internal.site.Platform;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Future;

/** Renews the leases of all remote agents twice a second, and notices those that have been silent for a whole lease. */
final class LeaseRenewer implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final long SILENT_AFTER_SECONDS = 3;

    private final List<RemoteSite> sites;
    private final boolean localSlots;

    private final Future<?> loop;

    LeaseRenewer(Platform platform, Collection<RemoteSite> sites) {
        this.sites = List.copyOf(sites);

        localSlots = platform.sites().stream().anyMatch(site -> !site.remote() && site.slots() > 0);
        loop = Threads.POOL.submit(this::renew);
    }

    private Void renew() throws InterruptedException {
        while (true) {
            Thread.sleep(INTERVAL.toMillis());
            sites.stream().flatMap(site -> site.sessions().all()).forEach(AgentSession::keepAlive);
            coverOwnOutage();
        }
    }

    /**
     * When all sites fall silent at once, the fault is probably at this end, and giving their nodes up gains nothing. So
     * this reports heartbeats for them until they are back or their sessions end.
     */
    private void coverOwnOutage() {
        List<RemoteSite> open = sites.stream()
                .filter(site -> site.sessions().gateway().isOpen())
                .toList();
        if ((open.size() > 1 || !localSlots)
                && open.stream()
                        .allMatch(site -> site.sessions().gateway().silence().toSeconds() > SILENT_AFTER_SECONDS)) {
            open.forEach(site -> site.nodes.vouchForAll());
        }
    }

    @Override
    public void close() {
        loop.cancel(true);
    }
}
