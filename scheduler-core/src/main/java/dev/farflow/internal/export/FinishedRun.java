package dev.farflow.internal.export;

import dev.farflow.internal.lineage.RecordedFile;
import dev.farflow.internal.lineage.Step;
import dev.farflow.internal.state.Journal;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** A run that has ended, and the executions on which it stood. */
record FinishedRun(long number, String workflow, int tasks, Instant started, Instant ended, String status) {
    /** This workflow's first and the newest first, since a run may reuse what any other made in its folder. */
    private static final String CURRENT = """
            SELECT e.id, run, task, kind, site, node, e.ended, seconds
            FROM executions e JOIN runs ON runs.id = run WHERE current ORDER BY workflow = ? DESC, run DESC, e.id""";

    static FinishedRun latest(Journal journal) throws IOException {
        return journal
                .list(
                        "SELECT id, workflow, tasks, started, ended, status FROM runs WHERE ended NOT NULL ORDER BY id DESC LIMIT 1",
                        row -> new FinishedRun(
                                row.getLong(1),
                                row.getString(2),
                                row.getInt(3),
                                Instant.ofEpochMilli(row.getLong(4)),
                                Instant.ofEpochMilli(row.getLong(5)),
                                row.getString(6)))
                .stream()
                .findFirst()
                .orElseThrow(() -> new BadInputException("no run has finished here yet"));
    }

    /**
     * What the run executed and what that came from, oldest first. The journal counts a run's tasks but does not list
     * the reused ones, so any that are still missing from a successful run are taken from the runs before it.
     */
    List<Step> steps(Journal journal) throws IOException {
        Map<Long, List<Step>> byRun = new LinkedHashMap<>();
        Map<Long, Step> byId = new HashMap<>();
        journal.forEach(
                CURRENT,
                row -> {
                    Step step = step(row);
                    byRun.computeIfAbsent(step.run(), run -> new ArrayList<>()).add(step);
                    byId.put(step.id(), step);
                },
                workflow);
        attach(journal, "reads", byId, Step::reads);
        attach(journal, "writes", byId, Step::writes);
        Map<RecordedFile, Step> makers = new HashMap<>();
        byRun.values().stream()
                .flatMap(List::stream)
                .forEach(step -> step.writes().forEach(file -> makers.putIfAbsent(file, step)));

        // What another workflow of the folder made is an input to this one.
        Set<Long> ownRuns =
                Set.copyOf(journal.list("SELECT id FROM runs WHERE workflow = ?", row -> row.getLong(1), workflow));
        Map<String, Step> chosen = new HashMap<>();
        Set<String> written = new HashSet<>();
        Deque<Step> pending = new ArrayDeque<>(byRun.getOrDefault(number, List.of()));
        Iterator<List<Step>> otherRuns = byRun.values().iterator();
        while (!pending.isEmpty() || (chosen.size() < tasks && status.equals("succeeded") && otherRuns.hasNext())) {
            if (pending.isEmpty()) {
                pending.addAll(otherRuns.next());
            }
            Step step = pending.remove();
            List<String> outputs =
                    step.writes().stream().map(RecordedFile::path).toList();
            if (!chosen.containsKey(step.task()) && outputs.stream().noneMatch(written::contains)) {
                chosen.put(step.task(), step);
                written.addAll(outputs);
                step.reads().stream()
                        .map(makers::get)
                        .filter(maker -> maker != null && ownRuns.contains(maker.run()))
                        .forEach(pending::add);
            }
        }
        return chosen.values().stream()
                .sorted(Comparator.comparingLong(Step::id))
                .toList();
    }

    private static Step step(ResultSet row) throws SQLException {
        return new Step(
                row.getLong(1),
                row.getLong(2),
                row.getString(3),
                row.getString(4),
                true,
                "",
                "",
                row.getString(5),
                row.getString(6),
                Instant.ofEpochMilli(row.getLong(7)),
                row.getDouble(8),
                new ArrayList<>(1),
                new ArrayList<>(1),
                List.of());
    }

    private static void attach(
            Journal journal, String table, Map<Long, Step> steps, Function<Step, List<RecordedFile>> list)
            throws IOException {
        journal.forEach("SELECT execution, path, digest, bytes FROM " + table, row -> {
            Step step = steps.get(row.getLong(1));
            if (step != null) {
                list.apply(step).add(new RecordedFile(row.getString(2), row.getString(3), row.getLong(4)));
            }
        });
    }
}
