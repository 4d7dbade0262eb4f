package dev.farflow.internal.listing;

import java.util.List;

/**
 * The jobs that the targets need.
 *
 * @param results paths or job ids, from which every job can be reached; if empty, the outputs of the last jobs
 * @param satisfied ids of the jobs that the tool would skip, since their outputs exist and they have no prerequisite
 * @param directories those that jobs depend on, and that are made empty in their sandboxes
 */
public record JobList(List<ListedJob> jobs, List<String> results, List<String> satisfied, List<String> directories) {

    public JobList(List<ListedJob> jobs, List<String> results) {
        this(jobs, results, List.of(), List.of());
    }

    public JobList withJobs(List<ListedJob> others) {
        return new JobList(others, results, satisfied, directories);
    }
}
