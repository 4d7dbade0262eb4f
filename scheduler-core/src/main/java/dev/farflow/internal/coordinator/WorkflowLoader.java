package dev.farflow.internal.coordinator;

import dev.farflow.internal.folder.ViewedWorkflow;
import dev.farflow.internal.format.FileTree;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.history.EarlierResults;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.MeasurementTable;
import dev.farflow.internal.journal.ViewTable;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.provider.SiteProbe;
import dev.farflow.internal.session.SiteFiles;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads a workflow in the light of the sites' files and of earlier runs. */
public record WorkflowLoader(
        Path folder, StateFolder state, ReadOptions options, Function<ReadOptions, Workflow> reader) {

    /** For predictions. It asks only the sites that have data, and goes on without those that cannot be reached. */
    public Problem toPlan(Platform platform) throws IOException, InterruptedException {
        return problem(platform, false);
    }

    /** For a run, which needs every site. */
    public Problem toRun(Platform platform) throws IOException, InterruptedException {
        Problem problem = problem(SiteProbe.fillIn(platform), true);
        problem.results().checkTheyLast(problem::allowedSites);
        return problem;
    }

    private Problem problem(Platform given, boolean needsAll) throws IOException, InterruptedException {
        Listed listed = list(given, needsAll);
        Platform platform = needsAll ? SiteProbe.fitTo(listed.workflow(), listed.platform()) : listed.platform();
        Workflow workflow = (listed.workflow().toolRules().isEmpty()
                        ? listed.workflow()
                        : withView(listed.workflow(), platform))
                .withTargets(options.targets());
        Measurements measurements = Journal.consult(state, journal -> MeasurementTable.read(journal, workflow.name()))
                .orElse(Measurements.NONE);
        Problem problem = Problem.of(workflow, platform, measurements);
        IdlePatterns.of(problem).forEach(options.warnings());
        return problem.confinement()
                .withoutConfinedSideFiles()
                .map(cut -> Problem.of(cut, platform, measurements))
                .orElse(problem);
    }

    private Workflow withView(Workflow listed, Platform platform) throws IOException {
        List<Path> ours = new ArrayList<>(List.of(state.path()));
        platform.sites().stream()
                .filter(site -> !site.remote())
                .forEach(site -> ours.add(
                        state.store(site, site.nodes().get(0)).resolve("../..").normalize()));
        // A rule that covers the tool's own file ties every job to its site, and they need the folder's sources.
        List<ConfinementRule> rules = platform.sites().stream()
                .map(Site::confinement)
                .filter(rule -> !rule.isEmpty()
                        && !rule.confines(listed.toolRules().orElseThrow().file()))
                .toList();
        return ViewedWorkflow.of(
                listed,
                ours,
                Journal.consult(state, journal -> ViewTable.otherGoalsIntermediates(journal, listed))
                        .orElse(List.of()),
                path -> rules.stream().anyMatch(rule -> rule.confines(path) || rule.confines(realPath(path))));
    }

    private String realPath(String path) {
        try {
            return folder.resolve(path).toRealPath().toString();
        } catch (IOException e) {
            // Its content cannot be sent either.
            return path;
        }
    }

    /** The sites serve only to find inputs: the tasks need not fit them. */
    public Workflow workflow(Platform platform) throws IOException, InterruptedException {
        return list(platform, false).workflow();
    }

    /** The platform's rules of confinement are complete. */
    private record Listed(Workflow workflow, Platform platform) {}

    private Listed list(Platform platform, boolean needsAll) throws IOException, InterruptedException {
        try (SiteFiles files = new SiteFiles(platform, state)) {
            for (SiteException failure : files.reach()) {
                if (needsAll) {
                    throw failure;
                }
                options.warnings().accept("planning without the data of " + failure.getMessage());
            }
            SiteRules rules = new SiteRules(platform, files, folder, state);
            Map<String, FileTree> data = files.data(rules.beforeListing());
            ReadOptions atSites = options.withSites(
                            data, platform.sites().stream().anyMatch(Site::remote))
                    .withLargestNode(platform.largestNode())
                    .withUris(files.uris());
            Workflow workflow = EarlierResults.readWithout(
                    state, folder, delivered -> reader.apply(atSites.withDelivered(delivered)));
            Platform ruled = rules.forWorkflow(workflow);
            IdlePatterns.refuseLeaks(workflow, ruled, data);
            return new Listed(workflow, ruled);
        }
    }
}
