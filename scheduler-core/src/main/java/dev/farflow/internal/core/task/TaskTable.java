package dev.farflow.internal.core.task;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Ints;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.workflow.Interpreter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The instances of each task, and which tasks are settled: they have run or been reused, and their outputs stand. */
public final class TaskTable {
    private static final class Entry {
        List<TaskInstance> instances = List.of();
        final int firstSite;
        final double firstSeconds;
        TaskAdvice advice;
        int parentsLeft;
        int attempts;
        boolean settled;
        boolean ran;
        boolean cancelled;

        Entry(TaskAdvice advice) {
            this.advice = advice;
            firstSite = advice.placements().get(0).site();
            firstSeconds = advice.seconds();
        }
    }

    private final TaskGraph graph;
    private final Cluster cluster;
    private final StepQueue steps;
    private final List<Entry> entries = new ArrayList<>();
    private final Consumer<TaskInstance> watcher = this::recountReaders;
    private int[] unfinishedReaders = {};
    private int instanceCount;
    private int settledCount;
    private double settledSeconds;
    private double totalSeconds;

    public TaskTable(TaskGraph graph, Cluster cluster, StepQueue steps) {
        this.graph = graph;
        this.cluster = cluster;
        this.steps = steps;
    }

    /** Takes in the tasks that the graph has gained, all blocked. */
    void add(List<TaskAdvice> advice) {
        int first = entries.size();
        checkArgument(first + advice.size() == graph.taskCount(), "each new task needs advice");
        unfinishedReaders = Ints.ensureCapacity(unfinishedReaders, graph.fileCount(), unfinishedReaders.length);
        advice.forEach(one -> entries.add(new Entry(one)));
        for (int task = first; task < entries.size(); task++) {
            Entry entry = entries.get(task);
            entry.parentsLeft = (int) Arrays.stream(graph.parents(task))
                    .filter(parent -> !isSettled(parent))
                    .count();
            totalSeconds += entry.firstSeconds;
            addInstance(task, entry.advice.placements().get(0));
        }
        IntStream.range(first, entries.size()).forEach(this::addRepeats);
    }

    private void addRepeats(int task) {
        List<TaskAdvice.Placement> placements = advice(task).placements();
        placements.subList(1, placements.size()).forEach(placement -> addInstance(task, placement));
    }

    private void addInstance(int task, TaskAdvice.Placement placement) {
        TaskInstance instance =
                new TaskInstance(instanceCount++, task, graph.task(task), cluster.store(placement.store()), watcher);
        entries.get(task).instances = of(task).isEmpty()
                ? List.of(instance)
                : Stream.concat(of(task).stream(), Stream.of(instance)).toList();
        expect(instance);
        recountReaders(instance);
    }

    private void expect(TaskInstance instance) {
        TaskAdvice advice = advice(instance.task());
        instance.seconds = advice.seconds();
        // Such a task is brief, and the plan cannot know how much waits for it.
        instance.rank = graph.staysWithInput(instance.task())
                ? Double.MAX_VALUE
                : advice.nearest(instance.site()).rank();
    }

    /** Puts new times and ranks into force for a task, but moves nothing. */
    public void advise(int task, TaskAdvice advice) {
        entries.get(task).advice = advice;
        of(task).stream().filter(instance -> instance.ticket == null).forEach(this::expect);
    }

    /** Places a task whose instances are all blocked as its advice says. */
    void relocate(int task) {
        List<TaskInstance> repeats = of(task).subList(1, of(task).size());
        repeats.forEach(repeat -> repeat.enter(TaskState.CANCELLED));
        entries.get(task).instances = List.of(first(task));
        first(task).placeAt(cluster.store(advice(task).placements().get(0).store()));
        expect(first(task));
        addRepeats(task);
    }

    private void recountReaders(TaskInstance instance) {
        for (int file : graph.reads(instance.task())) {
            unfinishedReaders[file] += instance.isUnfinished() ? 1 : -1;
            if (unfinishedReaders[file] == 0) {
                steps.touch(file);
            }
        }
    }

    public int unfinishedReaders(int file) {
        return unfinishedReaders[file];
    }

    /** Whether an unfinished task reads the file, or it seems to be meant for one that has yet to be added. */
    public boolean isWanted(int file) {
        return unfinishedReaders[file] > 0
                || (!graph.isClosed()
                        && !graph.isResult(file)
                        && !graph.isInput(file)
                        && Arrays.stream(graph.readers(file)).allMatch(this::onlyLooks));
    }

    private boolean onlyLooks(int task) {
        Interpreter interpreter = graph.task(task).command().interpreter();
        return interpreter == Interpreter.LIST || interpreter == Interpreter.FETCH;
    }

    public TaskAdvice advice(int task) {
        return entries.get(task).advice;
    }

    public List<TaskInstance> of(int task) {
        return entries.get(task).instances;
    }

    public TaskInstance first(int task) {
        return of(task).get(0);
    }

    public @Nullable TaskInstance at(int task, int site) {
        for (TaskInstance instance : of(task)) {
            if (instance.site() == site) {
                return instance;
            }
        }
        return null;
    }

    public Stream<TaskInstance> all() {
        return entries.stream().flatMap(entry -> entry.instances.stream());
    }

    /** The set of the sites of those of a task's instances that pass the test. */
    public long sites(int task, Predicate<TaskInstance> which) {
        return of(task).stream()
                .filter(which)
                .mapToLong(instance -> SiteSets.only(instance.site()))
                .reduce(0, (a, b) -> a | b);
    }

    /** Whether a new plan may still say where the task runs. */
    public boolean isOpen(int task) {
        return !isSettled(task)
                && of(task).stream()
                        .allMatch(instance ->
                                !instance.started && instance.isUnfinished() && instance.state() != TaskState.STAGING);
    }

    /** Whether the task is at another site than the first plan's. */
    public boolean hasMoved(int task) {
        return first(task).site() != entries.get(task).firstSite;
    }

    public boolean hasFailed(int task) {
        return of(task).stream().anyMatch(instance -> instance.state() == TaskState.FAILED);
    }

    /** Whether the task has succeeded in this run. */
    public boolean hasRun(int task) {
        return entries.get(task).ran;
    }

    void setRun(int task) {
        entries.get(task).ran = true;
    }

    public boolean isCancelled(int task) {
        return entries.get(task).cancelled;
    }

    void setCancelled(int task) {
        entries.get(task).cancelled = true;
    }

    /** Changes the count of the task's attempts, and returns it. */
    int countAttempts(int task, int change) {
        entries.get(task).attempts += change;
        return entries.get(task).attempts;
    }

    public boolean isSettled(int task) {
        return entries.get(task).settled;
    }

    public int unsettledParents(int task) {
        return entries.get(task).parentsLeft;
    }

    boolean areParentsSettled(int task) {
        return entries.get(task).parentsLeft == 0;
    }

    void setSettled(int task, boolean value) {
        Entry entry = entries.get(task);
        checkState(entry.settled != value, "settled is %s already: %s", value, entry.instances);
        entry.settled = value;
        settledCount += value ? 1 : -1;
        settledSeconds += (value ? 1 : -1) * entry.firstSeconds;
        for (int child : graph.children(task)) {
            entries.get(child).parentsLeft += value ? -1 : 1;
        }
    }

    public int settledCount() {
        return settledCount;
    }

    /** The settled tasks' share of the estimated work, from 0 to 1. */
    public double settledShare() {
        return totalSeconds == 0 ? 0 : settledSeconds / totalSeconds;
    }
}
