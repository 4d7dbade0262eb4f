package dev.farflow.internal.core.task;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Redo;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Forms a {@link Gang} when a task with streams is to run. The task is held until the others are ready too. A gang lasts
 * for one attempt at most, and is formed anew after any step back. If it cannot run, its streams become ordinary files.
 */
final class Gangs {
    private final TaskGraph graph;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final StepQueue steps;
    private final ReusedTasks reused;
    private final NodeSelector selector;
    private final Lifecycle lifecycle;

    /** By task, the streams that it reads or writes. */
    private final ListMultimap<Integer, Integer> streams = ArrayListMultimap.create();

    /** The streams that are ordinary files for the rest of the run. */
    private final BitSet stored = new BitSet();

    /** The tasks that might go on, but for others with which they share streams. */
    private final BitSet held = new BitSet();

    Gangs(RunState state, ReusedTasks reused, NodeSelector selector, Lifecycle lifecycle) {
        this.graph = state.graph();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.steps = state.steps();
        this.reused = reused;
        this.selector = selector;
        this.lifecycle = lifecycle;
    }

    /** Takes in the files from this number on. */
    void add(int firstFile) {
        for (int file = firstFile; file < graph.fileCount(); file++) {
            if (graph.file(file).kind() == FileSpec.Kind.STREAM && graph.readers(file).length > 0) {
                streams.put(graph.producer(file), file);
                streams.put(graph.readers(file)[0], file);
            }
        }
    }

    /** Has a file stored from its writer's next attempt on, even if it is a stream. */
    void store(int file) {
        stored.set(file);
    }

    /** Has the task read and write files from its next attempt on. */
    void useFiles(int task) {
        if (streams.containsKey(task)) {
            streams.get(task).forEach(stored::set);
        }
    }

    void useFiles(Gang gang) {
        gang.pipes.keySet().forEach(stored::set);
    }

    /**
     * For a blocked instance that is to run. Returns the one that goes on to gather inputs: itself, or the leader of its
     * new gang, placed where that can run. Null if none does yet.
     */
    @Nullable
    TaskInstance form(TaskInstance instance) {
        int task = instance.task();
        if (streams.isEmpty() || !streams.containsKey(task)) {
            return instance;
        }
        held.clear(task);
        Set<Integer> pipes = new TreeSet<>();
        Set<Integer> members = connected(task, (member, file) -> canBePiped(file, member) && pipes.add(file));
        if (pipes.isEmpty()) {
            wake(task);
            return tasks.areParentsSettled(task) ? instance : null;
        } else if (!members.stream().allMatch(member -> isReady(member, pipes))) {
            members.forEach(held::set);
            return null;
        }
        Gang gang = enlist(instance, members, pipes);
        StoreSpec store = Stream.of(selector.storeFor(gang.leader), gang.leader.store())
                .filter(choice -> choice != null && canRunAt(gang, choice.site()))
                .findFirst()
                .orElse(null);
        if (store == null) {
            useFiles(gang);
            disband(gang);
            wake(task);
            return null;
        }
        gang.members.forEach(member -> lifecycle.place(member, store));
        if (gang.members.stream().anyMatch(lifecycle.installations()::holdBack)) {
            disband(gang);
            return null;
        }
        wake(task);
        return gang.leader;
    }

    /** The tasks that are reached from this one through streams. The test is given a task that is reached, and a stream of its. */
    private Set<Integer> connected(int first, BiPredicate<Integer, Integer> follows) {
        Set<Integer> found = new LinkedHashSet<>(List.of(first));
        Deque<Integer> pending = new ArrayDeque<>(found);
        for (Integer task = pending.poll(); task != null; task = pending.poll()) {
            for (int file : streams.get(task)) {
                if (follows.test(task, file)) {
                    Stream.of(graph.producer(file), graph.readers(file)[0])
                            .filter(found::add)
                            .forEach(pending::add);
                }
            }
        }
        return found;
    }

