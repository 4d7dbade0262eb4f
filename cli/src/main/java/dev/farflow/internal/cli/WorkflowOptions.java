package dev.farflow.internal.cli;

import dev.farflow.internal.format.FileTree;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.UriFiles;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.remote.Capacities;
import dev.farflow.internal.remote.SiteException;
import dev.farflow.internal.remote.SiteFiles;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.EarlierResults;
import dev.farflow.internal.state.Journal;
import dev.farflow.internal.state.MeasurementTable;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say which workflow to plan, on which sites and how. */
final class WorkflowOptions {
    @Parameters(index = "0", paramLabel = "WORKFLOW", description = "The workflow file.")
    Path file;

    @Parameters(
            index = "1..*",
            paramLabel = "TARGET",
            description = "Files or tasks to make (default: the workflow's results).")
    List<String> targets = new ArrayList<>();

    @Option(names = "--param", paramLabel = "K=V", description = "Sets one of the workflow's parameters.")
    Map<String, String> params = new LinkedHashMap<>();

    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            completionCandidates = PlanningOptions.Strategies.class,
            description = "One of ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
    String strategy = PlanOptions.DEFAULT_STRATEGY;

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description = "farflow or wfformat (default: told from the content).")
    @Nullable
    String format;

    @Option(names = "--exclude", paramLabel = "INPUT", description = "Expand patterns as if this input were absent.")
    List<String> excluded = new ArrayList<>();

    @Mixin
    PlanningOptions planning;

    @Mixin
    StateOption stateOption;

    StateFolder state(Invocation invocation) {
        return stateOption.state(folder(invocation), invocation);
    }

    private Path folder(Invocation invocation) {
        return invocation.resolve(file).toAbsolutePath().resolveSibling("");
    }

    /** For predictions. It asks only the sites that have data, and goes on without those that cannot be reached. */
    Problem problem(Invocation invocation) throws IOException, InterruptedException {
        return problem(invocation, planning.platform(invocation, Platform::local), false);
    }

    /** For a run, which needs every site. */
    Problem problemToRun(Invocation invocation) throws IOException, InterruptedException {
        return problem(invocation, Capacities.fillIn(planning.platform(invocation, Platform::local)), true);
    }

    private Problem problem(Invocation invocation, Platform platform, boolean needsAll)
            throws IOException, InterruptedException {
        try (SiteFiles files = new SiteFiles(platform, state(invocation))) {
            for (SiteException failure : files.reach()) {
                if (needsAll) {
                    throw failure;
                }
                invocation.console().error("note: planning without the data of " + failure.getMessage());
            }
            return problem(invocation, platform, files.data(), files.uris());
        }
    }

    private Problem problem(Invocation invocation, Platform platform, Map<String, FileTree> siteData, UriFiles uris)
            throws IOException {
        boolean remote = platform.sites().stream().anyMatch(Site::remote);
        Workflow workflow = EarlierResults.readWithout(state(invocation), folder(invocation), delivered -> {
            ReadOptions options = new ReadOptions(params, targets, siteData, delivered, remote, excluded, uris);
            return format == null
                    ? WorkflowFile.read(invocation.resolve(file), options)
                    : WorkflowFile.read(invocation.resolve(file), options, format);
        });
        return Problem.of(
                workflow,
                platform,
                Journal.consult(state(invocation), journal -> MeasurementTable.read(journal, workflow.name()))
                        .orElse(Measurements.NONE));
    }

    Plan plan(Problem problem) {
        if (strategy.contains(",")) {
            throw new BadInputException("--strategy takes one name here; only bench takes several");
        }
        return Planner.plan(problem, planning.with(strategy));
    }
}
