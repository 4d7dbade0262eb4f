package dev.farflow.internal.transfer;

import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.TreeReader;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.ReplicasGrpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.store.Store;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** Serves peers the store's replicas and the originals that the coordinator has offered, and nothing else. */
public final class ReplicaService extends ReplicasGrpc.ReplicasImplBase {
    private final Store store;
    private final Function<Wire.File, Optional<Path>> offered;

    public ReplicaService(Store store, Function<Wire.File, Optional<Path>> offered) {
        this.store = store;
        this.offered = offered;
    }

    @Override
    public void read(Wire.ReadRequest request, StreamObserver<Wire.Piece> observer) {
        Wire.File file = request.getFile();
        ServerCallStreamObserver<Wire.Piece> peer = (ServerCallStreamObserver<Wire.Piece>) observer;
        try {
            Path path = (request.getOriginal() ? offered.apply(file) : store.find(file))
                    .orElseThrow(() -> new NoSuchFileException(file.getPath()));
            Sending sending = new Sending(new TreeReader(path), peer);
            peer.setOnCancelHandler(sending::close);
            peer.setOnReadyHandler(sending::sendWhileReady);
        } catch (IOException e) {
            peer.onError(unreadable(e));
        }
    }

    private static Exception unreadable(IOException cause) {
        return Status.NOT_FOUND.withDescription(Trees.describe(cause)).asException();
    }

    /** Reads only as fast as the peer takes, which bounds memory. gRPC calls it from one thread at a time. */
    private static final class Sending {
        private final TreeReader reader;
        private final ServerCallStreamObserver<Wire.Piece> peer;
        private boolean closed;

        Sending(TreeReader reader, ServerCallStreamObserver<Wire.Piece> peer) {
            this.reader = reader;
            this.peer = peer;
        }

        void sendWhileReady() {
            try {
                while (!closed && peer.isReady()) {
                    Piece piece = reader.next();
                    if (piece == null) {
                        close();
                        peer.onCompleted();
                    } else {
                        peer.onNext(Messages.encode(piece));
                    }
                }
            } catch (IOException e) {
                close();
                peer.onError(unreadable(e));
            }
        }

        void close() {
            closed = true;
            try {
                reader.close();
            } catch (IOException e) {
                // Nothing was written, so nothing is lost.
            }
        }
    }
}
