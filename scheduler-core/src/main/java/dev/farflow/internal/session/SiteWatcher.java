package dev.farflow.internal.session;

import dev.farflow.internal.protocol.Wire;

/** Receives the events of remote nodes, on any thread. */
public interface SiteWatcher {
    SiteWatcher NONE = new SiteWatcher() {};

    default void reported(int node, Wire.Report report) {}

    default void changed(int node, NodeNews news) {}

    /**
     * An agent obeys another coordinator, so this one must stop at once and change nothing more. The message is for the
     * user.
     */
    default void deposed(String message) {}

    default void noticed(String message) {}

    /** A thread of this process has hit a bug. */
    default void crashed(Throwable cause) {}
}
