package dev.farflow.internal.coordinator;

import com.google.common.collect.Comparators;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.reuse.FoundResult;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** The files that a workflow's reader waits for, and which versions of them it has been given. */
final class AwaitedFiles {
    private final RunScan scan;
    private final Map<Integer, Version> given = new HashMap<>();
    private int[] files;

    AwaitedFiles(RunScan scan) {
        this.scan = scan;
        files = scan.problem.workflow().awaitedFiles().toArray();
    }

    /** What is new since the last call. */
    enum News {
        NONE,
        ARRIVED,
        /** One that the reader has seen was made again, and came out different. */
        CHANGED
    }

    boolean isEmpty() {
        return files.length == 0;
    }

    /** Call it when the workflow has grown. */
    void findNew() {
        files = scan.problem.workflow().awaitedFiles().toArray();
    }

    /** The function gives the version of a file that lies in the state folder. */
    News update(IntFunction<Optional<Version>> delivered) {
        News news = News.NONE;
        for (int file : files) {
            Version now = delivered.apply(file).orElse(null);
            Version before = now == null ? null : given.put(file, now);
            if (now != null && !now.equals(before)) {
                news = Comparators.max(news, before == null ? News.ARRIVED : News.CHANGED);
            }
        }
        return news;
    }

    Arrivals arrivals() {
        int home = scan.problem.platform().home();
        return new Arrivals(given.keySet().stream()
                .collect(Collectors.toMap(scan.graph::path, file -> Path.of(scan.userFiles.at(home, file)))));
    }

    /**
     * Before anything runs, expands the workflow by what earlier runs have left in the state folder and this one will reuse. An
     * unchanged workflow is then known whole from the start.
     */
    void expandByEarlierRuns(Submission submission) throws IOException, InterruptedException {
        while (!scan.problem.workflow().pending().isEmpty() && update(this::leftByEarlierRun) != News.NONE) {
            expand(submission);
        }
    }

    /**
     * The same for a run that is resumed. If its growth has failed, the workflow is expanded as far as it can be, by the files in
     * the order in which they were made, so that what the run did before the failure still counts.
     */
    void expandAsBefore(Submission submission) throws IOException, InterruptedException {
        long most = Long.MAX_VALUE;
        while (most > 0) {
            List<Integer> next = Arrays.stream(files)
                    .filter(file ->
                            !given.containsKey(file) && leftByEarlierRun(file).isPresent())
                    .boxed()
                    .sorted(Comparator.comparing(file -> scan.history.latest(scan.graph.producer(file))))
                    .limit(most)
                    .toList();
            next.forEach(file -> given.put(file, leftByEarlierRun(file).orElseThrow()));
            if (next.isEmpty() || scan.problem.workflow().pending().isEmpty()) {
                return;
            }
            try {
                expand(submission);
            } catch (BadInputException e) {
                // The run meets this error again when it is given the rest, and reports it then.
                next.forEach(given::remove);
                most = next.size() / 2;
            }
        }
    }

    private void expand(Submission submission) throws IOException, InterruptedException {
        Problem grown = submission
                .expander()
                .read(scan.problem, arrivals(), scan.remoteSites)
                .grown();
        scan.add(grown, scan.identifyNewInputs(scan.problem, grown));
        scan.addLateResults();
        findNew();
    }

    private Optional<Version> leftByEarlierRun(int file) {
        FoundResult found = scan.past.results().get(file);
        return found == null || !scan.forecast().isReused(scan.graph.producer(file))
                ? Optional.empty()
                : scan.forecast().version(file).filter(found::holds);
    }
}
