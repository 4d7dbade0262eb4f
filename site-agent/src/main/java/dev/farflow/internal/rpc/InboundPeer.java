package dev.farflow.internal.rpc;

import dev.farflow.internal.protocol.Rpc;
import io.grpc.stub.ServerCallStreamObserver;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/**
 * A process that has joined this gateway. To call it, the gateway announces the call, and the process opens a stream
 * for it.
 */
final class InboundPeer implements DirectPeer {
    private final ServerCallStreamObserver<Rpc.IncomingCall> calls;
    private final Map<String, CompletableFuture<CallStream>> unaccepted;
    private final Map<String, CompletableFuture<CallStream>> own = new ConcurrentHashMap<>();
    private boolean gone;

    /**
     * When the process accepts a call, the server completes the future that {@code unaccepted} has under the call's id.
     */
    InboundPeer(
            ServerCallStreamObserver<Rpc.IncomingCall> calls,
            Map<String, CompletableFuture<CallStream>> unaccepted,
            Runnable onCancel) {
        this.calls = calls;
        this.unaccepted = unaccepted;
        calls.setOnCancelHandler(() -> {
            leave();
            onCancel.run();
        });
    }

    @Override
    public CallStream open(Rpc.Call call) throws IOException, InterruptedException {
        String id = UUID.randomUUID().toString();
        CompletableFuture<CallStream> accepted = new CompletableFuture<>();
        unaccepted.put(id, accepted);
        own.put(id, accepted);
        try {
            announce(Rpc.IncomingCall.newBuilder().setId(id).setCall(call).build(), accepted);
            return accepted.get();
        } catch (ExecutionException | CancellationException e) {
            throw new IOException("the connection has dropped", e);
        } catch (InterruptedException e) {
            Optional.ofNullable(accepted.cancel(false) || accepted.isCancelled() ? null : accepted.join())
                    .ifPresent(CallStream::close);
            throw e;
        } finally {
            unaccepted.remove(id);
            own.remove(id);
        }
    }

    private synchronized void announce(Rpc.IncomingCall incoming, CompletableFuture<CallStream> accepted) {
        if (gone) {
            accepted.cancel(false);
        } else {
            calls.onNext(incoming);
        }
    }

    synchronized void leave() {
        gone = true;
        own.values().forEach(accepted -> accepted.cancel(false));
    }

    synchronized boolean isGone() {
        return gone;
    }
}
