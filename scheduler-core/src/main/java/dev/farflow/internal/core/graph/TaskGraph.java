package dev.farflow.internal.core.graph;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Ints;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.workflow.Task;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The tasks and files so far, each numbered from zero. The arrays that it returns must not be written to. */
public final class TaskGraph {
    /** The producer of an input. */
    public static final int NO_TASK = -1;

    private final List<TaskSpec> tasks = new ArrayList<>();
    private final List<FileSpec> files = new ArrayList<>();
    private final EdgeLists readers = new EdgeLists();
    private final EdgeLists parents = new EdgeLists();
    private final EdgeLists children = new EdgeLists();
    private final EdgeLists waiters = new EdgeLists();
    private int[] producers = {};
    private boolean closed;

    public static TaskGraph of(TaskBatch batch) {
        TaskGraph graph = new TaskGraph();
        graph.add(batch);
        return graph;
    }

    public void add(TaskBatch batch) {
        checkState(!closed, "tasks were added to a closed graph");
        int firstTask = tasks.size();
        int firstFile = files.size();
        tasks.addAll(batch.tasks());
        files.addAll(batch.files());
        producers = Ints.ensureCapacity(producers, files.size(), firstFile);
        Arrays.fill(producers, firstFile, files.size(), NO_TASK);
        for (int task = firstTask; task < tasks.size(); task++) {
            for (int file : writes(task)) {
                checkArgument(
                        file >= firstFile && producers[file] == NO_TASK, "%s is in the graph already", path(file));
                producers[file] = task;
            }
        }
        IntStream.range(firstTask, tasks.size()).forEach(this::link);
        TaskBatch.Edges known = batch.known();
        if (known != null) {
            readers.share(firstFile, known.readers());
            parents.share(firstTask, known.parents());
            children.share(firstTask, known.children());
        }
    }

    /** The tasks and files from these numbers on, as a batch for a graph that has the earlier ones. */
    public TaskBatch since(int firstTask, int firstFile) {
        return new TaskBatch(
                List.copyOf(files.subList(firstFile, files.size())),
                List.copyOf(tasks.subList(firstTask, tasks.size())),
                new TaskBatch.Edges(this::readers, this::parents, this::children));
    }

    private void link(int task) {
        for (int file : reads(task)) {
            readers.add(file, task);
            if (producers[file] != NO_TASK) {
                addEdge(producers[file], task);
            }
        }
        for (int awaited : after(task)) {
            waiters.addUnlessLast(awaited, task);
            addEdge(awaited, task);
        }
    }

    private void addEdge(int parent, int child) {
        if (children.addUnlessLast(parent, child)) {
            parents.add(child, parent);
        }
    }

    /** For a graph that no core has been given yet. */
    public void respecify(int file, FileSpec spec) {
        files.set(file, spec);
    }

    /** No further batch will come. */
    public void close() {
        closed = true;
    }

    public boolean isClosed() {
        return closed;
    }

    public int taskCount() {
        return tasks.size();
    }

    public Task task(int task) {
        return tasks.get(task).task();
    }

    public int[] reads(int task) {
        return tasks.get(task).reads();
    }

    public int[] writes(int task) {
        return tasks.get(task).writes();
    }

    /** The tasks that this one names under {@code after}. */
    public int[] after(int task) {
        return tasks.get(task).after();
    }

    /** The tasks that name this one under {@code after}. */
    public int[] waiters(int task) {
        return waiters.of(task);
    }

    /** The tasks that must succeed first, through a file or through {@code after}, each once. */
    public int[] parents(int task) {
        return parents.of(task);
    }

    public int[] children(int task) {
        return children.of(task);
    }

    /** As a {@link SiteSets set}. */
    public long allowedSites(int task) {
        return tasks.get(task).allowedSites();
    }

    /** Whether the task runs where its one input lies, whatever the plan says. */
    public boolean staysWithInput(int task) {
        return task(task).command().interpreter().staysWithInput();
    }

    /** The file with which such a task stays. */
    public int firstInput(int task) {
        String first = task(task).inputs().get(0);
        return Arrays.stream(reads(task))
                .filter(file -> path(file).equals(first))
                .findFirst()
                .orElseThrow();
    }

    public boolean mayRunAt(int task, int site) {
        return SiteSets.contains(allowedSites(task), site);
    }

    /** Every task, each after its parents. It walks the graph at each call. */
    public int[] topologicalOrder() {
        int[] parentsLeft = IntStream.range(0, taskCount())
                .map(task -> parents(task).length)
                .toArray();
        int[] roots = IntStream.range(0, taskCount())
                .filter(task -> parentsLeft[task] == 0)
                .toArray();
        int[] order = Arrays.copyOf(roots, taskCount());
        int count = roots.length;
        for (int next = 0; next < count; next++) {
            for (int child : children(order[next])) {
                if (--parentsLeft[child] == 0) {
                    order[count++] = child;
                }
            }
        }
        return order;
    }

    public int fileCount() {
        return files.size();
    }

    public FileSpec file(int file) {
        return files.get(file);
    }

    public String path(int file) {
        return files.get(file).path();
    }

    /** The task that makes the file, or {@link #NO_TASK}. */
    public int producer(int file) {
        return producers[file];
    }

    public boolean isInput(int file) {
        return producers[file] == NO_TASK;
    }

    public boolean isResult(int file) {
        return file(file).isResult();
    }

    public int[] readers(int file) {
        return readers.of(file);
    }
}
