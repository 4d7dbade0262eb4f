package dev.farflow.internal.lineage;

/** One version of a file. A directory's path ends in a slash. */
public record RecordedFile(String path, String digest, long bytes) {}
