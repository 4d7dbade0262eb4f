package dev.farflow.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Collection;

/**
 * Writes numbers, texts and lists for a {@link BinaryReader}. A file may describe a million tasks, of which a run wants
 * only a few, and loading JSON or protobuf would take longer than all the rest. A text that is repeated soon, as a
 * rule's script is, is written as the position of its first copy.
 */
final class BinaryWriter {
    private static final int SHORTEST_SHARED_TEXT = 8;
    private static final int RECENT_TEXTS = 1 << 12;

    interface ItemWriter<T> {
        void write(T item) throws IOException;
    }

    private final OutputStream out;
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
    private final String[] recentTexts = new String[RECENT_TEXTS];
    private final long[] recentPositions = new long[RECENT_TEXTS];
    private long flushed;
    private long start;

    BinaryWriter(OutputStream out) {
        this.out = out;
    }

    long position() {
        return flushed + buffer.position();
    }

    /** A reader is to start here, and not at the beginning. */
    void beginIndex() {
        start = position();
    }

    long start() {
        return start;
    }

    /** Seven bits to a byte, the lowest first. */
    void number(long value) throws IOException {
        if (buffer.remaining() < 2 * Long.BYTES) {
            flush();
        }
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            buffer.put((byte) (rest | 0x80));
        }
        buffer.put((byte) rest);
    }

    void numbers(int[] values) throws IOException {
        number(values.length);
        for (int value : values) {
            number(value);
        }
    }

    void flag(boolean value) throws IOException {
        number(value ? 1 : 0);
    }

    /** An even number is twice the length of the bytes that follow, and an odd one leads to an earlier copy. */
    void text(String text) throws IOException {
        if (text.length() >= SHORTEST_SHARED_TEXT) {
            int slot = text.hashCode() & (RECENT_TEXTS - 1);
            if (text.equals(recentTexts[slot])) {
                number(2 * recentPositions[slot] + 1);
                return;
            }
            recentTexts[slot] = text;
            recentPositions[slot] = position();
        }
        byte[] bytes = text.getBytes(UTF_8);
        number(2L * bytes.length);
        if (bytes.length <= buffer.remaining()) {
            buffer.put(bytes);
        } else {
            flush();
            out.write(bytes);
            flushed += bytes.length;
        }
    }

    void texts(Collection<String> texts) throws IOException {
        list(texts, this::text);
    }

    <T> void list(Collection<T> items, ItemWriter<T> writer) throws IOException {
        number(items.size());
        for (T item : items) {
            writer.write(item);
        }
    }

    void flush() throws IOException {
        out.write(buffer.array(), 0, buffer.position());
        flushed += buffer.position();
        buffer.clear();
    }
}
