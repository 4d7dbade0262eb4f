package dev.farflow.internal.content;

import org.jspecify.annotations.Nullable;

/**
 * A chunk of a tree, small enough to send as one message.
 *
 * @param entry set when the piece begins an entry; otherwise the data continues the last one
 * @param data never changed or used again by its maker, since it may still be being hashed
 */
public record Piece(@Nullable TreeEntry entry, byte[] data) {}
