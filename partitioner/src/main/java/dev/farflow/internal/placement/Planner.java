package dev.farflow.internal.placement;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.workflow.BadInputException;
import java.util.List;
import java.util.function.BiFunction;

/** Makes a plan by the strategy that the user names. */
public final class Planner {
    private static final List<Strategy> STRATEGIES = List.of(
            new Strategy(RandomPlacement.NAME, RandomPlacement::plan),
            new Strategy(Locality.NAME, (problem, seed) -> Locality.plan(problem)),
            new Strategy(StripMetis.NAME, StripMetis::plan));

    private record Strategy(String name, BiFunction<Problem, Long, Plan> planning) {}

    private Planner() {}

    public static List<String> strategies() {
        return STRATEGIES.stream().map(Strategy::name).toList();
    }

    /**
     * Places every task at a site that its pin and its demand allow.
     *
     * @throws BadInputException if the strategy is unknown, or needs METIS and cannot load it
     */
    public static Plan plan(Problem problem, PlanOptions options) {
        String name = options.strategy();
        return STRATEGIES.stream()
                .filter(strategy -> strategy.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "unknown strategy " + Spelling.quote(name) + Spelling.suggest(name, strategies())))
                .planning()
                .apply(problem, options.seed());
    }
}
