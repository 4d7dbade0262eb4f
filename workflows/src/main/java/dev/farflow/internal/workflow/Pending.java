package dev.farflow.internal.workflow;

/**
 * A part of a workflow whose tasks can be known only once other tasks have run.
 *
 * @param name what the user calls it, such as a rule's key
 * @param awaits in words, what it depends on, such as {@code the files in parts/}
 */
public record Pending(String name, String awaits) {}
