package dev.farflow.internal.placement;

/**
 * How to plan.
 *
 * @param strategy one of {@link Planner#strategies()}
 * @param slack how much slower than its fastest plan {@code auto} may be to save bytes, as a fraction
 * @param repeat whether {@code auto} may run a repeatable task at several sites
 */
public record PlanOptions(String strategy, long seed, double slack, boolean repeat) {
    public static final double DEFAULT_SLACK = 0.02;
    public static final String DEFAULT_STRATEGY = Auto.NAME;
    public static final long DEFAULT_SEED = 1;

    public PlanOptions(String strategy, long seed) {
        this(strategy, seed, DEFAULT_SLACK, true);
    }

    public PlanOptions withSlack(double fraction) {
        return new PlanOptions(strategy, seed, fraction, repeat);
    }

    public PlanOptions withRepeat(boolean allowed) {
        return new PlanOptions(strategy, seed, slack, allowed);
    }
}
