package dev.farflow.internal.content;

/**
 * What a file holds. Modification times are carried with a file, but are no part of its version.
 *
 * @param digest SHA-256 in hex: of a plain file's bytes, or of a directory's names, modes and contents
 * @param bytes for a directory, the sum over its plain files
 * @param mode the permission bits
 */
public record Version(String digest, long bytes, int mode) {}