    /** A version that was made as a file is read as one. A writer that is done runs again if its version was a stream. */
    private boolean canBePiped(int file, int member) {
        int writer = graph.producer(file);
        int reader = graph.readers(file)[0];
        TaskInstance other = tasks.first(member == writer ? reader : writer);
        return !stored.get(file)
                && graph.readers(file).length == 1
                && tasks.of(writer).size() == 1
                && tasks.of(reader).size() == 1
                && (!catalog.isKnown(file) || catalog.version(file).isStream())
                && other.gang == null
                && switch (other.state()) {
                    case BLOCKED, BACKING_OFF -> true;
                    case DONE -> member == reader;
                    default -> false;
                };
    }

    private boolean isReady(int task, Set<Integer> pipes) {
        long unsettledWriters = writersOf(task, pipes)
                .filter(writer -> !tasks.isSettled(writer))
                .count();
        boolean aboutToBeJudged = tasks.areParentsSettled(task) && reused.isPossible(task);
        return tasks.unsettledParents(task) == unsettledWriters
                && !aboutToBeJudged
                && tasks.first(task).state() != TaskState.BACKING_OFF
                && !lifecycle.awaitsUploads(task);
    }

    private Stream<Integer> writersOf(int task, Set<Integer> pipes) {
        return streams.get(task).stream()
                .filter(pipes::contains)
                .map(graph::producer)
                .filter(writer -> writer != task)
                .distinct();
    }

    /** The instance leads unless it reads a pipe, so that a leader which was moved takes its gang along. */
    private Gang enlist(TaskInstance instance, Set<Integer> members, Set<Integer> pipes) {
        Set<TaskInstance> ordered = new LinkedHashSet<>();
        addAfterWriters(instance.task(), pipes, ordered);
        members.forEach(task -> addAfterWriters(task, pipes, ordered));
        for (int file : pipes) {
            TaskInstance writer = tasks.first(graph.producer(file));
            if (writer.state() == TaskState.DONE) {
                writer.redo = new Redo(Redo.Cause.STREAM_NEEDED, file);
                writer.enter(TaskState.BLOCKED);
            }
        }
        Gang gang = new Gang(
                ordered.iterator().next(), List.copyOf(ordered), Maps.toMap(pipes, file -> steps.newId()), graph);
        for (TaskInstance member : ordered) {
            member.gang = gang;

            held.clear(member.task());
        }
        return gang;
    }

    private void addAfterWriters(int task, Set<Integer> pipes, Set<TaskInstance> ordered) {
        if (!ordered.contains(tasks.first(task))) {
            writersOf(task, pipes).forEach(writer -> addAfterWriters(writer, pipes, ordered));
            ordered.add(tasks.first(task));
        }
    }

    private boolean canRunAt(Gang gang, int site) {
        return gang.members.stream()
                .allMatch(member -> graph.mayRunAt(member.task(), site) && selector.isServed(member, site));
    }

    /** The leader must be in no queue. The members are held. */
    void disband(Gang gang) {
        for (TaskInstance member : gang.members) {
            member.gang = null;
            held.set(member.task());
        }
    }

    /** For a member whose attempt counts, well or ill. It is too late to reuse it, though its inputs were never compared. */
    void ruleOutReuse(TaskInstance member) {
        reused.ruleOut(member.task());
    }

    /** For a disbanded gang whose members are not to run again, since all have succeeded or one has failed for good. */
    void release(Gang gang) {
        gang.members.forEach(member -> held.clear(member.task()));
    }

    /** Call it when something has changed for a task. Those that are held and share streams with it then try again. */
    void wake(int task) {
        if (!held.isEmpty() && streams.containsKey(task)) {
            steps.next(() -> connected(task, (member, file) -> true).forEach(this::resume));
        }
    }

    private void resume(int task) {
        if (held.get(task) && tasks.areParentsSettled(task) && !reused.isPossible(task)) {
            held.clear(task);
            tasks.of(task).stream()
                    .filter(instance -> instance.state() == TaskState.BLOCKED)
                    .toList()
                    .forEach(lifecycle::gather);
        }
    }
}
