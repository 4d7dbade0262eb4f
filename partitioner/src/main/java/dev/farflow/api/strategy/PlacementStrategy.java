package dev.farflow.api.strategy;

import java.util.Map;

/**
 * Chooses a site for each task. List your class, which needs a public constructor without parameters, in {@code
 * META-INF/services/dev.farflow.api.strategy.PlacementStrategy}.
 */
public interface PlacementStrategy {
    /** What users ask for. The name of a built-in strategy cannot be taken. */
    String name();

    /** By task id, one of the task's {@linkplain Dag.Task#allowedSites allowed sites}. Farflow chooses the nodes. */
    Map<String, String> place(Dag dag, long seed);
}
