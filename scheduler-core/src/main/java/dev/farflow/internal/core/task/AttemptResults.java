package dev.farflow.internal.core.task;

import com.google.common.primitives.Ints;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.Redo;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.TrafficCounter;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.protocol.Wire;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides what follows from an attempt's end: its task settles, is tried again, or fails. */
public final class AttemptResults {
    private static final int MOST_SYSTEM_FAULTS = 5;
    /** A task may be what ends its nodes, so it cannot be tried for ever. */
    private static final int MOST_LOST_NODES = 12;
    /** A node that ran out of memory counts as so many. */
    private static final int OUT_OF_MEMORY_WEIGHT = 4;

    /** A member's time includes its waits for the others, so even a timeout may be no fault of its own. */
    private static final Set<Wire.AttemptOutcome> MAY_BE_DUE_TO_PIPES =
            EnumSet.of(Wire.AttemptOutcome.UNSTREAMABLE, Wire.AttemptOutcome.TIMED_OUT);

    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final StepQueue steps;
    private final Lifecycle lifecycle;
    private final TransferScheduler transfers;
    private final TrafficCounter traffic;
    private final Durations durations;
    private double taskSeconds;
    private double repeatSeconds;

    public AttemptResults(
            RunState state,
            Lifecycle lifecycle,
            TransferScheduler transfers,
            TrafficCounter traffic,
            Durations durations) {
        this.durations = durations;
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.steps = state.steps();
        this.lifecycle = lifecycle;
        this.transfers = transfers;
        this.traffic = traffic;
    }

    public void judge(TaskInstance instance, Event.AttemptEnded end) {
        if (end.outcome() == Wire.AttemptOutcome.SUCCEEDED) {
            succeed(instance, end);
            return;
        }
        if (end.outcome() != Wire.AttemptOutcome.HANDED_BACK) {
            steps.emit(new Action.RecordFailure(instance.task(), instance.node().spec(), end));
        }
        if (lifecycle.isHalted()) {
            instance.enter(TaskState.BLOCKED);
            return;
        }
        // With copies of its own, the next attempt can neither suffer from a neighbour nor blame one.
        instance.isolated |= end.outcome() == Wire.AttemptOutcome.SPOILED_INPUT
                || end.outcome() == Wire.AttemptOutcome.CHANGED_INPUT;
        switch (end.outcome()) {
            case COMMAND_FAILED -> blameCommand(instance, end, Failure.Kind.COMMAND);
            case BAD_OUTPUT, CHANGED_INPUT -> blameCommand(instance, end, Failure.Kind.TASK);
            case TIMED_OUT -> blameCommand(instance, end, Failure.Kind.TIMEOUT);
            case SPOILED_INPUT -> blameInput(instance, end);
            case HANDED_BACK -> lifecycle.gather(instance);
            default -> blameSystem(instance, end);
        }
    }

    /**
     * For a gang whose attempts have all ended. Says whether all have succeeded, so that each can be judged alone.
     * Otherwise none counts, and only the first failure uses up a retry.
     */
    public boolean judge(Gang gang) {
        lifecycle.gangs.disband(gang);
        Event.AttemptEnded failure = gang.firstFailure().orElse(null);
        if (failure == null) {
            gang.members.forEach(lifecycle.gangs::ruleOutReuse);
            lifecycle.gangs.release(gang);
            return true;
        }
        Optional<Event.AttemptEnded> ofPipes = gang.ends.values().stream()
                .filter(end -> MAY_BE_DUE_TO_PIPES.contains(end.outcome()))
                .findFirst();
        Event.AttemptEnded decisive = ofPipes.orElse(failure);
        TaskInstance culprit = gang.memberOf(decisive);
        String id = graph.task(culprit.task()).id();
        for (Event.AttemptEnded end : gang.ends.values()) {
            if (end.id() != decisive.id()) {
                discard(gang.memberOf(end), end, "it ran together with " + id + ", which did not succeed");
            }
        }
        if (ofPipes.isPresent()) {
            discard(culprit, decisive, decisive.cause());
            lifecycle.gangs.useFiles(gang);
            if (!lifecycle.isHalted()) {
                steps.tell("task " + id + " did not succeed with a pipe: " + decisive.cause()
                        + "; trying again with a file");
            }
        } else {
            lifecycle.gangs.ruleOutReuse(culprit);
            judge(culprit, decisive);
        }
        if (culprit.state() == TaskState.FAILED) {
            lifecycle.gangs.release(gang);
            steps.tell("task " + id + " ran with a pipe, which cannot be read twice, sought in or measured;"
                    + " if it needs a file there, do not declare a stream");
        }
        lifecycle.gangs.wake(culprit.task());
        return false;
    }

