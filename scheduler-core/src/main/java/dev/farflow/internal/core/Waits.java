package dev.farflow.internal.core;

import com.google.common.collect.Ordering;
import com.google.common.primitives.Ints;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.Pool;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.task.Dispatcher;
import dev.farflow.internal.core.task.Installations;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.core.task.TaskState;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Demand;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Says in words why each unfinished task is not finished. */
public final class Waits {
    /** The state is running, waiting or failed. */
    public record Wait(String task, String state, String reason) {}

    private Waits() {}

    /** Words cost more than counts, so they are found only for the selected tasks. Those of one state come most urgent first. */
    static List<Wait> of(
            RunState state, Dispatcher dispatcher, Installations installations, Overview.Selection selection) {
        Map<String, List<TaskInstance>> selected = unfinished(state)
                .filter(instance ->
                        selection.includes(state.graph().task(instance.task()).id()))
                .collect(Collectors.groupingBy(Waits::stateOf, TreeMap::new, Collectors.toList()));
        return selected.values().stream()
                .flatMap(instances ->
                        Ordering.from(TaskInstance.MOST_URGENT_FIRST).leastOf(instances, selection.most()).stream())
                .map(instance -> new Wait(
                        state.graph().task(instance.task()).id(),
                        stateOf(instance),
                        installations.isInstalling(instance) && state.tasks().unsettledParents(instance.task()) == 0
                                ? "for site " + state.cluster().topology().name(instance.site())
                                        + " to install its software"
                                : reason(instance, state, dispatcher)))
                .toList();
    }

    static Stream<TaskInstance> unfinished(RunState state) {
        return state.tasks().all().filter(instance -> instance.isUnfinished() || instance.state() == TaskState.FAILED);
    }

    static String stateOf(TaskInstance instance) {
        return switch (instance.state()) {
            case RUNNING -> "running";
            case FAILED -> "failed";
            default -> "waiting";
        };
    }

    private static String reason(TaskInstance instance, RunState state, Dispatcher dispatcher) {
        TaskGraph graph = state.graph();
        String node = instance.store().name();
        return switch (instance.state()) {
            case BLOCKED ->
                "for "
                        + some(
                                Arrays.stream(graph.parents(instance.task()))
                                        .filter(parent -> !state.tasks().isSettled(parent)),
                                parent -> graph.task(parent).id(),
                                hasStreams(graph, instance.task())
                                        ? "the tasks with which it shares streams"
                                        : "its parents' outputs to be uploaded, or the run to end");
            case GATHERING ->
                !state.cluster().hasWorker(instance.site())
                        ? forANode(instance, state)
                        : "for "
                                + some(
                                        Arrays.stream(graph.reads(instance.task()))
                                                .filter(file -> !state.catalog().isAtSite(file, instance.site())),
                                        graph::path,
                                        "its inputs")
                                + " to reach the site of " + node;
            case QUEUED -> whyQueued(instance, state, dispatcher);
            case STAGING -> "for its inputs to reach " + node;
            case BACKING_OFF -> "to try again after a fault of " + node;
            case RUNNING, DONE, FAILED, CANCELLED -> "on " + node;
        };
    }

    private static boolean hasStreams(TaskGraph graph, int task) {
        return Arrays.stream(Ints.concat(graph.reads(task), graph.writes(task)))
                .anyMatch(file -> graph.file(file).kind() == FileSpec.Kind.STREAM);
    }

    private static String whyQueued(TaskInstance instance, RunState state, Dispatcher dispatcher) {
        Cluster cluster = state.cluster();
        ClusterNode own = cluster.nodeOn(instance.store().id());
        if (own != null && own.isActive() && !dispatcher.takesWork(own)) {
            return "for room in the store of " + own.name();
        } else if (!cluster.hasWorker(instance.site())) {
            return forANode(instance, state);
        }
        return "for " + describe(instance.demand()) + " at site "
                + cluster.topology().name(instance.site())
                + awaitedPool(instance, cluster)
                        .map(pool -> ", or for another node there" + because(pool))
                        .orElse("");
    }

    private static String forANode(TaskInstance instance, RunState state) {
        return "for a node at site " + state.cluster().topology().name(instance.site())
                + awaitedPool(instance, state.cluster()).map(Waits::because).orElse("");
    }

    private static Optional<Pool> awaitedPool(TaskInstance instance, Cluster cluster) {
        return cluster.poolsAt(instance.site()).stream()
                .filter(pool -> pool.isWaiting() && pool.serves(instance.demand(), 0))
                .findFirst();
    }

    private static String because(Pool pool) {
        return pool.reason().isEmpty() ? "" : ": " + pool.reason();
    }

    private static String some(IntStream numbers, IntFunction<String> name, String ifNone) {
        int[] all = numbers.toArray();
        return all.length == 0
                ? ifNone
                : name.apply(all[0]) + (all.length > 1 ? " and " + (all.length - 1) + " more" : "");
    }

    private static String describe(Demand demand) {
        StringJoiner needs =
                new StringJoiner(", ").add(demand.cores() == 1 ? "a free slot" : demand.cores() + " free slots");
        if (demand.memoryBytes() > 0) {
            needs.add(Units.formatBytes(demand.memoryBytes()) + " of memory");
        }
        new TreeMap<>(demand.resources()).forEach((name, amount) -> needs.add(amount + " " + name));
        return needs.toString();
    }
}
