package dev.farflow.internal.coordinator;

import com.google.common.primitives.Ints;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.event.Redo;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.reuse.ReuseRule;
import dev.farflow.internal.journal.AttemptTable;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Why a task runs, in words: for {@code --dry-run} ahead of a run, and for the journal during one. */
final class RerunReasons {
    /** When the hash of a task's inputs differs, and no input's content does. */
    static final String OTHER_INPUTS = "it reads other files, or one is executable that was not, or the reverse";

    /** What a run records for a task that {@link #isUnchecked}. A dry run gives the condition instead. */
    static final String UNCHECKED =
            "its last node could not be asked whether the files that it uses there have changed";

    private final RunScan scan;
    private final TaskGraph graph;

    RerunReasons(RunScan scan) {
        this.scan = scan;
        this.graph = scan.graph;
    }

    /** Why the task must run, whatever its inputs turn out to hold. */
    Optional<String> objection(int task) throws IOException {
        PastRuns evidence = scan.evidence;
        Optional<ReuseRule.Objection> objection = ReuseRule.screen(graph, task, evidence);
        if (objection.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                switch (objection.get()) {
                    case FORCED -> "it is forced";
                    case NEVER_SUCCEEDED -> AttemptTable.FIRST_RUN;
                    case AWAITED_RAN_SINCE ->
                        awaitedRan(ReuseRule.awaitedThatRanSince(graph, task, evidence)
                                .orElseThrow());
                    case RECIPE_CHANGED ->
                        scan.history.recipeChange(
                                graph.task(task), scan.history.of(task).orElseThrow());
                    case CHANGED_ON_NODE -> evidence.changeOnNode(task).orElseThrow();
                    case CHANGED_IN_FOLDER -> evidence.changeInFolder(task).orElseThrow();
                });
    }

    /** Whether the only objection is that the node on which it last ran could not be asked about its files. */
    boolean isUnchecked(int task) {
        return scan.outside.isUnchecked(task)
                && ReuseRule.screen(graph, task, scan.evidence)
                        .equals(Optional.of(ReuseRule.Objection.CHANGED_ON_NODE));
    }

    /**
     * The first input that differs from what the task's last success read.
     *
     * @param versions gives the version of the task's nth input, if that is known
     */
    Optional<String> changedInput(int task, IntFunction<Optional<Version>> versions) throws IOException {
        Workflow workflow = scan.problem.workflow();
        Map<String, String> before = scan.history.reads(scan.history.of(task).orElseThrow());
        int[] reads = graph.reads(task);
        return IntStream.range(0, reads.length)
                .filter(i -> !workflow.isAbsoluteInput(reads[i]) && !workflow.isSourceLayer(reads[i]))
                .filter(i -> versions.apply(i)
                        .filter(now -> now.bytes() > 0 || !workflow.isSideLayer(reads[i]))
                        .filter(now -> !now.digest().equals(before.get(graph.path(reads[i]))))
                        .isPresent())
                .mapToObj(i -> "its input " + graph.path(reads[i]) + " changed")
                .findFirst();
    }

    String awaitedRan(int awaited) {
        return "it waits for " + graph.task(awaited).id() + ", which has run since";
    }

    String lostOutput(int file) {
        return "its output " + graph.path(file) + " is needed and no copy is left";
    }

    String streamNeeded(int file) {
        return "its output " + graph.path(file) + " is needed, and was a stream, which is not stored";
    }

    String streamWritten(int file) {
        return "it reads the stream " + graph.path(file) + ", which is written again";
    }

    String of(int task, Redo redo) {
        int subject = redo.subject();
        return switch (redo.cause()) {
            case OUTPUT_LOST -> lostOutput(subject);
            case STREAM_NEEDED -> streamNeeded(subject);
            case ANCESTOR_DIFFERS ->
                "it descends from " + graph.path(subject) + ", which was made again and came out different";
            case AWAITED_RAN ->
                Ints.contains(graph.after(task), subject)
                        ? awaitedRan(subject)
                        : "it comes after " + graph.task(subject).id() + ", which ran again";
        };
    }
}
