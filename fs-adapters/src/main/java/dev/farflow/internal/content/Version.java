package dev.farflow.internal.content;

/**
 * Identifies a file's content. Modification times are copied with a file, but are not part of its version.
 *
 * @param digest SHA-256 in hex: of a plain file's bytes, or of a directory's names, modes and contents
 * @param bytes for a directory, the sum over its plain files
 * @param mode the permission bits
 */
public record Version(String digest, long bytes, int mode) {
    /** The word "streamed" in hex. */
    private static final String STREAM_PREFIX = "73747265616d6564";

    /** The length of a stream's id, if its digest is to be as long as any other. */
    public static final int STREAM_ID_DIGITS = 48;

    /** Of an output that went through a pipe. Nothing has kept or measured it, so a unique id stands for its content. */
    public static Version ofStream(String id) {
        return new Version(STREAM_PREFIX + id, 0, 0644);
    }

    public static boolean isStream(String digest) {
        return digest.startsWith(STREAM_PREFIX);
    }

    public boolean isStream() {
        return isStream(digest);
    }
}
