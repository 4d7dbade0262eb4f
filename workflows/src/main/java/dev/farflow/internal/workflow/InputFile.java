package dev.farflow.internal.workflow;

import java.util.Set;

/**
 * Where a file that no task makes was found.
 *
 * @param atHome it lies in the workflow's folder or, for an absolute path, on this machine
 * @param sites the sites that have it under their {@code data}
 */
public record InputFile(long bytes, boolean atHome, Set<String> sites) {}
