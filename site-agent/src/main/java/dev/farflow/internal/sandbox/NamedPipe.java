package dev.farflow.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The FIFO between a writer and a reader. The data goes straight from one to the other, but the agent holds both ends
 * open as well. So the writer never gets SIGPIPE, and the reader sees no end until the writer has succeeded.
 */
final class NamedPipe {
    private static final int DRAIN_BYTES = 1 << 16;

    private static final class Libc {
        static {
            Native.register(Libc.class, Platform.C_LIBRARY_NAME);
        }

        static native int mkfifo(byte[] path, int mode) throws LastErrorException;
    }

    /** What the reader has to know of the stream before it can start, if anything. */
    final CompletableFuture<String> label = new CompletableFuture<>();

    private final Path path;
    private @Nullable FileChannel writeEnd;
    private @Nullable FileChannel readEnd;
    private boolean complete;
    private int users = 2;

    /** Nothing is made there until the first link. */
    NamedPipe(Path path) {
        this.path = path;
    }

    /** A hard link, since that works in a container too. */
    synchronized void linkAt(Path place) throws IOException {
        if (readEnd == null) {
            try {
                Libc.mkfifo((path + "\0").getBytes(UTF_8), 0644);
            } catch (LastErrorException | LinkageError e) {
                throw new IOException(e.getMessage(), e);
            }
            writeEnd = openWithoutWaiting();
            readEnd = FileChannel.open(path, READ);
        }
        Files.createLink(place, path);
    }

    /** Linux lets a FIFO be opened both ways, and that never blocks. */
    private FileChannel openWithoutWaiting() throws IOException {
        return FileChannel.open(path, READ, WRITE);
    }

    boolean isAt(Path place) throws IOException {
        return Files.exists(place) && Files.isSameFile(path, place);
    }

    /** For when the writer has succeeded. */
    synchronized void complete() throws IOException {
        complete = true;
        if (writeEnd != null) {
            writeEnd.close();
        }
    }

    /** A reader that opens the pipe after its writer has gone waits for another. Call this until the reader ends. */
    synchronized void wakeReader() throws IOException {
        if (complete) {
            openWithoutWaiting().close();
        }
    }

    /** For when the reader has succeeded. What it has left unread is discarded, so that the writer can finish. */
    synchronized void drain() {
        FileChannel source = readEnd;
        if (!complete && source != null) {
            Thread thread = new Thread(() -> discard(source), "pipe-drain");
            thread.setDaemon(true);
            thread.start();
        }
    }

    private static void discard(FileChannel source) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(DRAIN_BYTES);
        try {
            while (source.read(buffer) >= 0) {
                buffer.clear();
            }
        } catch (IOException e) {
            // The pipe has been closed, since both attempts are over.
        }
    }

    /** Each of the two attempts calls it once. Returns true to the second, for which the pipe is removed. */
    synchronized boolean leave() {
        if (--users > 0) {
            return false;
        }
        close(writeEnd);
        close(readEnd);
        Trees.tidyAway(path);
        return true;
    }

    private static void close(@Nullable FileChannel end) {
        try {
            if (end != null) {
                end.close();
            }
        } catch (IOException e) {
            // Nothing was written through it.
        }
    }
}
