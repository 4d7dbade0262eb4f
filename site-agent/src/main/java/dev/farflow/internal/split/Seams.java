package dev.farflow.internal.split;

import com.google.common.primitives.Longs;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * Cuts a file whose ranges lie on different nodes, so that only a record or so of each range travels.
 *
 * <p>A range alone does not show where its records begin, since that depends on all the lines before it. So each range
 * is scanned for its <i>edge</i>: its size, its number of newlines, whether it ends in one, and its first lines. One
 * task aligns the edges, and gives each range a <i>seam</i>: how many bytes to drop at its start, and the bytes to add
 * at its end. Splicing a range with its seam gives the piece.
 */
public final class Seams {
    private static final int HEADER_BYTES = 2 * Long.BYTES + 1;

    private Seams() {}

    /** Writes the edge of a range that is not empty. */
    public static void scan(InputStream range, int lines, Path edge) throws IOException {
        byte[] buffer = new byte[Cutter.BUFFER_BYTES];
        long bytes = 0;
        long newlines = 0;
        boolean endsLine = false;
        try (RandomAccessFile out = new RandomAccessFile(edge.toFile(), "rw")) {
            out.seek(HEADER_BYTES);
            for (int filled = range.read(buffer); filled > 0; filled = range.read(buffer)) {
                int head = 0;
                for (int i = 0; i < filled; i++) {
                    head += newlines < lines ? 1 : 0;
                    newlines += buffer[i] == '\n' ? 1 : 0;
                }
                out.write(buffer, 0, head);
                bytes += filled;
                endsLine = buffer[filled - 1] == '\n';
            }
            out.seek(0);
            out.writeLong(bytes);
            out.writeLong(newlines);
            out.writeBoolean(endsLine);
        }
    }

    /** Writes a seam for each edge. */
    public static void align(List<Path> edges, int lines, List<Path> seams) throws IOException {
        long linesBefore = 0;
        boolean atLineStart = true;
        // The last range in which a record begins. It gets whatever is missing from that record.
        int owner = 0;
        for (int range = 0; range < edges.size(); range++) {
            try (DataInputStream edge =
                    new DataInputStream(new BufferedInputStream(Files.newInputStream(edges.get(range))))) {
                long bytes = edge.readLong();
                long newlines = edge.readLong();
                boolean endsLine = edge.readBoolean();
                boolean atBoundary = atLineStart && linesBefore % lines == 0;
                long dropped = atBoundary ? 0 : appendLines(edge, lines - linesBefore % lines, seams.get(owner));
                Files.write(seams.get(range), Longs.toByteArray(dropped));
                owner = dropped < bytes ? range : owner;
                linesBefore += newlines;
                atLineStart = endsLine;
            }
        }
    }

    /** Appends so many lines, or all that there is, and returns their size. */
    private static long appendLines(InputStream head, long lines, Path seam) throws IOException {
        long bytes = 0;
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(seam, StandardOpenOption.APPEND))) {
            for (long left = lines; left > 0; bytes++) {
                int next = head.read();
                if (next < 0) {
                    break;
                }
                out.write(next);
                left -= next == '\n' ? 1 : 0;
            }
        }
        return bytes;
    }

    public static void splice(InputStream range, Path seam, Path piece) throws IOException {
        try (DataInputStream rest = new DataInputStream(Files.newInputStream(seam));
                OutputStream out = Files.newOutputStream(piece)) {
            range.skipNBytes(rest.readLong());
            range.transferTo(out);
            rest.transferTo(out);
        }
    }
}
