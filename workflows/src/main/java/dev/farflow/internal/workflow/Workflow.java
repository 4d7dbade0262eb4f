package dev.farflow.internal.workflow;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.pattern.PiecePath;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An acyclic graph of tasks and files, each numbered from zero. Tasks keep the order in which they were declared.
 *
 * <p>Methods return internal arrays without copying them, for the planners' inner loops. Never write to them.
 */
public final class Workflow {
    /** The producer of a file that no task makes. */
    public static final int NO_TASK = -1;

    private final String name;
    private final Path folder;
    private final List<Task> tasks;
    private final FileGraph files;
    private final TaskGraph graph;
    private final Map<Integer, InputFile> inputs;
    private final int[] results;
    private final Set<Integer> targets;
    private final boolean trace;
    private final @Nullable ToolRules toolRules;
    private final @Nullable FolderView view;
    private final List<Pending> pending;

    /**
     * Connects the tasks by their files.
     *
     * @param results paths that tasks make; if empty, the outputs of the tasks on which no task depends
     * @param findInput looks up a file that no task makes
     * @throws BadInputException on a cycle, two producers of a file or a missing input
     */
    public Workflow(
            String name,
            Path folder,
            List<Task> tasks,
            List<String> results,
            Function<String, Optional<InputFile>> findInput) {
        this(name, folder, tasks, results, findInput, false, List.of());
    }

    /** A workflow from the trace of a past run. Its file names are only ids, even if they look like paths or URIs. */
    public static Workflow ofTrace(
            String name, Path folder, List<Task> tasks, Function<String, Optional<InputFile>> findInput) {
        return new Workflow(name, folder, tasks, List.of(), findInput, true, List.of());
    }

    private Workflow(
            String name,
            Path folder,
            List<Task> tasks,
            List<String> results,
            Function<String, Optional<InputFile>> findInput,
            boolean trace,
            List<String> firstPaths) {
        this.trace = trace;
        this.pending = List.of();
        this.targets = Set.of();
        this.toolRules = null;
        this.view = null;
        this.inputs = new HashMap<>();
        this.name = name;
        this.folder = folder;
        this.tasks = List.copyOf(tasks);
        this.files = new FileGraph(this.tasks, firstPaths);
        this.graph = new TaskGraph(this.tasks, files);
        for (int file = 0; file < fileCount(); file++) {
            if (producer(file) == NO_TASK) {
                Task reader = task(readers(file)[0]);
                String path = path(file);
                inputs.put(
                        file,
                        findInput
                                .apply(path)
                                .orElseThrow(() -> new BadInputException(
                                        reader.location(),
                                        "task " + reader.id() + " reads " + path
                                                + ", which does not exist and which no task makes")));
            }
        }
        this.results = results.isEmpty()
                ? IntStream.range(0, taskCount())
                        .filter(task -> children(task).length == 0)
                        .flatMap(task -> Arrays.stream(writes(task)))
                        .filter(file -> !FolderView.isSideLayer(path(file))
                                && !task(producer(file)).command().interpreter().staysWithInput())
                        .toArray()
                : results.stream()
                        .mapToInt(path -> findFile(path).orElseThrow())
                        .distinct()
                        .toArray();
    }

    /** All that a workflow is made from, as plain values. */
    public record Definition(
            String name,
            Path folder,
            List<Task> tasks,
            List<String> files,
            Map<String, InputFile> inputs,
            List<String> results,
            Set<Integer> targets,
            @Nullable ToolRules toolRules,
            @Nullable FolderView view,
            List<Pending> pending) {
        /** Its tasks and files have the same numbers as in the workflow that it is from. */
        public Workflow build() {
            Workflow linked = new Workflow(
                    name, folder, tasks, List.of(), path -> Optional.ofNullable(inputs.get(path)), false, files);
            return new Workflow(
                    linked,
                    toolRules,
                    view,
                    targets,
                    results.stream()
                            .mapToInt(path -> linked.findFile(path).orElseThrow())
                            .toArray(),
                    pending);
        }
    }