    private void discard(TaskInstance member, Event.AttemptEnded end, String why) {
        boolean failedToo = end.exitCode() != 0 || end.folder() != null;
        steps.emit(new Action.RecordFailure(member.task(), member.node().spec(), failedToo ? end : end.discarded(why)));
        member.enter(TaskState.BLOCKED);
    }

    /** For an instance whose node was lost while it ran. It costs none of the task's retries. */
    public void interrupted(TaskInstance instance, Event.NodeLost loss) {
        if (instance.state() != TaskState.RUNNING) {
            // It has been withdrawn with another member of its gang.
            return;
        }
        boolean expired = instance.node().secondsLeft(steps.now()) <= 0;
        if (expired && instance.gang != null) {
            lifecycle.gangs.useFiles(instance.gang);
        } else if (expired) {
            durations.cutOff(instance);
        }
        instance.lostNodes += loss.outOfMemory() ? OUT_OF_MEMORY_WEIGHT : 1;
        if (instance.lostNodes < MOST_LOST_NODES) {
            lifecycle.move(instance, instance.store());
        } else {
            String cause = "its node was lost again and again while it ran, at last since " + loss.cause();
            lifecycle.fail(
                    instance,
                    Failure.ofTask(
                            Failure.Kind.SYSTEM,
                            describe(instance, cause),
                            graph.task(instance.task()).id()));
        }
    }

    private void blameCommand(TaskInstance instance, Event.AttemptEnded end, Failure.Kind kind) {
        int retries = graph.task(instance.task()).policy().retries();
        if (instance.commandFailures++ < retries) {
            steps.tell(describe(instance, end.cause()) + "; retry " + instance.commandFailures + " of " + retries);
            lifecycle.gather(instance);
        } else {
            fail(instance, kind, end.cause(), end);
        }
    }

    /** An attempt finds only one bad replica, so it may take as many attempts as its inputs can have replicas. */
    private void blameInput(TaskInstance instance, Event.AttemptEnded end) {
        if (instance.spoiledInputs++ < (long) graph.reads(instance.task()).length * cluster.storeCount()) {
            tryAgain(instance, end);
        } else {
            blameSystem(instance, end);
        }
    }

    private void blameSystem(TaskInstance instance, Event.AttemptEnded end) {
        if (++instance.systemFaults >= MOST_SYSTEM_FAULTS) {
            fail(instance, Failure.Kind.SYSTEM, end.cause(), end);
        } else {
            tryAgain(instance, end);
        }
    }

    private void tryAgain(TaskInstance instance, Event.AttemptEnded end) {
        steps.tell(describe(instance, end.cause()) + "; trying again");
        instance.enter(TaskState.BACKING_OFF);
        int generation = instance.generation();
        steps.backOff(instance.systemFaults, () -> {
            if (instance.generation() == generation) {
                lifecycle.gather(instance);
            }
        });
    }

    private void fail(TaskInstance instance, Failure.Kind kind, String cause, Event.AttemptEnded end) {
        lifecycle.fail(
                instance,
                new Failure(
                        kind,
                        describe(instance, cause),
                        graph.task(instance.task()).id(),
                        end.exitCode(),
                        end.logTail()));
    }

    private String describe(TaskInstance instance, String cause) {
        return "task " + graph.task(instance.task()).id() + " failed at site "
                + cluster.topology().name(instance.site()) + " (node "
                + instance.node().name() + "): " + cause;
    }

