package dev.farflow.api;

import dev.farflow.internal.facade.PlanningChoices;
import dev.farflow.internal.facade.SiteList;
import dev.farflow.internal.placement.PlanOptions;
import java.util.Map;

/** How workflows are placed on some sites. Immutable. Planning runs no task, changes none of your files and contacts no site. */
public interface Planning {

    /** With the strategy {@code auto}, and the command line's default seed and slack. */
    static Planning on(Sites sites) {
        return new PlanningChoices(
                ((SiteList) sites).platform(), new PlanOptions(PlanOptions.DEFAULT_STRATEGY, PlanOptions.DEFAULT_SEED));
    }

    /** A built-in strategy's name, or that of a {@link dev.farflow.api.strategy.PlacementStrategy}. */
    Planning withStrategy(String name);

    Planning withSeed(long seed);

    /** How much slower than its fastest plan {@code auto} may be to save bytes, as a fraction below 1 such as 0.05. */
    Planning withSlack(double fraction);

    /** Whether {@code auto} may run a repeatable task at several sites in place of sending its outputs. By default it may. */
    Planning withRepeats(boolean allowed);

    /**
     * Places every task.
     *
     * @throws FarflowException if the workflow is wrong or does not fit the sites
     */
    Forecast plan(Flow flow);

    /**
     * Predicts what a placement of your own would cost.
     *
     * @param placement by task id, the site's name
     * @throws FarflowException also if a task is left out, or put where it may not run
     */
    Forecast simulate(Flow flow, Map<String, String> placement);
}
