package dev.farflow.internal.core;

import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.FetchPolicy;
import dev.farflow.internal.core.task.Lifecycle;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.core.task.TaskState;
import dev.farflow.internal.core.task.TaskTable;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps a run going when disks fill up. */
record FullStores(
        RunState state, StoreEviction eviction, Lifecycle lifecycle, Dispatcher dispatcher, FetchPolicy fetching) {
    void diskFull(int store) {
        ClusterNode node = state.cluster().nodeOn(store);
        if (node == null) {
            return;
        }
        state.steps().tell("the disk of node " + node.name() + " is full; evicting what is no longer needed");
        eviction.diskFull(node);
        fetching.fetchLateAt(node.site());
        Set<TaskState> fetchingStates = EnumSet.of(TaskState.BLOCKED, TaskState.GATHERING, TaskState.STAGING);
        lifecycle.restart(instance -> instance.site() == node.site() && fetchingStates.contains(instance.state()));
    }

    /**
     * For when nothing is under way, yet tasks are queued at full nodes. It drops cached copies, or else runs a task
     * that frees room, or else moves the tasks to other nodes, or else fails the run. Says whether it did any of these.
     */
    boolean breakDeadlock() {
        List<ClusterNode> full = eviction.fullNodes();
        if (full.isEmpty() || lifecycle.isHalted() || dispatcher.isEmpty()) {
            return false;
        }
        if (full.stream().anyMatch(eviction::dropCachedCopies)
                || full.stream().anyMatch(this::runALastReader)
                || moveQueuedTasks()) {
            return true;
        }
        state.steps()
                .fail(
                        Failure.of(
                                Failure.Kind.SYSTEM,
                                "no node has room for the remaining tasks: the store of "
                                        + full.stream().map(ClusterNode::name).collect(Collectors.joining(", "))
                                        + " is full of files that are still needed; give it more room, and the same command carries on"));
        lifecycle.halt();
        return true;
    }

    private boolean runALastReader(ClusterNode node) {
        TaskTable tasks = state.tasks();
        Optional<TaskInstance> lastReader = Arrays.stream(state.catalog().filesIn(node.store()))
                .filter(file ->
                        tasks.unfinishedReaders(file) == 1 && !state.graph().isInput(file))
                .flatMap(file -> Arrays.stream(state.graph().readers(file)))
                .mapToObj(task -> tasks.at(task, node.site()))
                .filter(instance ->
                        instance != null && instance.state() == TaskState.QUEUED && node.fits(instance.demand()))
                .findFirst();
        lastReader.ifPresent(instance -> lifecycle.force(instance, node));
        return lastReader.isPresent();
    }

    private boolean moveQueuedTasks() {
        List<ClusterNode> open =
                state.cluster().workers().filter(dispatcher::takesWork).toList();
        boolean moved = false;
        for (TaskInstance instance : state.tasks()
                .all()
                .filter(queued -> queued.state() == TaskState.QUEUED)
                .toList()) {
            List<ClusterNode> allowed = open.stream()
                    .filter(node ->
                            state.graph().mayRunAt(instance.task(), node.site()) && node.fits(instance.demand()))
                    // It would come straight back from a site whose jobs are too short for it.
                    .filter(node -> lifecycle.isServed(instance, node.site()))
                    .toList();
            if (!allowed.isEmpty()) {
                lifecycle.move(
                        instance,
                        allowed.get(instance.number() % allowed.size()).spec().store());
                moved = true;
            }
        }
        return moved;
    }
}
