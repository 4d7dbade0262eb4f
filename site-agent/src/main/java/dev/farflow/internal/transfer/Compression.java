package dev.farflow.internal.transfer;

import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.farflow.internal.content.TreeReader;
import dev.farflow.internal.protocol.Wire;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Deflates the pieces that shrink enough. Data that hardly shrinks is also the slowest to deflate, so a sample is tried
 * first.
 */
public final class Compression {
    private static final int SAMPLE_BYTES = 4096;
    private static final double WORTHWHILE_RATIO = 0.6;

    private Compression() {}

    public static Wire.Piece deflate(Wire.Piece piece) {
        ByteString data = piece.getData();
        int middle = (data.size() - SAMPLE_BYTES) / 2;
        ByteString deflated =
                data.size() < 8 * SAMPLE_BYTES || shrunk(data.substring(middle, middle + SAMPLE_BYTES)) == null
                        ? null
                        : shrunk(data);
        return deflated == null
                ? piece
                : piece.toBuilder()
                        .setData(deflated)
                        .setInflatedBytes(data.size())
                        .build();
    }

    private static @Nullable ByteString shrunk(ByteString data) {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
        try {
            deflater.setInput(data.asReadOnlyByteBuffer());
            deflater.finish();
            byte[] room = new byte[(int) (data.size() * WORTHWHILE_RATIO)];
            int bytes = deflater.deflate(room);
            return deflater.finished() ? ByteString.copyFrom(room, 0, bytes) : null;
        } finally {
            deflater.end();
        }
    }

    public static Wire.Piece inflate(Wire.Piece piece) throws SourceException {
        if (piece.getInflatedBytes() == 0) {
            return piece;
        }
        Inflater inflater = new Inflater(true);
        try {
            inflater.setInput(piece.getData().asReadOnlyByteBuffer());
            byte[] data = new byte[Ints.constrainToRange(piece.getInflatedBytes(), 0, TreeReader.PIECE_BYTES)];
            int bytes = inflater.inflate(data);
            return piece.toBuilder()
                    .setData(UnsafeByteOperations.unsafeWrap(data, 0, bytes))
                    .build();
        } catch (DataFormatException e) {
            throw new SourceException(Wire.TransferOutcome.CORRUPT, "what arrived cannot be inflated");
        } finally {
            inflater.end();
        }
    }
}
