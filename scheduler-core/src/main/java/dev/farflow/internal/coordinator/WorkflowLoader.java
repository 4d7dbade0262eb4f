package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.folder.ViewedWorkflow;
import dev.farflow.internal.format.FileTree;
import dev.farflow.internal.format.Memo;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.history.EarlierResults;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.MeasurementTable;
import dev.farflow.internal.journal.ViewTable;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.provider.SiteProbe;
import dev.farflow.internal.session.SiteFiles;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.FolderView;
import dev.farflow.internal.workflow.SourceEntry;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads a workflow in the light of the sites' files and of earlier runs. */
public record WorkflowLoader(
        Path folder, StateFolder state, ReadOptions options, Function<ReadOptions, Workflow> reader) {

    /** For predictions. It asks only the sites that have data, and goes on without those that cannot be reached. */
    public Problem toPlan(Platform platform) throws IOException, InterruptedException {
        Listed listed = list(platform, false);
        return problem(listed, listed.platform());
    }

    /** For a run, which needs every site. */
    public Problem toRun(Platform platform) throws IOException, InterruptedException {
        return toRun(list(SiteProbe.fillIn(platform), true));
    }

    private Problem toRun(Listed listed) throws IOException, InterruptedException {
        Problem problem = problem(listed, SiteProbe.fitTo(listed.workflow(), listed.platform()));
        problem.results().checkTheyLast(problem::allowedSites);
        return problem;
    }

    /** Judges a workflow each time that it has been read. */
    public interface Check {
        void accept(Workflow workflow) throws IOException;
    }

    /** A submission of what is known of the workflow, which grows as the run goes. */
    public Submission submission(Platform platform, PlanOptions planning, Check check)
            throws IOException, InterruptedException {
        WorkflowLoader steady = with(given -> given.withMemo(new Memo()));
        Listed listed = steady.list(SiteProbe.fillIn(platform), true);
        Problem problem = toRun(listed);
        check.accept(problem.workflow());
        Submission submission = new Submission(problem, planning);
        return problem.workflow().pending().isEmpty()
                ? submission
                : submission.growingBy(new Rereader(steady, listed.rules(), listed.delivered(), null, check));
    }

    WorkflowLoader with(UnaryOperator<ReadOptions> change) {
        return new WorkflowLoader(folder, state, change.apply(options), reader);
    }

    private Problem problem(Listed listed, Platform platform) throws IOException {
        Workflow workflow = listed.workflow();
        Problem problem = problem(
                workflow,
                platform,
                Journal.consult(state, journal -> MeasurementTable.read(journal, workflow.name()))
                        .orElse(Measurements.NONE),
                workflow.toolRules().isEmpty()
                        ? List.of()
                        : Journal.consult(state, journal -> ViewTable.otherGoalsIntermediates(journal, workflow))
                                .orElse(List.of()),
                null);
        IdlePatterns.of(problem).forEach(options.warnings());
        return problem;
    }

    /** For another tool's file, the intermediates are what earlier runs made for other goals, and {@code first} is its view from before it grew. */
    Problem problem(
            Workflow listed,
            Platform platform,
            Measurements measurements,
            List<SourceEntry> intermediates,
            @Nullable FolderView first)
            throws IOException {
        Workflow workflow = (listed.toolRules().isEmpty() ? listed : withView(listed, platform, intermediates, first))
                .withTargets(options.targets());
        Problem problem = Problem.of(workflow, platform, measurements);
        return problem.confinement()
                .withoutConfinedSideFiles()
                .map(cut -> Problem.of(cut, platform, measurements))
                .orElse(problem);
    }

    private Workflow withView(
            Workflow listed, Platform platform, List<SourceEntry> intermediates, @Nullable FolderView first)
            throws IOException {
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
                intermediates,
                path -> rules.stream().anyMatch(rule -> rule.confines(path) || rule.confines(realPath(path))),
                first);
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

    /**
     * A workflow as its file gives it.
     *
     * @param platform its rules of confinement are complete
     * @param delivered the earlier results that its patterns did not match
     */
    private record Listed(Workflow workflow, Platform platform, SiteRules rules, Set<String> delivered) {}

    private Listed list(Platform platform, boolean needsAll) throws IOException, InterruptedException {
        try (SiteFiles files = new SiteFiles(platform, state)) {
            reach(files, needsAll);
            SiteRules rules = SiteRules.of(platform, files, folder, state);
            ReadOptions atSites = atSites(files, rules, platform);
            AtomicReference<Set<String>> lastDelivered = new AtomicReference<>(Set.of());
            Workflow workflow = EarlierResults.readWithout(
                    state,
                    folder,
                    delivered -> reader.apply(atSites.withDelivered(() -> {
                        Set<String> paths = delivered.get();
                        lastDelivered.set(paths);
                        return paths;
                    })));
            Platform ruled = rules.forWorkflow(workflow, files);
            IdlePatterns.refuseLeaks(workflow, ruled, atSites.siteData());
            return new Listed(workflow, ruled, rules, requireNonNull(lastDelivered.get()));
        }
    }

    void reach(SiteFiles files, boolean needsAll) throws IOException, InterruptedException {
        for (SiteException failure : files.reach()) {
            if (needsAll) {
                throw failure;
            }
            options.warnings().accept("planning without the data of " + failure.getMessage());
        }
    }

    ReadOptions atSites(SiteFiles files, SiteRules rules, Platform platform) {
        return withData(files.data(rules.beforeListing().sites()), files, platform);
    }

    ReadOptions withData(Map<String, FileTree> data, SiteFiles files, Platform platform) {
        return options.withSites(data, platform.sites().stream().anyMatch(Site::remote))
                .withLargestNode(platform.largestNode())
                .withConfinement(platform.confinesFiles())
                .withUris(files.uris());
    }
}
