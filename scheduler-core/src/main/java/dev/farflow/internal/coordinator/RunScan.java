package dev.farflow.internal.coordinator;

import com.google.common.collect.Sets;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.reuse.FoundResult;
import dev.farflow.internal.core.reuse.LastSuccess;
import dev.farflow.internal.core.reuse.RecoveredState;
import dev.farflow.internal.core.reuse.ReuseForecast;
import dev.farflow.internal.core.reuse.ReuseRule;
import dev.farflow.internal.foldersync.FolderSync;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteStores;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what a run begins with, from the journal, the user's files and the stores. It changes none of them. When the workflow
 * grows, it does the same for the new tasks, and from then on describes the larger workflow.
 */
final class RunScan {
    Problem problem;
    final PlatformModel model;
    final TaskGraph graph = new TaskGraph();
    final History history;
    final Digests digests;
    final UserFiles userFiles;
    final Publications publications;
    final OutsideReads outside;
    PastRuns evidence;
    RecoveredState past = RecoveredState.NONE;
    final StoreListings stores;
    final RemoteSites remoteSites;
    final Remarks remarks = new Remarks();

    /** What the user should hear before any task runs. */
    final List<String> warnings = new ArrayList<>();
    /** Null unless the workflow is another tool's file. */
    final @Nullable FolderSync sync;

    private final RunSettings settings;
    private final BooleanSupplier cancelled;

    /** By path, the versions that this run's tasks have read under its earlier coordinators. */
    private final Map<String, Version> inputsRead;

    private @Nullable ReuseForecast forecast;

    RunScan(
            Problem problem,
            PlatformModel model,
            RunSettings settings,
            @Nullable Journal journal,
            RemoteSites remoteSites,
            Downloads downloads,
            BooleanSupplier cancelled)
            throws IOException, InterruptedException {
        CompletableFuture<StoreListings> listing = CompletableFuture.supplyAsync(() -> {
            try {
                return new StoreListings(new SiteStores(problem.platform(), settings.state(), remoteSites));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } catch (InterruptedException e) {
                throw new CancellationException();
            }
        });
        this.problem = problem;
        this.model = model;
        this.remoteSites = remoteSites;
        this.settings = settings;
        this.cancelled = cancelled;
        Workflow workflow = problem.workflow();
        history = new History(journal, workflow);
        digests = new Digests(journal);
        userFiles = new UserFiles(problem, settings, History.deliveries(journal), remoteSites, downloads);
        Baseline baseline = baseline();
        inputsRead = baseline == null || workflow.pending().isEmpty()
                ? Map.of()
                : history.inputsReadAfter(baseline.lastExecution());
        sync = workflow.view().isPresent()
                ? new FolderSync(
                        problem,
                        userFiles.places(),
                        journal,
                        history,
                        digests,
                        baseline == null
                                ? null
                                : file ->
                                        Path.of(userFiles.at(problem.platform().home(), file)))
                : null;
        Map<Integer, Version> inputs =
                new HashMap<>(baseline == null ? userFiles.identifyInputs(0, digests, cancelled) : baseline.inputs());
        if (sync != null && baseline == null) {
            inputs.putAll(sync.sourceLayers(digests, downloads.keeps()));
        }
        // A resumed run has judged the earlier executions already.
        outside = new OutsideReads(
                problem,
                baseline == null ? history : new History(null, workflow),
                new NodeFileProbe(problem.platform(), remoteSites, digests, cancelled),
                remarks);
        evidence = new PastRuns(history, settings.forced().apply(workflow), outside, sync, baseline);
        publications = new Publications(problem, model, remoteSites, journal, digests);
        scanNewPart(inputs);
        stores = listing.join();
    }

    /** The versions of the inputs that a larger workflow adds. It may read large files, so any thread may call it. */
    Map<Integer, Version> identifyNewInputs(Problem known, Problem grown) throws IOException, InterruptedException {
        Map<Integer, Version> versions =
                userFiles.of(grown).identifyInputs(known.workflow().fileCount(), digests, cancelled);
        // A run keeps to one version of an input, so an edit between two coordinators runs no task again.
        versions.replaceAll((file, now) -> {
            Version read = inputsRead.getOrDefault(grown.workflow().path(file), now);
            return read.digest().equals(now.digest()) ? now : read;
        });
        return versions;
    }