    public Definition definition() {
        Map<String, InputFile> byPath = new HashMap<>();
        inputs.forEach((file, input) -> byPath.put(path(file), input));
        return new Definition(name, folder, tasks, paths(), byPath, resultPaths(), targets, toolRules, view, pending);
    }

    private Workflow(
            Workflow same,
            @Nullable ToolRules toolRules,
            @Nullable FolderView view,
            Set<Integer> targets,
            int[] results,
            List<Pending> pending) {
        this.pending = pending;
        this.targets = targets;
        name = same.name;
        folder = same.folder;
        tasks = same.tasks;
        files = same.files;
        graph = same.graph;
        inputs = same.inputs;
        this.results = results;
        trace = same.trace;
        this.toolRules = toolRules;
        this.view = view;
    }

    /** The same DAG, marked as another tool's. Pass a view only if its layers are already among the files. */
    public Workflow with(ToolRules rules, @Nullable FolderView folderView) {
        return new Workflow(this, rules, folderView, targets, results, pending);
    }

    /** The same DAG, with the files that the command line names. A target that is no output's path is ignored. */
    public Workflow withTargets(List<String> typed) {
        Set<Integer> named = new HashSet<>();
        for (String target : typed) {
            String path = folder.relativize(folder.resolve(target).normalize()).toString();
            Stream.of(path, path + "/")
                    .flatMapToInt(spelling -> findFile(spelling).stream())
                    .filter(file -> producer(file) != NO_TASK)
                    .forEach(named::add);
        }
        return new Workflow(this, toolRules, view, named, results, pending);
    }

    /** The same workflow with other tasks, which make the same files and read no others. */
    public Workflow withTasks(List<Task> others) {
        Workflow changed = new Workflow(
                name,
                folder,
                others,
                List.of(),
                path -> Optional.of(input(findFile(path).orElseThrow())),
                trace,
                List.of());
        return new Workflow(changed, toolRules, view, targets, results, pending).withResults(resultPaths());
    }

    /** The same DAG, with exactly these results, even if there are none. */
    public Workflow withResults(List<String> paths) {
        return new Workflow(
                this,
                toolRules,
                view,
                targets,
                paths.stream()
                        .mapToInt(path -> findFile(path).orElseThrow())
                        .distinct()
                        .toArray(),
                pending);
    }

    /** The same DAG, as the known part of a larger one. It must have the {@link Builtins} for which the rest waits. */
    public Workflow withPending(List<Pending> rest) {
        return new Workflow(this, toolRules, view, targets, results, List.copyOf(rest));
    }

    /** What is yet to be expanded. Its reader gives more of it once it has further {@link Arrivals}. */
    public List<Pending> pending() {
        return pending;
    }

    /** The tasks, and then the examples of those that are pending. */
    public Stream<Task> tasksAndExamples() {
        return Stream.concat(tasks.stream(), pending.stream().flatMap(part -> part.examples().stream()));
    }

    /** The output in which the task is declared, if it comes from a row of a sheet that another task makes. */
    public OptionalInt sheetOf(int task) {
        return findFile(task(task).location().file()).stream()
                .filter(file -> producer(file) != NO_TASK)
                .findFirst();
    }

    /** The files that {@link Builtins} bring to the coordinator. */
    public IntStream awaitedFiles() {
        return IntStream.range(0, fileCount()).filter(this::isAwaited);
    }

    public boolean isAwaited(int file) {
        return !trace && Builtins.isAwaited(path(file));
    }

    /** The paths of the {@link #results}. */
    public List<String> resultPaths() {
        return Arrays.stream(results).mapToObj(this::path).toList();
    }

    /** A workflow of other tasks, in which the files of this one keep their numbers. */
    Workflow renumbered(List<Task> others, Function<String, Optional<InputFile>> findInput) {
        return new Workflow(name, folder, others, List.of(), findInput, trace, paths());
    }

    private List<String> paths() {
        return IntStream.range(0, fileCount()).mapToObj(this::path).toList();
    }

    /** Whether the user named the file itself as a target, and so wants it in the folder. */
    public boolean isTarget(int file) {
        return targets.contains(file);
    }

