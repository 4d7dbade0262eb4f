package dev.farflow.internal.content;

/**
 * One thing on disk.
 *
 * @param path relative to the tree's root, which itself has the empty path
 * @param target where a link points; otherwise empty
 */
public record TreeEntry(String path, Kind kind, int mode, long modifiedNanos, String target) {
    public enum Kind {
        FILE,
        DIRECTORY,
        LINK
    }
}