    private @Nullable Baseline baseline() throws IOException {
        return settings.resumption() == null
                ? null
                : settings.resumption().baseline().updated(history, problem.workflow());
    }

    /** Takes in the tasks and files that the workflow has gained, and returns what was left of them. */
    RecoveredState add(Problem grown, Map<Integer, Version> newInputs) throws IOException, InterruptedException {
        if (sync != null) {
            sync.checkNothingWasMissed(grown.workflow());
        }
        Set<Integer> forced = settings.forced().apply(grown.workflow());
        int firstTask = graph.taskCount();
        problem = grown;
        history.add(grown.workflow(), firstTask);
        if (sync != null) {
            sync.add(grown, history);
        }
        userFiles.follow(grown);
        outside.add(grown, history, firstTask);
        publications.follow(grown);
        evidence = new PastRuns(history, forced, outside, sync, baseline());
        return scanNewPart(newInputs);
    }

    /** Marks the outputs that have become results since they were scanned. It must come before the core has the graph. */
    void addLateResults() throws IOException {
        Set<Integer> producers = new HashSet<>();
        for (int file : problem.results().files()) {
            if (!graph.isResult(file)) {
                graph.respecify(file, WorkflowModel.file(problem, model, file, (site, unused) -> true));
                producers.add(graph.producer(file));
            }
        }
        if (!producers.isEmpty()) {
            past = past.plus(new RecoveredState(
                    Map.of(),
                    Map.of(),
                    findResults(Sets.intersection(producers, past.candidates().keySet())),
                    Map.of(),
                    Map.of()));
            forecast = null;
        }
    }

    private RecoveredState scanNewPart(Map<Integer, Version> inputs) throws IOException, InterruptedException {
        int firstTask = graph.taskCount();
        int firstFile = graph.fileCount();
        AtSite atSite = settings.atSite();
        graph.add(WorkflowModel.batch(
                problem,
                model,
                graph,
                (site, file) -> atSite == null
                        || problem.platform().site(site).remote()
                        || atSite.has(
                                problem.platform(), site, problem.workflow().path(file))));
        Map<Integer, LastSuccess> candidates = ReuseRule.candidates(graph, evidence, firstTask);
        PartialRun.addStandIns(graph, firstTask, history, candidates);
        Map<Integer, FoundResult> results = findResults(candidates.keySet());
        if (atSite != null) {
            results.putAll(atSite.foundResults(problem.workflow(), firstFile));
        }
        RecoveredState found = new RecoveredState(
                inputs, candidates, results, publications.identify(firstFile, cancelled, warnings::add), Map.of());
        past = past.plus(found);
        forecast = null;
        return found;
    }

    private Map<Integer, FoundResult> findResults(Set<Integer> candidates) throws IOException {
        Workflow workflow = problem.workflow();
        Map<Integer, FoundResult> results =
                userFiles.identifyResults(digests, file -> candidates.contains(workflow.producer(file)));
        for (Map.Entry<Integer, FoundResult> result : results.entrySet()) {
            FoundResult found = result.getValue();
            if (!found.digest().equals(found.deliveredDigest())
                    && !workflow.isAwaited(result.getKey())
                    && history.wasWritten(workflow.path(result.getKey()), found.digest())) {
                result.setValue(found.writtenByATask());
            }
        }
        return results;
    }

    ReuseForecast forecast() {
        if (forecast == null) {
            forecast = new ReuseForecast(graph, past, (file, version) -> sitesWith(file, version) != 0);
        }
        return forecast;
    }

    /** Whether the plan has no task to place, and so guesses nothing. */
    boolean reusesAll() {
        return past.candidates().size() == graph.taskCount()
                && IntStream.range(0, graph.taskCount()).allMatch(forecast()::isReused);
    }

    /** The set of the sites that have this version, in a store or among the user's files. */
    long sitesWith(int file, Version version) {
        FoundResult found = past.results().get(file);
        long usersCopies = found != null && found.holds(version)
                ? SiteSets.only(problem.platform().home())
                : problem.holders(file);
        for (Map.Entry<Integer, FoundResult> copy :
                past.published().getOrDefault(file, Map.of()).entrySet()) {
            usersCopies |= copy.getValue().holds(version)
                    ? SiteSets.only(model.stores().get(copy.getKey()).site())
                    : 0;
        }
        return usersCopies | stores.sitesWith(graph.path(file), version);
    }
}
