package dev.farflow.internal.core;

import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.task.Durations;
import dev.farflow.internal.core.task.RunState;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The stores of lost nodes that are being started again on the same host, where their files should still be. Those are
 * waited for about as long as making them again would take, and for as long as no other node could make them.
 */
final class AwaitedStores {
    private static final double LEAST_SECONDS = 15;
    private static final double MOST_SECONDS = 600;

    private final RunState state;
    private final Durations durations;
    /** By store, how much longer it is waited for. */
    private final Map<Integer, Double> patience = new TreeMap<>();

    private final Set<Integer> withResults = new HashSet<>();

    AwaitedStores(RunState state, Durations durations) {
        this.state = state;
        this.durations = durations;
    }

    void add(ClusterNode lost) {
        int[] made = Arrays.stream(state.catalog().filesIn(lost.store()))
                .filter(file -> !state.graph().isInput(file))
                .toArray();
        double work = Arrays.stream(made)
                .filter(file -> state.tasks().unfinishedReaders(file) > 0
                        || state.graph().isResult(file))
                .map(state.graph()::producer)
                .distinct()
                .mapToDouble(task -> durations.expected(state.tasks().first(task), lost.site()))
                .sum();
        patience.put(lost.store(), Doubles.constrainToRange(work, LEAST_SECONDS, MOST_SECONDS));
        state.cluster().setAwaited(lost.store(), true);
        if (Arrays.stream(made).anyMatch(file -> state.graph().file(file).goal() == FileSpec.Goal.KEEP)) {
            withResults.add(lost.store());
        }
    }

    /** Returns whether it was awaited. */
    boolean remove(int store) {
        state.cluster().setAwaited(store, false);
        withResults.remove(store);
        return patience.remove(store) != null;
    }

    /** Returns the stores that have been waited for long enough. */
    List<Integer> tick(double passed) {
        if (!patience.isEmpty() && state.cluster().workers().findAny().isPresent()) {
            patience.replaceAll((store, left) -> left - passed);
        }
        return List.copyOf(Maps.filterValues(patience, left -> left <= 0).keySet());
    }

    /** Whether one holds a result that is to stay in a store, so that the run cannot yet say that it has it. */
    boolean holdResults() {
        return !withResults.isEmpty();
    }
}
