package dev.farflow.internal.content;

import org.jspecify.annotations.Nullable;

/**
 * A bounded part of a tree.
 *
 * @param entry set when the piece begins an entry; otherwise the data continues the last one
 */
public record Piece(@Nullable TreeEntry entry, byte[] data) {}
