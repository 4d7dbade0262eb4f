package dev.farflow.internal.rpc;

import dev.farflow.internal.protocol.CallsGrpc;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A process that this one dials, at whichever of its addresses answers. Once all addresses have failed, calls fail at
 * once while gRPC keeps trying. So a firewall costs only one timeout, and a repaired link is used again.
 */
final class OutboundPeer implements DirectPeer, AutoCloseable {
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final long POLL_MILLIS = 5;

    private final String name;
    private final List<ManagedChannel> channels;
    private volatile long lastRetry = System.nanoTime();

    OutboundPeer(String name, List<ManagedChannel> channels) {
        this.name = name;
        this.channels = channels;
    }

    static OutboundPeer at(Wire.Hop hop, TlsChannels tls) throws IOException {
        List<ManagedChannel> channels = new ArrayList<>();
        for (String address : hop.getAddressesList()) {
            channels.add(tls.toAddress(address, hop.getSite()));
        }
        return new OutboundPeer(String.join(" or ", hop.getAddressesList()), channels);
    }

    @Override
    public CallStream open(Rpc.Call call) throws IOException, InterruptedException {
        CallStream stream = CallStream.calling(CallsGrpc.newStub(ready())::open);
        stream.sendAtOnce(Rpc.Frame.newBuilder().setCall(call));
        return stream;
    }

    ManagedChannel ready() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + HANDSHAKE_TIMEOUT.toNanos();
        for (boolean connecting = true; connecting && System.nanoTime() - deadline < 0; ) {
            connecting = false;
            for (ManagedChannel channel : channels) {
                ConnectivityState state = channel.getState(true);
                if (state == ConnectivityState.READY) {
                    return channel;
                }
                connecting |= state == ConnectivityState.IDLE || state == ConnectivityState.CONNECTING;
            }
            Thread.sleep(connecting ? POLL_MILLIS : 0);
        }
        if (System.nanoTime() - lastRetry > RETRY.toNanos()) {
            lastRetry = System.nanoTime();
            channels.forEach(ManagedChannel::resetConnectBackoff);
        }
        throw new IOException("cannot connect to " + name);
    }

    /** The calls that are under way go on. */
    void closeWhenIdle() {
        channels.forEach(ManagedChannel::shutdown);
    }

    @Override
    public void close() {
        channels.forEach(ManagedChannel::shutdownNow);
    }
}
