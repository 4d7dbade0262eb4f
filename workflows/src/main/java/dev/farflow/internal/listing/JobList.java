package dev.farflow.internal.listing;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The jobs that the targets need.
 *
 * @param results paths or job ids, from which every job can be reached; if empty, the outputs of the last jobs
 * @param needed ids of further jobs that must run, though their outputs are not results. If there are any, no results
 *     means none
 * @param temporary outputs that the tool would delete once their readers have run
 * @param satisfied ids of the jobs that the tool would skip, since their outputs exist and they have no prerequisite
 * @param serial whether the tool runs one job at a time in this order, so that a job may rely on any before it
 */
public record JobList(
        List<ListedJob> jobs,
        List<String> results,
        List<String> needed,
        List<String> temporary,
        List<String> satisfied,
        boolean serial,
        Remainder remainder) {

    public JobList(List<ListedJob> jobs, List<String> results, List<String> satisfied, boolean serial) {
        this(jobs, results, List.of(), List.of(), satisfied, serial, Remainder.NOTHING);
    }

    public JobList(List<ListedJob> jobs, List<String> results) {
        this(jobs, results, List.of(), false);
    }

    /** The same list, with each id, path, command and setting changed. */
    public JobList mapTexts(UnaryOperator<String> change) {
        return new JobList(
                jobs.stream().map(job -> job.mapTexts(change)).toList(),
                results.stream().map(change).toList(),
                needed.stream().map(change).toList(),
                temporary.stream().map(change).toList(),
                satisfied.stream().map(change).toList(),
                serial,
                remainder);
    }

    public JobList withJobs(List<ListedJob> others) {
        return new JobList(others, results, needed, temporary, satisfied, serial, remainder);
    }
}
