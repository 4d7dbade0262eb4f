package dev.farflow.internal.facade;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.farflow.api.Flow;
import dev.farflow.api.Forecast;
import dev.farflow.api.Planning;
import dev.farflow.internal.format.FileTree;
import dev.farflow.internal.placement.GivenPlacement;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

public record PlanningChoices(Platform platform, PlanOptions options) implements Planning {

    @Override
    public Planning withStrategy(String name) {
        return new PlanningChoices(platform, new PlanOptions(name, options.seed(), options.slack(), options.repeat()));
    }

    @Override
    public Planning withSeed(long seed) {
        return new PlanningChoices(
                platform, new PlanOptions(options.strategy(), seed, options.slack(), options.repeat()));
    }

    @Override
    public Planning withSlack(double fraction) {
        checkArgument(
                fraction >= 0 && fraction < 1, "the slack must be a fraction from 0 to below 1, not %s", fraction);
        return new PlanningChoices(platform, options.withSlack(fraction));
    }

    @Override
    public Planning withRepeats(boolean allowed) {
        return new PlanningChoices(platform, options.withRepeat(allowed));
    }

    @Override
    public Forecast plan(Flow flow) {
        return forecast(flow, problem -> Planner.plan(problem, options));
    }

    @Override
    public Forecast simulate(Flow flow, Map<String, String> placement) {
        return forecast(flow, problem -> GivenPlacement.plan("the placement", problem, placement));
    }

    private Forecast forecast(Flow flow, Function<Problem, Plan> planner) {
        FlowSource source = (FlowSource) flow;
        Map<String, FileTree> data = platform.sites().stream()
                .filter(site -> !site.remote() && site.data() != null)
                .collect(Collectors.toMap(Site::name, site -> FileTree.local(Path.of(requireNonNull(site.data())))));
        Set<String> warnings = new LinkedHashSet<>();
        return ApiErrors.translate(() -> {
            Problem problem = Problem.of(
                    source.reader()
                            .apply(source.options()
                                    .withWarnings(warnings::add)
                                    .withLargestNode(platform.largestNode())
                                    .withSites(data, platform.sites().stream().anyMatch(Site::remote))),
                    platform);
            return PlanForecast.of(problem, planner.apply(problem), List.copyOf(warnings));
        });
    }
}
