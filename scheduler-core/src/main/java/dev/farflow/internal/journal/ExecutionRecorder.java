package dev.farflow.internal.journal;

import com.google.common.primitives.Ints;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.reuse.Fingerprint;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Records a run and its successes: all that later runs depend on. Nothing lasts until the journal is committed. */
public final class ExecutionRecorder {
    /**
     * A successful attempt.
     *
     * @param task its number in the workflow
     * @param reads the versions of its inputs, in the workflow's order
     * @param outputs likewise
     * @param reason why it ran
     */
    public record Success(
            Workflow workflow,
            int task,
            String site,
            String node,
            List<Version> reads,
            List<Version> outputs,
            double seconds,
            String reason,
            Usage usage) {}

    private final Journal journal;
    private final String workflowName;

    /** Records that the run has a plan, and begins. */
    public ExecutionRecorder(Journal journal, Workflow workflow, String strategy) {
        this(journal, workflow.name(), workflow.taskCount(), strategy);
    }

    public ExecutionRecorder(Journal journal, String workflowName, int tasks, String strategy) {
        this.journal = journal;
        this.workflowName = workflowName;
        journal.write(
                "INSERT OR IGNORE INTO runs (id, workflow, strategy, tasks, started) VALUES (?, ?, ?, ?, ?)",
                journal.run(),
                workflowName,
                strategy,
                tasks,
                System.currentTimeMillis());
    }

    /** Records how many tasks the run has now. */
    public void grown(Workflow workflow) {
        journal.write("UPDATE runs SET tasks = ? WHERE id = ?", workflow.taskCount(), run());
    }

    public long run() {
        return journal.run();
    }

    public long lastExecution() {
        return journal.lastExecution();
    }

    /** What tells a task from one of the same name in another workflow of the folder. */
    static String scope(Workflow workflow, Task task) {
        return task.outputs().isEmpty() ? workflow.name() : task.outputs().get(0);
    }

    /** Records where the local nodes' stores are, for {@code get} and {@code clean}. */
    public void stores(StateFolder state, Platform platform) {
        for (Site site : platform.sites()) {
            for (Node node : site.remote() ? List.<Node>of() : site.nodes()) {
                Path store = state.store(site, node);
                journal.write(
                        "REPLACE INTO stores VALUES (?, ?, ?)",
                        (store.startsWith(state.path()) ? state.path().relativize(store) : store).toString(),
                        site.name(),
                        node.name());
            }
        }
    }

    /** Records a task's new current execution, with the {@linkplain Fingerprint#ingredients hash of its inputs}, and returns its id. */
    public long execution(Success success, String ingredients) {
        Workflow workflow = success.workflow();
        Task task = workflow.task(success.task());
        String scope = scope(workflow, task);
        String recipe = Fingerprint.recipe(task);

        List<Version> outputs = recordedOutputs(success);
        List<String> digests = outputs.stream().map(Version::digest).toList();
        journal.write(db -> supersede(db, task.id(), scope, recipe + ingredients, digests));

        long id = journal.newExecution();
        journal.write(
                "INSERT INTO executions VALUES (?, ?, ?, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                id,
                run(),
                task.id(),
                scope,
                task.kind(),
                task.policy().repeatable(),
                task.command().script(),
                String.join("\n", Fingerprint.variables(task)),
                recipe,
                ingredients,
                success.site(),
                success.node(),
                System.currentTimeMillis(),
                success.seconds(),
                AttemptTable.stored(success.reason()),
                success.usage().cpuMillis(),
                success.usage().peakBytes());
        int[] reads = workflow.reads(success.task());
        for (int i = 0; i < reads.length; i++) {
            Version read = success.reads().get(i);
            if (!isOmitted(workflow, reads[i], read)) {
                Fingerprint.Input input = Fingerprint.Input.of(workflow.path(reads[i]), read);
                journal.write(
                        "INSERT INTO reads VALUES (?, ?, ?, ?, ?)",
                        id,
                        input.path(),
                        input.digest(),
                        read.bytes(),
                        input.executable());
            }
        }
        // For lineage alone: reuse goes by the row's values.
        workflow.sheetOf(success.task()).stream()
                .filter(sheet -> !Ints.contains(reads, sheet))
                .forEach(sheet -> journal.write(
                        "INSERT INTO reads SELECT ?, path, digest, bytes, 0 FROM writes WHERE path = ? ORDER BY execution DESC LIMIT 1",
                        id,
                        workflow.path(sheet)));
        for (int i = 0; i < outputs.size(); i++) {
            Version written = outputs.get(i);
            journal.write(
                    "INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?)",
                    id,
                    i,
                    task.outputs().get(i),
                    written.digest(),
                    written.bytes(),
                    written.mode());
        }
        return id;
    }