    public Optional<ToolRules> toolRules() {
        return Optional.ofNullable(toolRules);
    }

    public Optional<FolderView> view() {
        return Optional.ofNullable(view);
    }

    public String name() {
        return name;
    }

    /** The absolute folder to which paths are relative. */
    public Path folder() {
        return folder;
    }

    /** Whether the workflow is the trace of a past run. A trace has no commands or real files, and must not be run. */
    public boolean isTrace() {
        return trace;
    }

    public int taskCount() {
        return tasks.size();
    }

    public Task task(int task) {
        return tasks.get(task);
    }

    public OptionalInt findTask(String id) {
        return graph.find(id);
    }

    public int fileCount() {
        return files.count();
    }

    public String path(int file) {
        return files.path(file);
    }

    public OptionalInt findFile(String path) {
        return files.find(path);
    }

    /** The task that makes the file, or {@link #NO_TASK}. */
    public int producer(int file) {
        return files.producer(file);
    }

    public int[] readers(int file) {
        return files.readers(file);
    }

    /** The size and locations of a file that has no producer. */
    public InputFile input(int file) {
        return requireNonNull(inputs.get(file));
    }

    /** Whether the file has an absolute path, so that each node reads its own and it is never copied. */
    public boolean isAbsoluteInput(int file) {
        return !trace && path(file).startsWith("/");
    }

    /** Whether every node has the file without a copy of its own: it is read in place, or comes with the view. */
    public boolean isOnEveryNode(int file) {
        return isAbsoluteInput(file) || (view != null && view.inputs().contains(path(file)));
    }

    /** Whether the file is a source layer of the {@link FolderView}. */
    public boolean isSourceLayer(int file) {
        return view != null && FolderView.isSourceLayer(path(file));
    }

    /** Whether the file is a side layer of the {@link FolderView}. */
    public boolean isSideLayer(int file) {
        return view != null && FolderView.isSideLayer(path(file));
    }

    /** Whether the file is an input whose path is a URI. */
    public boolean isUri(int file) {
        return !trace && Uris.isUri(path(file));
    }

    /**
     * The path at which a task sees a file. For a URI, this is a unique relative path in a hidden folder, which ends in
     * the file's own name. A piece has the path of its whole. Any other path is returned as it is.
     */
    public static String stagedPath(String path) {
        return Uris.isUri(path) ? Uris.stagedPath(path) : PiecePath.wholeOf(path);
    }

    /** The task's inputs and helpers, each once. */
    public int[] reads(int task) {
        return files.reads(task);
    }

    /** The task's outputs, in declared order. */
    public int[] writes(int task) {
        return files.writes(task);
    }

    /** The tasks that must succeed first, through a file or through {@code after}, each once. */
    public int[] parents(int task) {
        return graph.parents(task);
    }

    public int[] children(int task) {
        return graph.children(task);
    }

    /** All tasks that must succeed before this one. Computed again at each call. */
    public BitSet ancestors(int task) {
        BitSet seen = new BitSet();
        Deque<Integer> pending = new ArrayDeque<>(List.of(task));
        while (!pending.isEmpty()) {
            for (int parent : parents(pending.remove())) {
                if (!seen.get(parent)) {
                    seen.set(parent);
                    pending.add(parent);
                }
            }
        }
        return seen;
    }

    /** Every task, each after its parents. */
    public int[] topologicalOrder() {
        return graph.order();
    }

    /** The files that the user asked for. */
    public int[] results() {
        return results;
    }

    /** The directory output that the file was unpacked from, if it was. */
    public OptionalInt unpackedFrom(int file) {
        int producer = producer(file);
        return producer != NO_TASK && task(producer).command().interpreter() == Interpreter.UNPACK
                ? OptionalInt.of(reads(producer)[0])
                : OptionalInt.empty();
    }

    /** Whether the agent carries out the task itself, so that it needs no view. */
    public boolean isBuiltin(int task) {
        return task(task).command().interpreter() != Interpreter.BASH;
    }
}