    private void succeed(TaskInstance instance, Event.AttemptEnded end) {
        int task = instance.task();
        int[] writes = graph.writes(task);
        int[] changed = IntStream.range(0, writes.length)
                .filter(i -> !catalog.isCurrent(writes[i], end.outputs().get(i)))
                .toArray();
        boolean again = tasks.isSettled(task);
        if (again && tasks.hasRun(task) && changed.length > 0 && tasks.of(task).size() > 1) {
            rejectRepeat(instance, writes[changed[0]], end);
            return;
        }
        boolean copy = again && tasks.hasRun(task) && !instance.succeeded;
        Set<Integer> formerStreams = again ? streamsAmong(writes) : Set.of();
        record(instance, end, copy);
        for (int i : changed) {
            replace(writes[i], end.outputs().get(i));
        }
        for (int file : writes) {
            catalog.setReplica(
                    file, instance.store().id(), !catalog.version(file).isStream());

            catalog.setNative(file, instance.site(), true);
        }
        traffic.executed(task, instance.node().spec());
        lifecycle.upload(task, instance.site());
        int[] waiters = again && !copy ? graph.waiters(task) : new int[0];
        if (again) {
            Arrays.stream(changed).forEach(i -> redoReaders(writes[i], formerStreams.contains(writes[i])));
            redo(waiters, new Redo(Redo.Cause.AWAITED_RAN, task));
        } else {
            tasks.setSettled(task, true);
        }
        if (!again || changed.length > 0 || waiters.length > 0) {
            lifecycle.settled(task);
        }
        Arrays.stream(writes).forEach(transfers::review);
    }

    private Set<Integer> streamsAmong(int[] files) {
        return Arrays.stream(files)
                .filter(file -> catalog.version(file).isStream())
                .boxed()
                .collect(Collectors.toSet());
    }

    private void record(TaskInstance instance, Event.AttemptEnded end, boolean copy) {
        instance.enter(TaskState.DONE);
        instance.succeeded = true;
        tasks.setRun(instance.task());
        double coreSeconds = instance.demand().cores() * end.seconds();
        taskSeconds += coreSeconds;
        repeatSeconds += copy ? coreSeconds : 0;
        steps.emit(new Action.RecordExecution(
                instance.task(),
                instance.node().spec(),
                catalog.versions(graph.reads(instance.task())),
                end.outputs(),
                end.seconds(),
                copy,
                end.id(),
                end.usage()));
    }

    private void rejectRepeat(TaskInstance instance, int differing, Event.AttemptEnded end) {
        if (tasks.hasFailed(instance.task())) {
            instance.enter(TaskState.FAILED);
        } else {
            fail(
                    instance,
                    Failure.Kind.TASK,
                    "it is marked repeatable, but its copies of " + graph.path(differing)
                            + " differ. Nothing has read this copy; take the mark off, or use --no-repeat",
                    end);
        }
        lifecycle.halt();
    }

    private void replace(int file, @Nullable Version version) {
        catalog.holders(file)
                .mapToObj(cluster::nodeOn)
                .filter(Objects::nonNull)
                .forEach(node ->
                        steps.emit(new Action.Remove(node.spec(), node.spec().store(), catalog.key(file))));
        catalog.setVersion(file, version);
    }

    /** Takes back everything that descends from a file's old version, so that no result mixes the two. */
    private void redoReaders(int file, boolean wasStream) {
        // The reader at the pipe's other end has read the new version, and is judged next.
        int[] readers = Arrays.stream(graph.readers(file))
                .filter(reader ->
                        !catalog.version(file).isStream() || tasks.first(reader).state() != TaskState.RUNNING)
                .toArray();
        if (!wasStream && readers.length > 0) {
            steps.tell(graph.path(file) + " came out different; the tasks that descend from it run again");
        } else if (Arrays.stream(readers).anyMatch(tasks::isSettled)) {
            steps.tell(graph.path(file)
                    + " was a stream, and has been written again; the tasks that descend from it run again");
        }
        redo(readers, new Redo(Redo.Cause.ANCESTOR_DIFFERS, file));
    }

    /** Takes back these tasks, and all that read from them or wait for them. */
    private void redo(int[] roots, Redo why) {
        Deque<Integer> stale = new ArrayDeque<>(Ints.asList(roots));
        for (Integer task = stale.poll(); task != null; task = stale.poll()) {
            lifecycle.withdrawAll(task);
            if (tasks.isSettled(task)) {
                tasks.setSettled(task, false);
                tasks.of(task).forEach(instance -> instance.redo = why);
                Arrays.stream(graph.writes(task)).forEach(output -> replace(output, null));
                stale.addAll(Ints.asList(graph.children(task)));
            }
        }
    }

    public Outcome.Work work() {
        return new Outcome.Work(taskSeconds, repeatSeconds);
    }
}
