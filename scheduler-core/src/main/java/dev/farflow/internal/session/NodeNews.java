package dev.farflow.internal.session;

import dev.farflow.internal.protocol.Rpc;

/** What has become of a remote node. Moments are seconds by {@link #now}, since the news may wait before it is read. */
public sealed interface NodeNews {
    static double now() {
        return System.nanoTime() / 1e9;
    }

    /**
     * Its agent has come.
     *
     * @param recalled it is the same agent as before, which had been given up for its silence
     */
    record Joined(Rpc.Hello hello, double expiresAt, boolean recalled) implements NodeNews {}

    record Lost(String cause, boolean outOfMemory) implements NodeNews {}

    /** The start is the batch system's estimate, or NaN. */
    record Pending(String reason, double startsAt) implements NodeNews {}

    /** It was asked for, and will not come. */
    record Refused(String cause, boolean permanent) implements NodeNews {}

    record Expires(double at) implements NodeNews {}
}
