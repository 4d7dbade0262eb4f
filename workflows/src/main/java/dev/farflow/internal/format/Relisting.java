package dev.farflow.internal.format;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListRequest;
import dev.farflow.internal.listing.ListedJob;
import dev.farflow.internal.listing.Remainder;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.JobTraits;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Joins the listings of another tool's file in one run. There are several if jobs' outputs decide which other jobs there are. */
final class Relisting {
    /** A job that is never run. It reads the files to fetch, so that those inside a directory are unpacked. */
    private static final String OPENER = "farflow:opened";

    private final FinishedOutputs finished = new FinishedOutputs();

    /** The digests of the files that define the workflow, as they were when first loaded. */
    private final Map<String, String> loaded = new TreeMap<>();

    private final Set<String> made = new HashSet<>();

    /**
     * Begins a listing.
     *
     * @throws BadInputException if the workflow has been edited since the first, and so might no longer fit the jobs that have run
     */
    FinishedOutputs begin(ListRequest request, Arrivals arrivals) {
        checkUnchanged(request);
        finished.update(arrivals);
        return finished;
    }

    private void checkUnchanged(ListRequest request) {
        loaded.forEach((path, digest) -> {
            if (!digest.equals(digestOf(request.folder().resolve(path)))) {
                throw new BadInputException(
                        request.location(),
                        path
                                + " was changed during the run, before all jobs were known; run again to go on with the new version");
            }
        });
    }

    private static String digestOf(Path file) {
        try {
            return MoreFiles.asByteSource(file).hash(Hashing.sha256()).toString();
        } catch (IOException e) {
            // Only a site has it, or it has been removed.
            return "absent";
        }
    }

    /** The outputs of the jobs that earlier listings gave. That one has reached the folder does not make it a source. */
    Set<String> made() {
        return made;
    }

    /** The jobs as Farflow's own format is to read them. */
    JobList prepare(JobList listed, ListRequest request) {
        if (made.isEmpty() && listed.remainder().outputs().isEmpty()) {
            return listed;
        }
        checkUnchanged(request);
        listed.remainder()
                .loaded()
                .forEach(path -> loaded.computeIfAbsent(
                        path, unused -> digestOf(request.folder().resolve(path))));
        Set<String> outputs =
                listed.jobs().stream().flatMap(job -> job.outputs().stream()).collect(Collectors.toSet());
        made.addAll(outputs);
        List<ListedJob> jobs = new ArrayList<>(Lists.transform(
                listed.jobs(),
                job -> job.withInputs(job.inputs().stream()
                        .map(finished::travelling)
                        .distinct()
                        .toList())));
        jobs.add(new ListedJob(
                OPENER,
                "opened",
                "true",
                finished.toFetch(outputs),
                List.of(),
                List.of(),
                List.of(),
                Map.of(),
                0,
                JobTraits.NONE));
        return new JobList(
                jobs,
                listed.results(),
                Stream.concat(listed.needed().stream(), Stream.of(OPENER)).toList(),
                listed.temporary(),
                listed.satisfied(),
                listed.serial(),
                listed.remainder());
    }

    /** Adds the tasks that bring what the rest of the workflow waits for, and names that rest. */
    Workflow complete(Workflow workflow, Remainder remainder, Location location) {
        if (made.isEmpty()) {
            return workflow;
        }
        List<Task> tasks = Stream.concat(
                        IntStream.range(0, workflow.taskCount())
                                .mapToObj(workflow::task)
                                .filter(task -> !task.id().equals(OPENER)),
                        finished.builtinsFor(workflow, remainder, location).stream())
                .toList();
        return new Workflow(
                        workflow.name(),
                        workflow.folder(),
                        tasks,
                        List.of(),
                        path -> Optional.of(
                                workflow.input(workflow.findFile(path).orElseThrow())))
                .withResults(workflow.resultPaths())
                .withPending(pending(remainder));
    }

    private static List<Pending> pending(Remainder remainder) {
        Map<String, List<String>> byKind = remainder.outputs().stream()
                .collect(Collectors.groupingBy(
                        Remainder.Output::kind,
                        TreeMap::new,
                        Collectors.mapping(Remainder.Output::path, Collectors.toList())));
        return byKind.entrySet().stream()
                .map(kind -> new Pending(
                        kind.getKey(),
                        kind.getValue().get(0)
                                + (kind.getValue().size() > 1
                                        ? " and " + (kind.getValue().size() - 1) + " more"
                                        : "")))
                .toList();
    }
}
