package dev.farflow.internal.transfer;

import dev.farflow.internal.content.Piece;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.ReplicasGrpc;
import dev.farflow.internal.protocol.Wire;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Iterator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A replica on another node. */
final class PeerSource implements Source {
    private final Context.CancellableContext call = Context.current().withCancellation();
    private final long began = System.nanoTime();
    private final Iterator<Wire.Piece> pieces;
    private final @Nullable EmulatedLink link;

    PeerSource(Peers peers, Wire.Transfer order) {
        int node = order.getFromPeer();
        link = peers.linkFrom(node).orElse(null);
        Context outer = call.attach();
        try {
            pieces = ReplicasGrpc.newBlockingStub(peers.channelTo(node))
                    .read(Wire.ReadRequest.newBuilder()
                            .setFile(order.getFile())
                            .setOriginal(order.getPeersOriginal())
                            .build());
        } finally {
            call.detach(outer);
        }
    }

    @Override
    public @Nullable Piece next() throws SourceException, InterruptedException {
        try {
            Piece piece = pieces.hasNext() ? Messages.decode(pieces.next()) : null;
            if (link != null && piece != null) {
                link.carry(piece.data().length, began);
            } else if (link != null) {
                link.arrive();
            }
            return piece;
        } catch (StatusRuntimeException e) {
            Status status = e.getStatus();
            throw new SourceException(
                    status.getCode() == Status.Code.NOT_FOUND
                            ? Wire.TransferOutcome.SOURCE_LACKS_IT
                            : Wire.TransferOutcome.UNREACHABLE,
                    Objects.requireNonNullElse(
                            status.getDescription(), status.getCode().name()));
        }
    }

    @Override
    public void close() {
        call.close();
    }
}
