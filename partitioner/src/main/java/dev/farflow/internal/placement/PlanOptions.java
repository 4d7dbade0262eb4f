package dev.farflow.internal.placement;

/**
 * How to plan.
 *
 * @param strategy one of {@link Planner#strategies()}
 */
public record PlanOptions(String strategy, long seed) {
    public static final String DEFAULT_STRATEGY = StripMetis.NAME;
    public static final long DEFAULT_SEED = 1;
}