    /** A job's side layer is its last output. */
    private static List<Version> recordedOutputs(Success success) {
        int[] writes = success.workflow().writes(success.task());
        int last = writes.length - 1;
        return last >= 0
                        && isOmitted(
                                success.workflow(),
                                writes[last],
                                success.outputs().get(last))
                ? success.outputs().subList(0, last)
                : success.outputs();
    }

    /** A view's source layers and empty side layers get no rows. */
    private static boolean isOmitted(Workflow workflow, int file, Version version) {
        return workflow.isSourceLayer(file) || (workflow.isSideLayer(file) && version.bytes() == 0);
    }

    /** An earlier execution stays, for the lineage of what was made from it, unless the new one is identical. */
    private static void supersede(Database db, String task, String scope, String fingerprint, List<String> outputs)
            throws IOException {
        for (Map.Entry<Long, String> earlier : db.list(
                "SELECT id, recipe || ingredients FROM executions WHERE task = ? AND scope = ?",
                row -> Map.entry(row.getLong(1), row.getString(2)),
                task,
                scope)) {
            long id = earlier.getKey();
            if (earlier.getValue().equals(fingerprint)
                    && db.texts("SELECT digest FROM writes WHERE execution = ? ORDER BY position", id)
                            .equals(outputs)) {
                delete(db, id);
            } else {
                db.update("UPDATE executions SET current = 0 WHERE id = ?", id);
            }
        }
    }

    static void delete(Database db, long execution) throws IOException {
        for (String table : List.of("reads", "writes", "repeats", "programs", "views")) {
            db.update("DELETE FROM " + table + " WHERE execution = ?", execution);
        }
        db.update("DELETE FROM executions WHERE id = ?", execution);
    }

    /** Records that a task ran again at another site in this run. It still has one execution in a file's lineage. */
    public void repeat(Success success) {
        Task task = success.workflow().task(success.task());
        journal.write(
                "INSERT INTO repeats SELECT id, ?, ?, ?, ?, ?, ? FROM executions WHERE task = ? AND scope = ? AND run = ? AND current",
                success.site(),
                success.node(),
                System.currentTimeMillis(),
                success.seconds(),
                success.usage().cpuMillis(),
                success.usage().peakBytes(),
                task.id(),
                scope(success.workflow(), task),
                run());
    }

    /** Records the digests of the programs that an execution called, by path, and saves the digest cache. */
    public void outsideFiles(long execution, Map<String, String> programs, Digests digests) {
        programs.forEach(
                (path, digest) -> journal.write("INSERT INTO programs VALUES (?, ?, ?)", execution, path, digest));
        digests.save(journal);
    }

    /** Records that a result now lies in the workflow's folder. */
    public void delivery(String path, String digest) {
        ViewTable.addDelivery(journal, path, digest);
    }

    public void publication(PublicationTable.Row row) {
        PublicationTable.add(journal, row);
    }

    /** Saves the digest cache. */
    public void digests(Digests digests) {
        digests.save(journal);
    }

    public void commit() throws IOException {
        journal.commit();
    }

    /** Records how the run ended, and commits. */
    public void end(Outcome outcome, Measurements measurements) throws IOException {
        MeasurementTable.replace(journal, workflowName, measurements);
        end(outcome);
    }

    /** The same for a run that has measured nothing. */
    public void end(Outcome outcome) throws IOException {
        // A run that ended at a site ends once more when its results have come home.
        journal.write("DELETE FROM failures WHERE run = ?", run());
        for (Failure failure : outcome.failures()) {
            journal.write("INSERT INTO failures VALUES (?, ?, ?)", run(), failure.task(), failure.message());
        }

        journal.write(
                "UPDATE runs SET ended = ?, status = ? WHERE id = ?",
                journal.inRun(System.currentTimeMillis()),
                outcome.status().name().toLowerCase(Locale.ROOT),
                run());
        journal.commit();
    }
}
