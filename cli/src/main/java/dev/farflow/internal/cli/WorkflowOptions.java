package dev.farflow.internal.cli;

import dev.farflow.internal.coordinator.FastPath;
import dev.farflow.internal.coordinator.Sources;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.coordinator.WorkflowLoader;
import dev.farflow.internal.coordinator.WorkflowSource;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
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
            description = "Files or tasks to make (default: the workflow's results). For CWL, the job file.")
    List<String> targets = new ArrayList<>();

    @Option(
            names = {"--param", "--config"},
            paramLabel = "K=V",
            description = "Sets one of the workflow's parameters.")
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
            completionCandidates = FormatNames.class,
            description = "One of ${COMPLETION-CANDIDATES} (default: told from the name and content).")
    @Nullable
    String format;

    @Option(names = "--exclude", paramLabel = "INPUT", description = "Expand patterns as if this input were absent.")
    List<String> excluded = new ArrayList<>();

    @Option(
            names = "--include",
            paramLabel = "PATH",
            description =
                    "With another tool's file: a script, folder or pattern that every job needs but does not declare.")
    List<String> included = new ArrayList<>();

    @Mixin
    PlanningOptions planning;

    @Mixin
    StateOption stateOption;

    StateFolder state(Invocation invocation) {
        return stateOption.state(isCwl(invocation) ? invocation.folder() : folder(invocation), invocation);
    }

    private boolean isCwl(Invocation invocation) {
        return WorkflowSource.isCwl(invocation.resolve(file), format);
    }

    /** The path of a CWL job file must also hold in a detached coordinator's working directory. */
    private List<String> targets(Invocation invocation) {
        return isCwl(invocation)
                ? targets.stream()
                        .map(job -> invocation.folder().resolve(job).toString())
                        .toList()
                : targets;
    }

    Path folder(Invocation invocation) {
        return source(invocation).folder();
    }

    Problem problem(Invocation invocation) throws IOException, InterruptedException {
        return loader(invocation).toPlan(platform(invocation));
    }

    Platform platform(Invocation invocation) {
        return planning.platform(invocation, Platform::local);
    }

    Submission submission(Invocation invocation, Platform platform) throws IOException, InterruptedException {
        return source(invocation).submission(state(invocation), platform, planOptions(), invocation.console()::error);
    }

    FastPath fastPath(Invocation invocation, Platform platform) throws IOException {
        return new FastPath(
                state(invocation),
                source(invocation),
                platform,
                planOptions(),
                invocation.environment(),
                invocation.console()::error);
    }

    Sources sourcesWithRecorded(Invocation invocation, Workflow workflow) throws IOException {
        return source(invocation).sources(workflow).addRecorded(state(invocation), folder(invocation));
    }

    WorkflowLoader loader(Invocation invocation) {
        return source(invocation).loader(state(invocation), invocation.console()::error);
    }

    private WorkflowSource source(Invocation invocation) {
        return new WorkflowSource(
                invocation.resolve(file),
                format,
                params,
                targets(invocation),
                excluded,
                included,
                planning.sites == null ? null : invocation.resolve(planning.sites));
    }

    Plan plan(Problem problem) {
        return Planner.plan(problem, planOptions());
    }

    PlanOptions planOptions() {
        if (strategy.contains(",")) {
            throw new BadInputException("--strategy takes one name here; only bench takes several");
        }
        return planning.with(strategy);
    }

    static final class FormatNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return WorkflowFile.FORMATS.iterator();
        }
    }
}
