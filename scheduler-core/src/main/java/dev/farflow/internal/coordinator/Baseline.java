package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What a detached run's first coordinator found and planned. The later ones start from this, since they may be far from
 * the user's files, and must not run again what the run itself has done.
 *
 * @param lastExecution the newest success of earlier runs
 * @param inputs by file
 * @param foreseenInputs by path, the user's files that tasks which are still to come may read at a site
 * @param changesOnNodes by task, why it must run; and likewise the changes in the folder
 * @param nodeCopies by task, as in {@link LastSuccess}
 */
public record Baseline(
        long run,
        long lastExecution,
        Instant started,
        Map<Integer, Version> inputs,
        Map<String, Version> foreseenInputs,
        Set<Integer> forced,
        Map<Integer, String> changesOnNodes,
        Map<Integer, String> changesInFolder,
        Map<Integer, Map<Integer, Version>> nodeCopies,
        Plan plan,
        Prediction prediction) {

    static Baseline of(RunScan scan, InitialPlan planned, Map<String, Version> foreseenInputs, Journal journal) {
        Set<Integer> forced = new HashSet<>();
        Map<Integer, String> onNodes = new HashMap<>();
        Map<Integer, String> inFolder = new HashMap<>();
        Map<Integer, Map<Integer, Version>> copies = new HashMap<>();
        for (int task : scan.problem.workflow().topologicalOrder()) {
            if (scan.evidence.isForced(task)) {
                forced.add(task);
            }
            scan.evidence
                    .changeOnNode(task)
                    .ifPresent(change ->
                            onNodes.put(task, scan.outside.isUnchecked(task) ? RerunReasons.UNCHECKED : change));
            scan.evidence.changeInFolder(task).ifPresent(change -> inFolder.put(task, change));
            if (!scan.outside.nodeCopies(task).isEmpty()) {
                copies.put(task, scan.outside.nodeCopies(task));
            }
        }
        return new Baseline(
                journal.run(),
                journal.lastExecution(),
                Instant.now(),
                scan.past.inputs(),
                foreseenInputs,
                forced,
                onNodes,
                inFolder,
                copies,
                planned.plan(),
                planned.prediction());
    }

    /** Of this many tasks, those that have succeeded in this run. */
    BitSet tasksThatRan(History history, int taskCount) {
        BitSet ran = new BitSet();
        IntStream.range(0, taskCount).filter(task -> hasRun(task, history)).forEach(ran::set);
        return ran;
    }

    boolean hasRun(int task, History history) {
        return history.latest(task) > lastExecution;
    }

    /** False for a task that the workflow gained later. Its number may differ from one coordinator to the next. */
    boolean covers(int task) {
        return task < plan.sites().length;
    }

    /** The same, with nothing to say against the tasks that have succeeded since. */
    Baseline updated(History history, Workflow workflow) throws IOException {
        BitSet ran = tasksThatRan(history, workflow.taskCount());
        Map<Integer, Map<Integer, Version>> copies = new HashMap<>(nodeCopies);
        for (int task : ran.stream().toArray()) {
            List<Integer> inPlace = Arrays.stream(workflow.reads(task))
                    .filter(workflow::isAbsoluteInput)
                    .boxed()
                    .toList();
            if (!inPlace.isEmpty()) {
                Map<String, Version> read =
                        history.versionsRead(history.of(task).orElseThrow());
                copies.put(task, Maps.toMap(inPlace, file -> requireNonNull(read.get(workflow.path(file)))));
            }
        }
        return new Baseline(
                run,
                lastExecution,
                started,
                inputs,
                foreseenInputs,
                Sets.filter(forced, task -> !ran.get(task)),
                Maps.filterKeys(changesOnNodes, task -> !ran.get(task)),
                Maps.filterKeys(changesInFolder, task -> !ran.get(task)),
                copies,
                plan,
                prediction);
    }
}
