package dev.farflow.internal.listing;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.JobTraits;
import dev.farflow.internal.workflow.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Removes the jobs that the tool would never run, because their outputs exist and they have no prerequisite. */
public final class SatisfiedJobs {
    private final ListRequest request;
    private final Set<String> delivered;

    public SatisfiedJobs(ListRequest request, Set<String> delivered) {
        this.request = request;
        this.delivered = delivered;
    }

    /**
     * Removes those jobs, unless Farflow itself delivered an output. Such a job stays, so a changed command reruns it.
     */
    public JobList removeFrom(JobList listed) {
        Set<String> satisfied = Set.copyOf(listed.satisfied());
        List<ListedJob> skipped = listed.jobs().stream()
                .filter(job ->
                        satisfied.contains(job.id()) && job.outputs().stream().noneMatch(delivered::contains))
                .toList();
        if (skipped.isEmpty()) {
            return listed;
        }
        // Maps a skipped job's id, and each of its outputs, to the jobs that it would have waited for.
        Map<String, List<String>> waits = new HashMap<>();
        for (ListedJob job : skipped) {
            List<String> after = after(job, waits);
            waits.put(job.id(), after);
            job.outputs().forEach(output -> waits.put(output, after));
        }
        List<String> results = listed.results().stream()
                .filter(result -> !waits.containsKey(result))
                .toList();
        List<String> needed =
                listed.needed().stream().filter(id -> !waits.containsKey(id)).toList();
        ListedJob first = skipped.get(0);
        String subject = Spelling.quote(first.outputs().get(0)) + " exists and has no prerequisite";
        warn(
                first.line(),
                subject + ", so it is taken as a source"
                        + (skipped.size() > 1 ? ", like the outputs of " + (skipped.size() - 1) + " more jobs" : "")
                        + "; remove it to have it made");
        if (results.isEmpty() && needed.isEmpty()) {
            return nothingToDo();
        }
        List<ListedJob> jobs = listed.jobs().stream()
                .filter(job -> !waits.containsKey(job.id()))
                .map(job -> new ListedJob(
                        job.id(),
                        job.kind(),
                        job.script(),
                        job.inputs(),
                        job.helpers(),
                        job.outputs(),
                        after(job, waits),
                        job.settings(),
                        job.line(),
                        job.traits()))
                .toList();
        return new JobList(jobs, results, needed, listed.temporary(), List.of(), listed.serial(), listed.remainder());
    }

    /** A list with one empty job, for goals that are up to date. That must succeed, and a workflow needs a task. */
    public static JobList nothingToDo() {
        String id = "nothing-to-do";
        ListedJob job =
                new ListedJob(id, id, "true", List.of(), List.of(), List.of(), List.of(), Map.of(), 0, JobTraits.NONE);
        return new JobList(List.of(job), List.of(id));
    }

    private static List<String> after(ListedJob job, Map<String, List<String>> waits) {
        return Stream.concat(
                        job.after().stream().flatMap(id -> waits.getOrDefault(id, List.of(id)).stream()),
                        job.inputs().stream().flatMap(input -> waits.getOrDefault(input, List.of()).stream()))
                .distinct()
                .toList();
    }

    private void warn(int line, String text) {
        request.warnings().accept(new Location(request.location().file(), line) + ": " + text);
    }
}
