package dev.farflow.internal.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.reuse.Fingerprint;
import dev.farflow.internal.view.Layer;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the journal says about the tasks of one workflow, from which a run decides what to reuse. */
public final class History {
    /**
     * A task's last success.
     *
     * @param recipe as {@link Fingerprint#recipe} gave it
     * @param ingredients as {@link Fingerprint#ingredients} gave it
     * @param outputs in the workflow's order
     */
    public record Entry(long id, String recipe, String ingredients, List<Version> outputs, String site, String node) {}

    /** Up to so many new tasks are looked up by their ids, which is quicker than reading a large journal through. */
    private static final int FEW_TASKS = 1000;

    /** Looking up one task takes about as long as reading through so many. */
    private static final int ROWS_PER_LOOKUP = 8;

    private final @Nullable Journal journal;
    private final Map<Integer, Entry> entries = new HashMap<>();

    /** With no journal, nothing has ever run. */
    public History(@Nullable Journal journal, Workflow workflow) throws IOException {
        this.journal = journal;
        if (journal != null) {
            load(journal, workflow, 0, workflow.taskCount() < journal.lastExecution() / ROWS_PER_LOOKUP);
        }
    }

    /** Takes in the tasks that the workflow has gained. The others' entries stay those from before this run. */
    public void add(Workflow grown, int firstTask) throws IOException {
        if (journal != null) {
            load(journal, grown, firstTask, grown.taskCount() - firstTask <= FEW_TASKS);
        }
    }

    private void load(Journal journal, Workflow workflow, int firstTask, boolean byId) throws IOException {
        if (byId) {
            for (int task = firstTask; task < workflow.taskCount(); task++) {
                load(
                        journal,
                        workflow,
                        firstTask,
                        "current AND task = ?",
                        workflow.task(task).id());
            }
        } else {
            load(journal, workflow, firstTask, "current");
        }
        addEmptyLayers(workflow);
    }

    private void load(Journal journal, Workflow workflow, int firstTask, String which, Object... arguments)
            throws IOException {
        Database database = journal.read();
        Map<Long, List<Version>> outputs = new HashMap<>();
        Map<Long, String> converted = new HashMap<>();
        database.forEach(
                "SELECT id, task, scope, recipe, ingredients, site, node FROM executions WHERE " + which,
                row -> {
                    OptionalInt number = workflow.findTask(row.getString(2));
                    Task task = number.orElse(-1) >= firstTask ? workflow.task(number.getAsInt()) : null;
                    if (task != null && ExecutionRecorder.scope(workflow, task).equals(row.getString(3))) {
                        long id = row.getLong(1);
                        String recipe = row.getString(4);
                        if (OldFingerprints.isRecipeOf(task, recipe)) {
                            recipe = Fingerprint.recipe(task);
                            converted.put(id, recipe);
                        }
                        Entry entry = new Entry(
                                id, recipe, row.getString(5), new ArrayList<>(1), row.getString(6), row.getString(7));
                        entries.put(number.getAsInt(), entry);
                        outputs.put(id, entry.outputs());
                    }
                },
                arguments);
        String ofThose =
                arguments.length == 0 ? "" : " WHERE execution IN (SELECT id FROM executions WHERE " + which + ")";
        database.forEach(
                "SELECT execution, digest, bytes, mode FROM writes" + ofThose + " ORDER BY execution, position",
                row -> {
                    List<Version> written = outputs.get(row.getLong(1));
                    if (written != null) {
                        written.add(new Version(row.getString(2), row.getLong(3), row.getInt(4)));
                    }
                },
                arguments);
        if (journal.isWritable()) {
            converted.forEach(
                    (id, recipe) -> journal.write("UPDATE executions SET recipe = ? WHERE id = ?", recipe, id));
        }
    }

    private void addEmptyLayers(Workflow workflow) {
        if (workflow.view().isPresent()) {
            // A job with no side files has no row for their layer.
            entries.forEach((task, entry) -> {
                if (entry.outputs().size() < workflow.writes(task).length) {
                    entry.outputs().add(Layer.EMPTY);
                }
            });
        }
    }

    public Optional<Entry> of(int task) {
        return Optional.ofNullable(entries.get(task));
    }

    /** The id of the task's last success, or 0. A later success has a greater id. */
    public long latest(int task) {
        return of(task).map(Entry::id).orElse(0L);
    }

