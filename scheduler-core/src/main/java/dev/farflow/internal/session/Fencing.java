package dev.farflow.internal.session;

import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.shell.Hosts;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.DeposedException;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This coordinator's epoch, and whether it has been deposed. A refusal at any one site deposes it for good, and it must
 * then change nothing more at any site. Safe for many threads.
 */
final class Fencing {
    private static final Logger LOG = LoggerFactory.getLogger(Fencing.class);

    private final Rpc.Epoch epoch;
    private final Consumer<String> onDeposed;
    private final AtomicReference<@Nullable String> message = new AtomicReference<>();

    /** The consumer is called at most once, with the message for the user. */
    Fencing(long number, Consumer<String> onDeposed) throws IOException {
        this.onDeposed = onDeposed;
        epoch = Rpc.Epoch.newBuilder()
                .setNumber(number)
                .setCoordinatorId(UUID.randomUUID().toString())
                .setDescription("process " + ProcessHandle.current().pid() + " on " + Hosts.ownName() + ", started "
                        + Instant.now().truncatedTo(ChronoUnit.SECONDS))
                .build();
    }

    Rpc.Epoch epoch() {
        return epoch;
    }

    /**
     * Takes note of a site's refusal.
     *
     * @param wasAttached the site's gateway obeyed this coordinator before
     */
    void depose(Site site, SupersededException refusal, boolean wasAttached) {
        String text = "site " + site.name() + ": " + (wasAttached ? displaced(refusal) : refused(refusal));
        if (message.compareAndSet(null, text)) {
            LOG.info("site {}: epoch {} is deposed, since {}", site.name(), epoch.getNumber(), refusal.getMessage());
            onDeposed.accept(text);
        }
    }

    private static String displaced(SupersededException refusal) {
        return "another run has taken over the agents: " + refusal.holder().getDescription()
                + ". It uses this state folder or a copy of it. This run has stopped, and left the tasks to that one";
    }

    private String refused(SupersededException refusal) {
        return "the agents obey another run of this state folder or of a copy of it: "
                + refusal.holder().getDescription()
                + " (its epoch is " + refusal.holder().getNumber() + ", and this run's is " + epoch.getNumber()
                + "). If that run is still going, wait for it to end. If it is gone, as when the journal has been deleted or"
                + " restored from a backup, "
                + refusal.agent().map(agent -> "kill " + agent + ", or ").orElse("")
                + "wait until the agents' lease ends; then run this again";
    }

    boolean isDeposed() {
        return message.get() != null;
    }

    void check() throws DeposedException {
        String text = message.get();
        if (text != null) {
            throw new DeposedException(text);
        }
    }
}
