package dev.farflow.internal.core.task;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.reuse.FoundResult;
import dev.farflow.internal.core.reuse.LastSuccess;
import dev.farflow.internal.core.reuse.RecoveredState;
import dev.farflow.internal.core.reuse.ReuseRule;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Settles the tasks that the {@link ReuseRule} lets this run reuse. */
public final class ReusedTasks {
    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final StepQueue steps;
    private final Map<Integer, LastSuccess> candidates = new HashMap<>();
    private final Map<Integer, FoundResult> results = new HashMap<>();
    private final Map<Integer, Map<Integer, FoundResult>> published = new HashMap<>();

    /** A candidate is judged only once: after that, the outputs that it names may have been removed. */
    private final BitSet judged = new BitSet();

    public ReusedTasks(RunState state) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.steps = state.steps();
    }

    void add(RecoveredState past) {
        candidates.putAll(past.candidates());
        results.putAll(past.results());
        published.putAll(past.published());
    }

    /** Whether the task may yet turn out not to need running. */
    boolean isPossible(int task) {
        return !judged.get(task) && candidates.containsKey(task) && !tasks.isCancelled(task);
    }

    /** For a task that runs before its inputs are known, since one comes through a pipe. */
    void ruleOut(int task) {
        judged.set(task);
    }

    /** Call it once the task's parents have settled. Says whether the task is now settled too. */
    boolean tryReusing(int task) {
        if (!isPossible(task)) {
            return false;
        }
        judged.set(task);
        LastSuccess last = requireNonNull(candidates.get(task));
        ReuseRule.Decision decision = ReuseRule.judge(
                graph,
                task,
                last,
                catalog::version,
                awaited -> tasks.hasRun(awaited) ? ReuseRule.Decision.RUN : ReuseRule.Decision.REUSE);
        if (decision != ReuseRule.Decision.REUSE) {
            return false;
        }
        int[] writes = graph.writes(task);
        for (int i = 0; i < writes.length; i++) {
            int file = writes[i];
            catalog.setVersion(file, last.outputs().get(i));
            cluster.topology().findSite(last.site()).ifPresent(site -> catalog.setNative(file, site, true));
            findDelivered(file, cluster.homeFolder(), results.get(file));
            published
                    .getOrDefault(file, Map.of())
                    .forEach((store, found) -> findDelivered(file, cluster.store(store), found));
            steps.touch(file);
        }
        tasks.of(task).forEach(instance -> instance.enter(TaskState.DONE));
        tasks.setSettled(task, true);
        return true;
    }

    private void findDelivered(int file, StoreSpec place, @Nullable FoundResult found) {
        Version version = catalog.version(file);
        if (found == null || !found.standsFor(version)) {
            return;
        }
        boolean inFolder = place.kind() == StoreSpec.Kind.USER;
        catalog.setDelivered(file, place.id());
        if (found.holds(version)) {
            catalog.setReplica(file, place.id(), true);
            if (!found.digest().equals(found.deliveredDigest())) {
                steps.emit(
                        inFolder
                                ? new Action.RecordDelivery(file, version)
                                : new Action.RecordPublication(file, version, place, true));
            }
        } else {
            String subject = graph.path(file) + (inFolder ? "" : " in " + place.name());
            steps.remark(
                    Remark.Kind.EDIT_NOT_USED,
                    subject,
                    subject + " has been edited since it was made, and is left so"
                            + (graph.readers(file).length == 0
                                    ? ""
                                    : ", but the edit is not used: tasks read the version that was made")
                            + "; delete it to get the task's own back");
        }
    }

    /** If the task was reused: the store in which it left its outputs, unless this run has been able to look into it. */
    Optional<StoreSpec> untriedStore(int task) {
        LastSuccess last = candidates.get(task);
        if (last == null || tasks.first(task).started) {
            return Optional.empty();
        }
        return cluster.topology().findSite(last.site()).stream()
                .mapToObj(cluster::poolsAt)
                .flatMap(List::stream)
                .flatMap(pool -> pool.spec().stores().stream().filter(pool::isUntried))
                .map(cluster::store)
                .filter(store -> !store.durable() && store.name().equals(last.node()))
                .findFirst();
    }

    public Optional<LastSuccess> lastSuccess(int task) {
        return Optional.ofNullable(candidates.get(task));
    }
}
