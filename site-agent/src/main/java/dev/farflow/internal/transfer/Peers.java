package dev.farflow.internal.transfer;

import io.grpc.Channel;
import java.util.Optional;

/** How one agent reaches the others. */
public interface Peers {
    Channel channelTo(int node);

    /** The limits to imitate on data that comes from the node, if any. */
    Optional<EmulatedLink> linkFrom(int node);
}
