package dev.farflow.internal.split;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Cuts a whole file into pieces in one pass. */
public final class Cutter {
    static final int BUFFER_BYTES = 1 << 16;

    private Cutter() {}

    /**
     * Piece {@code k}, from 0, begins at the first record boundary at or after byte {@code k * size}, and the last takes
     * the rest. So an append changes no piece but the last, and a record that spans a piece leaves it empty.
     */
    public static void cut(InputStream in, long size, int lines, List<Path> pieces) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        int position = 0;
        int filled = 0;
        long written = 0;
        int linesLeft = 0;
        for (int piece = 0; piece < pieces.size(); piece++) {
            long end = piece == pieces.size() - 1 ? Long.MAX_VALUE : (piece + 1) * size;
            try (OutputStream out = Files.newOutputStream(pieces.get(piece))) {
                while (filled >= 0 && (written < end || linesLeft > 0)) {
                    int from = position;
                    for (; position < filled && (written < end || linesLeft > 0); position++, written++) {
                        linesLeft = (linesLeft == 0 ? lines : linesLeft) - (buffer[position] == '\n' ? 1 : 0);
                    }
                    out.write(buffer, from, position - from);
                    if (position == filled) {
                        filled = in.read(buffer);
                        position = 0;
                    }
                }
            }
        }
    }
}
