package dev.farflow.internal.rpc;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes a process's outgoing calls, and answers or relays its incoming ones. */
public final class CallRouter implements AutoCloseable {
    /** Answers the calls whose route ends at this process. It may block, and need not close the stream. */
    public interface Handler {
        void answer(Rpc.Call call, CallStream caller) throws IOException, InterruptedException;
    }

    private final TlsChannels tls;
    private final EpochFence fence;
    private final Handler handler;
    private final Map<String, DirectPeer> neighbours = new ConcurrentHashMap<>();
    /** Nodes come and go, and a channel to one that has gone would keep dialling it. */
    private final Map<Wire.Hop, OutboundPeer> peers = CacheBuilder.newBuilder()
            .expireAfterAccess(Duration.ofMinutes(10))
            .<Wire.Hop, OutboundPeer>removalListener(
                    removal -> requireNonNull(removal.getValue()).closeWhenIdle())
            .build()
            .asMap();

    public CallRouter(TlsChannels tls, EpochFence fence, Handler handler) {
        this.tls = tls;
        this.fence = fence;
        this.handler = handler;
    }

    EpochFence fence() {
        return fence;
    }

    TlsChannels tls() {
        return tls;
    }

    Map<String, DirectPeer> neighbours() {
        return neighbours;
    }

    /** Sends the call to its first hop, which it must have. */
    public CallStream open(Rpc.Call call) throws IOException, InterruptedException {
        Wire.Hop hop = call.getHops(0);
        DirectPeer next = hop.getAddressesCount() > 0 ? peer(hop) : neighbours.get(hop.getProcess());
        if (next == null) {
            throw new IOException(hop.getProcess() + " is not connected");
        }
        return next.open(call.toBuilder().removeHops(0).build());
    }

    /** The call as it counts once it has come from another site: it can no longer read a confined file. */
    public static Rpc.Call fromOutside(Rpc.Call call) {
        return call.hasRead()
                ? call.toBuilder()
                        .setRead(call.getRead().toBuilder().clearWithinSite())
                        .build()
                : call;
    }

    /** Makes a call that has one answer. */
    public Rpc.Frame ask(Rpc.Call call) throws IOException, InterruptedException {
        try (CallStream stream = open(call)) {
            return stream.answer();
        }
    }

    private synchronized OutboundPeer peer(Wire.Hop hop) throws IOException {
        OutboundPeer peer = peers.get(hop);
        if (peer == null) {
            peer = OutboundPeer.at(hop, tls);
            peers.put(hop, peer);
        }
        return peer;
    }

    /**
     * Handles an incoming call in the background. {@code fromCoordinator} says that it came from the coordinator, or at
     * a node from its gateway, which relays only the coordinator's commands.
     */
    void accept(Rpc.Call call, CallStream caller, boolean fromCoordinator) {
        Threads.POOL.execute(() -> {
            try {
                if (!call.hasRead() && !call.hasRandomBytes()) {
                    if (!fromCoordinator) {
                        throw new CallStream.RefusedException("only the coordinator may ask that");
                    }
                    fence.admit(call.getEpoch(), caller);
                }
                if (call.getHopsCount() == 0) {
                    handler.answer(call, caller);
                } else {
                    relay(call, caller);
                }
                caller.finish();
            } catch (IOException e) {
                caller.finish(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                fence.release(caller);
                caller.close();
            }
        });
    }

    private void relay(Rpc.Call call, CallStream caller) throws IOException, InterruptedException {
        try (CallStream callee = open(call)) {
            // This also runs when the caller has nothing to send, so that the callee notices when the caller goes away.
            Threads.POOL.execute(() -> {
                try (callee) {
                    copy(caller, callee);
                } catch (IOException | InterruptedException e) {
                    // Closing the callee ends the other direction, which reports the failure.
                }
            });
            copy(callee, caller);
        }
    }

    private static void copy(CallStream from, CallStream to) throws IOException, InterruptedException {
        for (Rpc.Frame frame = from.receive(); frame != null; frame = from.receive()) {
            to.send(frame.toBuilder());
        }
    }

    @Override
    public synchronized void close() {
        peers.values().forEach(OutboundPeer::close);
    }
}
