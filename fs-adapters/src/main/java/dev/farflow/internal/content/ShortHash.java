package dev.farflow.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The first half of the SHA-256 of a short text, in hexadecimal. A run computes several for each task. */
public final class ShortHash {
    private static final int BYTES = 16;

    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(ShortHash::newDigest);

    private ShortHash() {}

    private static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java has SHA-256", e);
        }
    }

    public static String ofUtf8(String text) {
        return of(text.getBytes(UTF_8));
    }

    /** Of each {@code char} as two bytes, the low one first. */
    public static String ofChars(String text) {
        ByteBuffer bytes = ByteBuffer.allocate(2 * text.length()).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asCharBuffer().put(text.toCharArray());
        return of(bytes.array());
    }

    private static String of(byte[] bytes) {
        return HexFormat.of().formatHex(SHA_256.get().digest(bytes), 0, BYTES);
    }
}
