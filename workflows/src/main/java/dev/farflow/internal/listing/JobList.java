package dev.farflow.internal.listing;

import java.util.List;

/**
 * The jobs that the targets need.
 *
 * @param results paths or job ids, from which every job can be reached; if empty, the outputs of the last jobs
 */
public record JobList(List<ListedJob> jobs, List<String> results) {}
