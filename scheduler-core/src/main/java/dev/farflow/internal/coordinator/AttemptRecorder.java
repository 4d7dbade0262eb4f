package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.journal.AttemptTable;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.Usage;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.sandbox.Execution;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Task;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Records what the user may ask about a task afterwards: why it ran, how its attempts failed, and what they used. */
final class AttemptRecorder {
    private final RunScan scan;
    private final long run;
    private final AttemptTable table;
    private final RerunReasons words;
    private final FailedFolders folders;
    private final RequestCheck requests = new RequestCheck();

    /** By task, why it was last started. */
    private final List<@Nullable String> reasons = new ArrayList<>();

    private final BitSet started = new BitSet();
    private boolean smooth = true;

    /** The tasks whose failed attempts of earlier runs are still on record. */
    private final Set<String> failedEarlier;

    AttemptRecorder(RunScan scan, Journal journal, RunSettings settings) throws IOException {
        this.scan = scan;
        run = journal.run();
        table = new AttemptTable(journal);
        words = new RerunReasons(scan);
        folders = new FailedFolders(scan.problem.platform(), settings, journal);
        failedEarlier = table.beginRun();
        addNewTasks();
    }

    /** Takes in the tasks that the graph has gained. */
    void addNewTasks() throws IOException {
        for (int task = reasons.size(); task < scan.graph.taskCount(); task++) {
            // A job's reason may rest on the workflow's folder, which the run is about to change.
            reasons.add(
                    scan.sync == null || scan.past.candidates().containsKey(task)
                            ? null
                            : objection(task).orElse(null));
        }
    }

    void starting(Action.Start start) throws IOException {
        int task = start.task();
        String id = scan.graph.task(task).id();
        String reason = start.redo() != null ? words.of(task, start.redo()) : reasons.get(task);
        reasons.set(task, reason != null ? reason : firstReason(start));
        smooth &= start.redo() == null;
        started.set(task);
        table.started(id, reasonOf(task));
        if (failedEarlier.remove(id)) {
            table.forgetFailures(id);
        }
    }

    private Optional<String> objection(int task) throws IOException {
        return words.isUnchecked(task) ? Optional.of(RerunReasons.UNCHECKED) : words.objection(task);
    }

    private String firstReason(Action.Start start) throws IOException {
        int task = start.task();
        Optional<String> objection = scan.past.candidates().containsKey(task) ? Optional.empty() : objection(task);
        if (objection.isPresent()) {
            return objection.get();
        }
        Optional<String> changed =
                words.changedInput(task, i -> Optional.of(start.reads().get(i)));
        return start.pipes().keySet().stream()
                .filter(file -> scan.graph.producer(file) != task)
                .min(Comparator.naturalOrder())
                .map(words::streamWritten)
                .or(() -> changed)
                .or(() -> Arrays.stream(scan.graph.after(task))
                        .filter(started::get)
                        .mapToObj(words::awaitedRan)
                        .findFirst())
                .orElse(RerunReasons.OTHER_INPUTS);
    }

    /** For a task that has been started. */
    String reasonOf(int task) {
        return requireNonNull(reasons.get(task));
    }

    static Usage usageOf(Wire.@Nullable Usage usage) {
        return usage == null
                ? new Usage(null, null)
                : new Usage(usage.getCpuMillis(), usage.getPeakBytes() == 0 ? null : usage.getPeakBytes());
    }

    /** The success itself is recorded as an execution. */
    void succeeded(Action.RecordExecution success) {
        Task task = scan.graph.task(success.task());
        requests.add(task.kind(), task.demand(), success.seconds(), success.usage(), true);
        folders.supersede(task.id());
    }

    /** Whether no attempt has failed, and no task that was done has been started again. */
    boolean wentSmoothly() {
        return smooth;
    }

    void failed(Action.RecordFailure failure) {
        smooth = false;
        Task task = scan.graph.task(failure.task());
        Event.AttemptEnded end = failure.end();
        Site site = scan.problem.platform().site(failure.node().site());
        table.add(new AttemptTable.Attempt(
                task.id(),
                run,
                end.outcome() == Wire.AttemptOutcome.STOPPED ? "stopped" : "failed",
                end.cause(),
                site.name(),
                failure.node().name(),
                Instant.now(),
                end.seconds(),
                reasonOf(failure.task()),
                usageOf(end.usage())));
        requests.add(task.kind(), task.demand(), end.seconds(), end.usage(), false);
        if (Execution.COMMANDS_FAULTS.contains(end.outcome())) {
            folders.supersede(task.id());
        }
        if (end.folder() != null) {
            folders.add(task.id(), site, failure.node().name(), end.folder());
        }
    }

    /**
     * Adds the run's remarks on requests, and removes the folders that are no longer wanted.
     *
     * @param isDone whether a task has succeeded or been reused
     * @return the outcome, whose failures now say what became of their folders
     */
    Outcome end(Outcome outcome, IntPredicate isDone, RemoteSites remoteSites)
            throws IOException, InterruptedException {
        requests.remarks().forEach(scan.remarks::add);
        Predicate<String> isReused = id ->
                scan.problem.workflow().findTask(id).stream().anyMatch(task -> !started.get(task) && isDone.test(task));
        failedEarlier.stream().filter(isReused).forEach(table::forgetFailures);
        folders.tasks().stream().filter(isReused).forEach(folders::supersede);
        // An interrupted run has only moments left, so it leaves the sites' folders to the next.
        if (outcome.status() == Outcome.Status.CANCELLED) {
            return outcome;
        }
        folders.settle(remoteSites);
        return outcome.withFailures(
                outcome.failures().stream().map(folders::annotate).toList());
    }
}
