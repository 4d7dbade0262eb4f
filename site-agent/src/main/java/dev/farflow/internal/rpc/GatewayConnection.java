package dev.farflow.internal.rpc;

import dev.farflow.internal.protocol.CallsGrpc;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** A lasting connection to a gateway, over which calls go both ways. It reconnects whenever it drops. */
public final class GatewayConnection implements AutoCloseable {
    private static final long PAUSE_MILLIS = 250;

    private final CallRouter router;
    private final OutboundPeer gateway;
    private final Rpc.JoinRequest request;
    private final boolean takesOrders;
    private final CompletableFuture<String> rejection = new CompletableFuture<>();
    private final Future<?> loop;

    private GatewayConnection(
            CallRouter router, String name, OutboundPeer gateway, Rpc.JoinRequest request, boolean takesOrders) {
        this.router = router;
        this.gateway = gateway;
        this.request = request;
        this.takesOrders = takesOrders;
        router.neighbours().put(name, gateway);
        loop = Threads.POOL.submit(this::keepJoined);
    }

    /** Connects a node, which takes orders from its gateway. */
    public static GatewayConnection ofNode(CallRouter router, Wire.Hop gateway, Rpc.JoinRequest request)
            throws IOException {
        return new GatewayConnection(
                router, gateway.getProcess(), OutboundPeer.at(gateway, router.tls()), request, true);
    }

    /** Connects the coordinator, which takes no orders, through a Unix socket that leads to the site's gateway. */
    public static GatewayConnection ofCoordinator(CallRouter router, int site, Path socket, Rpc.Epoch epoch)
            throws IOException {
        return new GatewayConnection(
                router,
                ProcessNames.gateway(site),
                new OutboundPeer("the login host", List.of(router.tls().toSocket(socket, site))),
                joining(epoch),
                false);
    }

    /** Connects a coordinator that can dial the gateway itself. */
    public static GatewayConnection ofCoordinator(CallRouter router, Wire.Hop gateway, Rpc.Epoch epoch)
            throws IOException {
        return new GatewayConnection(
                router, gateway.getProcess(), OutboundPeer.at(gateway, router.tls()), joining(epoch), false);
    }

    private static Rpc.JoinRequest joining(Rpc.Epoch epoch) {
        return Rpc.JoinRequest.newBuilder()
                .setProcess(ProcessNames.COORDINATOR)
                .setEpoch(epoch)
                .build();
    }

    /** Completes, with the reason, if the gateway refuses to let this process join. */
    public CompletableFuture<String> rejection() {
        return rejection;
    }

    private Void keepJoined() throws InterruptedException {
        while (!rejection.isDone()) {
            try {
                ManagedChannel channel = gateway.ready();
                CallsGrpc.newBlockingStub(channel)
                        .join(request)
                        .forEachRemaining(incoming -> accept(incoming, channel));
            } catch (StatusRuntimeException e) {
                if (e.getStatus().getCode() == Status.Code.PERMISSION_DENIED) {
                    rejection.complete(CallStream.describe(e));
                }
            } catch (IOException e) {
                // Keep trying: the lease decides when to give up.
            }
            Thread.sleep(PAUSE_MILLIS);
        }
        return null;
    }

    private void accept(Rpc.IncomingCall incoming, ManagedChannel channel) {
        CallStream stream = CallStream.calling(CallsGrpc.newStub(channel)::accept);
        stream.sendAtOnce(Rpc.Frame.newBuilder().setCallId(incoming.getId()));
        if (!takesOrders && incoming.getCall().getHopsList().stream().anyMatch(hop -> hop.getAddressesCount() > 0)) {
            stream.finish(new CallStream.RefusedException("the coordinator connects to no address on a site's behalf"));
        } else {
            router.accept(incoming.getCall(), stream, takesOrders);
        }
    }

    @Override
    public void close() {
        loop.cancel(true);
        gateway.close();
    }
}
