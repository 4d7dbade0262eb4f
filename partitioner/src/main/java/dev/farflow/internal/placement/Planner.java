package dev.farflow.internal.placement;

import dev.farflow.api.strategy.PlacementStrategy;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.workflow.BadInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Makes a plan by the strategy that the user names. */
public final class Planner {
    private static final List<Strategy> STRATEGIES = List.of(
            new Strategy(RandomPlacement.NAME, (problem, options) -> RandomPlacement.plan(problem, options.seed())),
            new Strategy(Locality.NAME, (problem, options) -> Locality.plan(problem)),
            new Strategy(StripMetis.NAME, (problem, options) -> StripMetis.plan(problem, options.seed())),
            new Strategy(MultiConstraint.NAME, (problem, options) -> MultiConstraint.plan(problem, options.seed())),
            new Strategy(Auto.NAME, (problem, options) -> Auto.plan(problem, options, List.of())));

    private static final double MEASUREMENT_ERROR = 0.08;

    private record Strategy(String name, BiFunction<Problem, PlanOptions, Plan> planning) {}

    private Planner() {}

    /** The names of the built-in strategies, then those of the plug-ins. */
    public static List<String> strategies() {
        return all().map(Strategy::name).toList();
    }

    private static Stream<Strategy> all() {
        Map<String, Strategy> byName = new LinkedHashMap<>();
        STRATEGIES.forEach(strategy -> byName.put(strategy.name(), strategy));
        try {
            for (PlacementStrategy plugin : ServiceLoader.load(PlacementStrategy.class)) {
                String name = plugin.name();
                Strategy strategy = new Strategy(
                        name,
                        (problem, options) ->
                                GivenPlacement.plan(name, problem, plugin.place(new DagView(problem), options.seed())));
                if (byName.putIfAbsent(name, strategy) != null) {
                    throw new BadInputException(plugin.getClass().getName() + " takes the name of another strategy, "
                            + Spelling.quote(name));
                }
            }
        } catch (ServiceConfigurationError e) {
            throw new BadInputException("a plugged-in strategy cannot be loaded: " + e.getMessage());
        }
        return byName.values().stream();
    }

    /**
     * Places every task at a site that its pin and its demand allow.
     *
     * @throws BadInputException if the strategy is unknown, or needs METIS and cannot load it
     */
    public static Plan plan(Problem problem, PlanOptions options) {
        String name = options.strategy();
        Plan plan = all().filter(strategy -> strategy.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "unknown strategy " + Spelling.quote(name) + Spelling.suggest(name, strategies())))
                .planning()
                .apply(problem, options);
        return ReplicaAffinity.apply(problem, StreamAffinity.apply(problem, plan));
    }

    /**
     * Plans the rest of a run with {@code auto}, keeping the current sites unless it finds better ones. The slack is
     * widened, because times estimated from a few measurements are too rough to spend bytes on a small gain.
     */
    public static Plan replan(Problem problem, PlanOptions options, int[] currentSites) {
        PlanOptions lenient = options.withSlack(options.slack() + MEASUREMENT_ERROR);
        return ReplicaAffinity.apply(
                problem, StreamAffinity.apply(problem, Auto.plan(problem, lenient, List.of(currentSites))));
    }

    public static boolean canReplan(String strategy) {
        return strategy.equals(Auto.NAME);
    }
}
