package dev.farflow.internal.detach;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.content.Piece;
import dev.farflow.internal.content.PieceReader;
import dev.farflow.internal.content.TreeWriter;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.transfer.Compression;
import dev.farflow.internal.transfer.SourceException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** One end of the streams between home and a {@link RelayMain}. A message is a length and then that many bytes. */
final class RelayChannel {
    /** What the relay prints first. Anything before it comes from the site's login scripts. */
    static final String GREETING = "@farflow-relay\n";

    static final String NO_FOLDER = "@farflow-gone\n";

    private static final int MOST_MESSAGE_BYTES = 1 << 30;

    /** What home asks of a relay. */
    enum Operation {
        CURRENT,
        STATUS,
        /** Answered with whether the run is under way, and then with a copy of the journal. */
        JOURNAL,
        LOGS,
        READ_LOG,
        CANCEL,
        RESTART,
        /** Whether any of the addresses can be dialled from there. */
        DIAL,
        /** Followed by a tree for the path, whose digest is the second text. It has no answer, so many can be under way. */
        PUT,
        /** Starts the run's first keeper there. */
        START,
        /** Sees to it that no coordinator starts there again, and is answered with the state folder. */
        RETIRE,
        /** Deletes the coordinator's folder, and the folder that is named. */
        DELETE
    }

    /** The texts and the number are the operation's arguments. */
    record Request(Operation operation, List<String> texts, long number) {
        static Request of(Operation operation, String... texts) {
            return new Request(operation, List.of(texts), 0);
        }
    }

    private final DataInputStream in;
    private final DataOutputStream out;
    private volatile long lastUse = System.nanoTime();
    private boolean unanswered;

    RelayChannel(InputStream in, OutputStream out) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = new DataOutputStream(new BufferedOutputStream(out));
    }

    Duration idleTime() {
        return Duration.ofNanos(System.nanoTime() - lastUse);
    }

    /** Whether anything has been sent of which it is not known that it has arrived. */
    boolean isUnanswered() {
        return unanswered;
    }

    void sendBytes(byte[] message) throws IOException {
        out.writeInt(message.length);
        out.write(message);
        unanswered = true;
        lastUse = System.nanoTime();
    }

    /** What has been sent goes out first. */
    byte[] receiveBytes() throws IOException {
        out.flush();
        int length = in.readInt();
        if (length < 0 || length > MOST_MESSAGE_BYTES) {
            throw new IOException("something else printed into the connection");
        }
        byte[] message = new byte[length];
        in.readFully(message);
        unanswered = false;
        lastUse = System.nanoTime();
        return message;
    }

    void send(Object value) throws IOException {
        sendBytes(RecordJson.format(value).getBytes(UTF_8));
    }

    <T> T receive(Class<T> type) throws IOException {
        return RecordJson.parse(new String(receiveBytes(), UTF_8), type);
    }

    /** Sends a file or a directory, closes the reader, and returns the bytes of data as they were sent. */
    long sendTree(PieceReader reader, BooleanSupplier cancelled) throws IOException {
        long wireBytes = 0;
        try (reader) {
            for (Piece piece = reader.next(); piece != null; piece = reader.next()) {
                if (cancelled.getAsBoolean()) {
                    throw new CancellationException();
                }
                Wire.Piece message = Compression.deflate(Messages.encode(piece));
                wireBytes += message.getData().size();
                sendBytes(message.toByteArray());
            }
        }
        sendBytes(new byte[0]);
        return wireBytes;
    }

    /** To a path that does not exist yet. */
    Version receiveTree(Path path) throws IOException {
        try (TreeWriter writer = new TreeWriter(path)) {
            for (byte[] message = receiveBytes(); message.length > 0; message = receiveBytes()) {
                writer.write(Messages.decode(Compression.inflate(Wire.Piece.parseFrom(message))));
            }
            return writer.finish();
        } catch (SourceException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
