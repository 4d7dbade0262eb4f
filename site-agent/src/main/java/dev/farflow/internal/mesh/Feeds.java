package dev.farflow.internal.mesh;

import dev.farflow.internal.agent.Agent;
import dev.farflow.internal.protocol.Mesh;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.transfer.Feed;
import dev.farflow.internal.transfer.SourceException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Carries files over calls. */
public final class Feeds {
    private Feeds() {}

    /** The receiver's end. */
    public static Feed read(Switchboard switchboard, Wire.Route route, Wire.ReadRequest request)
            throws SourceException, InterruptedException {
        Pipe pipe;
        try {
            pipe = switchboard.open(Mesh.Call.newBuilder()
                    .addAllHops(route.getHopsList())
                    .setRead(request)
                    .build());
        } catch (IOException e) {
            throw fault(e);
        }
        return new Feed() {
            @Override
            public Wire.@Nullable Piece next() throws SourceException, InterruptedException {
                try {
                    Mesh.Frame frame = pipe.receive();
                    return frame == null ? null : frame.getPiece();
                } catch (IOException e) {
                    throw fault(e);
                }
            }

            @Override
            public void close() {
                pipe.close();
            }
        };
    }

    private static SourceException fault(IOException cause) {
        return new SourceException(
                cause instanceof Pipe.RefusedException
                        ? Wire.TransferOutcome.SOURCE_LACKS_IT
                        : Wire.TransferOutcome.UNREACHABLE,
                String.valueOf(cause.getMessage()));
    }

    /** The holder's end. */
    public static void serve(Agent holder, Wire.ReadRequest request, Pipe caller)
            throws IOException, InterruptedException {
        try (Feed feed = holder.serve(request)) {
            for (Wire.Piece piece = feed.next(); piece != null; piece = feed.next()) {
                caller.send(Mesh.Frame.newBuilder().setPiece(piece));
            }
        } catch (SourceException e) {
            String cause = String.valueOf(e.getMessage());
            throw e.outcome() == Wire.TransferOutcome.UNREACHABLE
                    ? new IOException(cause)
                    : new Pipe.RefusedException(cause);
        }
    }
}