    /** In words, how a task's recipe differs from that of its entry. */
    public String recipeChange(Task task, Entry entry) throws IOException {
        record Stored(String script, List<String> variables) {}
        Stored before = requireNonNull(journal)
                .readCommitted()
                .first(
                        "SELECT script, variables FROM executions WHERE id = ?",
                        row -> new Stored(
                                row.getString(1), row.getString(2).lines().toList()),
                        entry.id())
                .orElseThrow();
        List<String> variables =
                String.join("\n", Fingerprint.variables(task)).lines().toList();
        if (!before.script().equals(task.command().script())) {
            return "its command changed";
        } else if (Set.copyOf(before.variables()).equals(Set.copyOf(variables))) {
            return "its list of inputs or outputs changed";
        }
        Set<String> differing = Sets.symmetricDifference(Set.copyOf(variables), Set.copyOf(before.variables()));
        if (differing.stream().allMatch(line -> line.startsWith(Fingerprint.INHERITED))) {
            return "your variable "
                    + differing.iterator().next().replaceFirst("^" + Fingerprint.INHERITED + "(.*?)=.*", "$1")
                    + " changed";
        }
        return (differing.stream().allMatch(line -> line.startsWith(Fingerprint.SOFTWARE))
                        ? "its software changed"
                        : "its parameters changed")
                + variables.stream()
                        .filter(line -> !before.variables().contains(line))
                        .findFirst()
                        .map(line -> ": " + line.replaceFirst("^" + Fingerprint.SOFTWARE, ""))
                        .orElse("");
    }

    /** Whether any execution wrote this content to this path. */
    public boolean wasWritten(String path, String digest) throws IOException {
        return journal != null
                && journal.read().number("SELECT count(*) FROM writes WHERE path = ? AND digest = ?", path, digest) > 0;
    }

    /** The digest of each file that an entry read, by path. */
    public Map<String, String> reads(Entry entry) throws IOException {
        return pairs(
                requireNonNull(journal).readCommitted(),
                "SELECT path, digest FROM reads WHERE execution = ?",
                entry.id());
    }

    /** By path, the versions that an entry read. Of a mode, only whether it was executable is known. */
    public Map<String, Version> versionsRead(Entry entry) throws IOException {
        return ImmutableMap.copyOf(requireNonNull(journal)
                .read()
                .list(
                        "SELECT path, digest, bytes, executable FROM reads WHERE execution = ?",
                        row -> Map.entry(
                                row.getString(1),
                                new Version(row.getString(2), row.getLong(3), row.getBoolean(4) ? 0755 : 0644)),
                        entry.id()));
    }

    /** The same for the files that the executions after this one have read, and that none has written. */
    public Map<String, Version> inputsReadAfter(long execution) throws IOException {
        Map<String, Version> versions = new HashMap<>();
        requireNonNull(journal)
                .read()
                .forEach(
                        "SELECT path, digest, bytes, executable FROM reads WHERE execution > ? AND path NOT IN (SELECT path FROM writes WHERE execution > ?)",
                        row -> versions.put(
                                row.getString(1),
                                new Version(row.getString(2), row.getLong(3), row.getBoolean(4) ? 0755 : 0644)),
                        execution,
                        execution);
        return versions;
    }

    /** By execution, the digest of each program that it called by absolute path. */
    public Map<Long, Map<String, String>> programs() throws IOException {
        Map<Long, Map<String, String>> programs = new HashMap<>();
        if (journal != null) {
            journal.read()
                    .forEach(
                            "SELECT execution, path, digest FROM programs",
                            row -> programs.computeIfAbsent(row.getLong(1), id -> new HashMap<>())
                                    .put(row.getString(2), row.getString(3)));
        }
        return programs;
    }

    /** The digest of each result that was put in the workflow's folder, by path. */
    public static Map<String, String> deliveries(@Nullable Journal journal) throws IOException {
        return journal == null ? new HashMap<>() : pairs(journal.read(), "SELECT path, digest FROM deliveries");
    }

    private static Map<String, String> pairs(Database database, String sql, Object... arguments) throws IOException {
        Map<String, String> pairs = new HashMap<>();
        database.forEach(sql, row -> pairs.put(row.getString(1), row.getString(2)), arguments);
        return pairs;
    }
}
