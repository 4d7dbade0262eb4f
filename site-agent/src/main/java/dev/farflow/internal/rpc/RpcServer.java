package dev.farflow.internal.rpc;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import dev.farflow.internal.protocol.CallsGrpc;
import dev.farflow.internal.protocol.Rpc;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * The port on which a gateway or node listens. Only the run's processes pass the TLS handshake, and the caller's
 * certificate decides what it may do.
 */
public final class RpcServer implements AutoCloseable {
    private static final Context.Key<Certificate> CALLER = Context.key("caller");

    private final CallRouter router;
    private final Consumer<Rpc.Frame.Builder> onChange;
    private final boolean loopbackOnly;
    private final Certificate coordinator;
    private final Certificate ownSite;
    private final Map<String, Rpc.JoinRequest> instances = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<CallStream>> unaccepted = new ConcurrentHashMap<>();
    private final Server server;

    /** Listens on a free port. {@code onChange} is given a frame whenever a node joins or its connection ends. */
    public RpcServer(CallRouter router, boolean loopbackOnly, Consumer<Rpc.Frame.Builder> onChange) throws IOException {
        this.router = router;
        this.onChange = onChange;
        this.loopbackOnly = loopbackOnly;
        TlsChannels tls = router.tls();
        coordinator = tls.coordinator();
        ownSite = tls.own();
        server = tls.server(
                        loopbackOnly
                                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)
                                : new InetSocketAddress(0))
                .addService(new Service())
                .intercept(new Identification())
                .build()
                .start();
    }

    public int port() {
        return server.getPort();
    }

    /**
     * This host's addresses, as host:port. IPv6 ones are left out if there are others, since a peer dials every
     * address.
     */
    public List<String> addresses() throws IOException {
        List<InetAddress> all = NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> !loopbackOnly && !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .toList();
        List<InetAddress> ipv4 = all.stream()
                .filter(address -> !(address instanceof Inet6Address))
                .toList();
        return (all.isEmpty() ? List.of(InetAddress.getLoopbackAddress()) : ipv4.isEmpty() ? all : ipv4)
                .stream()
                        .map(address -> HostAndPort.fromParts(
                                        address.getHostAddress().replaceFirst("%.*", ""), port())
                                .toString())
                        .toList();
    }

    /** The nodes that are connected now. */
    public List<Rpc.JoinRequest> joined() {
        return instances.values().stream()
                .filter(node -> isConnected(node.getProcess()))
                .toList();
    }

    private boolean isConnected(String process) {
        return router.neighbours().get(process) instanceof InboundPeer joined && !joined.isGone();
    }

    @Override
    public void close() {
        server.shutdownNow();
    }

    private final class Service extends CallsGrpc.CallsImplBase {
        @Override
        public StreamObserver<Rpc.Frame> open(StreamObserver<Rpc.Frame> responses) {
            boolean fromCoordinator = coordinator.equals(CALLER.get());
            boolean fromOwnSite = ownSite.equals(CALLER.get());
            return CallStream.serving(
                    responses,
                    (first, stream) -> router.accept(
                            fromOwnSite ? first.getCall() : CallRouter.fromOutside(first.getCall()),
                            stream,
                            fromCoordinator));
        }

        @Override
        public synchronized void join(Rpc.JoinRequest request, StreamObserver<Rpc.IncomingCall> calls) {
            String name = request.getProcess();
            try {
                checkMayJoin(request);
            } catch (IOException e) {
                calls.onError(
                        Status.PERMISSION_DENIED.withDescription(e.getMessage()).asException());
                return;
            }
            InboundPeer peer = new InboundPeer(
                    (ServerCallStreamObserver<Rpc.IncomingCall>) calls,
                    unaccepted,
                    () -> onChange.accept(Rpc.Frame.newBuilder().setLeft(name)));
            if (router.neighbours().put(name, peer) instanceof InboundPeer replaced) {
                replaced.leave();
            }
            if (!name.equals(ProcessNames.COORDINATOR)) {
                instances.put(name, request);
                onChange.accept(Rpc.Frame.newBuilder().setJoined(request));
            }
        }

        private void checkMayJoin(Rpc.JoinRequest request) throws IOException {
            String name = request.getProcess();
            boolean node = !name.equals(ProcessNames.COORDINATOR);
            if (!(node ? ownSite : coordinator).equals(CALLER.get())) {
                throw new CallStream.RefusedException("its ticket is for another site");
            } else if (!node) {
                // Otherwise a stale coordinator would get the reads that are relayed to the present one.
                router.fence().admit(request.getEpoch());
            } else if (isConnected(name) && !request.equals(instances.get(name))) {
                throw new CallStream.RefusedException("another agent has joined as that node");
            }
        }

        @Override
        public StreamObserver<Rpc.Frame> accept(StreamObserver<Rpc.Frame> responses) {
            return CallStream.serving(responses, (first, stream) -> {
                CompletableFuture<CallStream> waiting = unaccepted.get(first.getCallId());
                if (waiting == null || !waiting.complete(stream)) {
                    stream.close();
                }
            });
        }
    }

    private static final class Identification implements ServerInterceptor {
        @Override
        public <Q, A> ServerCall.Listener<Q> interceptCall(
                ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
            try {
                Certificate caller = requireNonNull(call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION))
                        .getPeerCertificates()[0];
                return Contexts.interceptCall(Context.current().withValue(CALLER, caller), call, headers, next);
            } catch (SSLPeerUnverifiedException e) {
                throw Status.UNAUTHENTICATED.withCause(e).asRuntimeException();
            }
        }
    }
}
