package dev.farflow.internal.core.task;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.protocol.Wire;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The attempts that have been ordered. Each keeps its slots until it ends, even if its instance has been withdrawn. */
public final class RunningAttempts {
    private record Attempt(
            TaskInstance instance,
            ClusterNode node,
            boolean isInstancesFirst,
            @Nullable Gang gang) {}

    private final TaskGraph graph;
    private final TaskTable tasks;
    private final ReplicaCatalog catalog;
    private final Dispatcher dispatcher;
    private final StepQueue steps;
    private final Map<Long, Attempt> underWay = new LinkedHashMap<>();
    private final SetMultimap<ClusterNode, Long> byNode = LinkedHashMultimap.create();
    /** By site, when an attempt last succeeded there. */
    private final double[] lastSuccess;

    public RunningAttempts(RunState state, Dispatcher dispatcher) {
        this.graph = state.graph();
        this.tasks = state.tasks();
        this.catalog = state.catalog();
        this.steps = state.steps();
        this.dispatcher = dispatcher;
        lastSuccess = new double[state.cluster().topology().siteCount()];
        Arrays.fill(lastSuccess, Double.NEGATIVE_INFINITY);
    }

    /** Starts an instance that has its slots and its inputs, with the rest of its gang. */
    void start(TaskInstance instance) {
        Gang gang = instance.gang;
        if (gang == null) {
            start(instance, instance.node().capacity().sharedSlots(instance.demand()), Map.of());
            return;
        }
        for (TaskInstance member : gang.members) {
            if (!member.leadsGang()) {
                // The leader has taken these steps for it.
                List.of(TaskState.GATHERING, TaskState.QUEUED, TaskState.STAGING)
                        .forEach(member::enter);
                member.bind(instance.node());
            }
            start(
                    member,
                    0,
                    Map.copyOf(Maps.filterKeys(
                            gang.pipes,
                            file -> graph.producer(file) == member.task() || graph.readers(file)[0] == member.task())));
            gang.attempts.add(member.attempt);
        }
    }

    private void start(TaskInstance instance, int behind, Map<Integer, Long> pipes) {
        instance.enter(TaskState.RUNNING);
        ClusterNode node = instance.node();
        instance.attempt = steps.newId();
        underWay.put(instance.attempt, new Attempt(instance, node, !instance.started, instance.gang));
        byNode.put(node, instance.attempt);
        node.started(steps.now());

        instance.started = true;
        instance.startedAt =
                steps.now() + (behind == 0 ? 0 : node.capacity().pipeline().waitSeconds());
        steps.emit(new Action.Start(
                instance.attempt,
                node.spec(),
                instance.task(),
                tasks.countAttempts(instance.task(), 1),
                versionsRead(instance.task(), pipes),
                readInPlace(instance.task(), node, pipes),
                pipes,
                instance.isolated,
                behind,
                instance.redo));
    }

    /** What comes through a pipe has no version yet. */
    private List<Version> versionsRead(int task, Map<Integer, Long> pipes) {
        return Arrays.stream(graph.reads(task))
                .mapToObj(file -> pipes.containsKey(file) ? Version.ofStream("") : catalog.version(file))
                .toList();
    }

    private Set<Integer> readInPlace(int task, ClusterNode node, Map<Integer, Long> pipes) {
        return Arrays.stream(graph.reads(task))
                .filter(file ->
                        !pipes.containsKey(file) && !catalog.isIn(file, node.store()) && catalog.needsStaging(file))
                .boxed()
                .collect(Collectors.toUnmodifiableSet());
    }

    /** The gang of an attempt that is under way, if it has one. Its end is then for {@link #memberEnded}. */
    public @Nullable Gang gangOf(long id) {
        Attempt attempt = underWay.get(id);
        return attempt == null ? null : attempt.gang();
    }

    /**
     * Stops the other members at the first failure, and frees the gang's slots at the last end.
     *
     * @return whether all have ended, and the members still wait for that
     */
    public boolean memberEnded(Gang gang, Event.AttemptEnded end) {
        ClusterNode node = requireNonNull(underWay.get(end.id())).node();
        boolean hadFailed = gang.firstFailure().isPresent();
        gang.ends.putIfAbsent(end.id(), end);
        if (!hadFailed && gang.firstFailure().isPresent()) {
            gang.attempts.stream()
                    .filter(id -> !gang.ends.containsKey(id))
                    .forEach(id -> steps.emit(new Action.Stop(id, node.spec())));
        }
        if (gang.ends.size() < gang.attempts.size()) {
            return false;
        }
        for (long id : gang.attempts) {
            underWay.remove(id);
            byNode.remove(node, id);
        }
        dispatcher.release(node, gang.demand);
        if (gang.firstFailure().isEmpty()) {
            lastSuccess[node.site()] = steps.now();
        }
        return gang.equals(gang.leader.gang);
    }

    /** Frees an attempt's slots. Returns its instance, if that still waits for it. */
    public @Nullable TaskInstance ended(Event.AttemptEnded end) {
        Attempt attempt = underWay.remove(end.id());
        if (attempt == null) {
            return null;
        }
        TaskInstance instance = attempt.instance();
        byNode.remove(attempt.node(), end.id());
        dispatcher.release(attempt.node(), instance.demand());
        if (end.outcome() == Wire.AttemptOutcome.SUCCEEDED) {
            attempt.node().capacity().pipeline().succeeded(end.seconds());
            lastSuccess[attempt.node().site()] = steps.now();
        } else {
            attempt.node().capacity().pipeline().reset();
        }
        if (instance.state() != TaskState.RUNNING || instance.attempt != end.id()) {
            return null;
        }
        if (end.outcome() == Wire.AttemptOutcome.HANDED_BACK) {
            tasks.countAttempts(instance.task(), -1);
            instance.started = !attempt.isInstancesFirst();
        }
        return instance;
    }

    void stopAll() {
        underWay.forEach(
                (id, attempt) -> steps.emit(new Action.Stop(id, attempt.node().spec())));
    }

    /** The instances that wait for an attempt on the node. */
    public List<TaskInstance> on(ClusterNode node) {
        return byNode.get(node).stream()
                .map(id -> Map.entry(id, requireNonNull(underWay.get(id)).instance()))
                .filter(attempt -> attempt.getValue().state() == TaskState.RUNNING
                        && attempt.getValue().attempt == attempt.getKey())
                .map(Map.Entry::getValue)
                .toList();
    }

    /** For a lost node. Whatever it reports of its attempts later is ignored. */
    public void forgetOn(ClusterNode node) {
        byNode.removeAll(node).forEach(underWay::remove);
    }

    public int countOn(ClusterNode node) {
        return byNode.get(node).size();
    }

    public double lastSuccessAt(int site) {
        return lastSuccess[site];
    }

    public List<TaskInstance> instances() {
        return underWay.values().stream().map(Attempt::instance).toList();
    }

    public boolean isEmpty() {
        return underWay.isEmpty();
    }

    /** Without those that were sent ahead and still wait on their nodes. */
    public int running() {
        return Math.max(
                0,
                underWay.size()
                        - byNode.keySet().stream()
                                .mapToInt(node -> node.capacity().tasksAhead())
                                .sum());
    }
}
