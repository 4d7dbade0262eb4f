package dev.farflow.internal.foldersync;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.foldersync.SideFilePlan.Change;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.History;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.ViewTable;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.protocol.LayerEntry;
import dev.farflow.internal.protocol.ViewReport;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.view.Layer;
import dev.farflow.internal.view.ViewPaths;
import dev.farflow.internal.workflow.FolderView;
import dev.farflow.internal.workflow.SourceEntry;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Follows one run of another tool's file, from the sources that go out to the side files that come back. */
public final class FolderSync {
    /** Where side files go, where layers lie, and where the user's files go that are in the way. */
    public record Places(Path folder, StateFolder state, Path setAside) {}

    private static final Set<Wire.AttemptOutcome> COMMANDS_FAULT =
            Set.of(Wire.AttemptOutcome.COMMAND_FAILED, Wire.AttemptOutcome.BAD_OUTPUT, Wire.AttemptOutcome.TIMED_OUT);

    private Problem problem;
    private Workflow workflow;
    private final Places places;
    private final @Nullable Journal journal;
    private final Jobs jobs;
    private final SourceSnapshot sources;
    private final ViewOrders orders;
    private final Map<Long, Integer> attempts = new HashMap<>();
    private final Map<Integer, ViewReport> unrecorded = new HashMap<>();
    private final Map<String, String> deliveries;
    private final Multiset<Integer> failures = HashMultiset.create();
    /** What the journal had at the start of the run, by execution. */
    private final Map<Long, ViewTable.Row> rows;

    private final BitSet delivered = new BitSet();

    /**
     * Looks at the folder and the journal, and changes neither.
     *
     * @param writtenLayers for a resumed run: by file, where each source layer lies. These stand for the folder
     */
    public FolderSync(
            Problem problem,
            Places places,
            @Nullable Journal journal,
            History history,
            Digests digests,
            @Nullable IntFunction<Path> writtenLayers)
            throws IOException {
        this.problem = problem;
        this.workflow = problem.workflow();
        this.places = places;
        this.journal = journal;
        jobs = new Jobs(workflow);
        rows = journal == null ? Map.of() : ViewTable.read(journal);
        deliveries = History.deliveries(journal);
        recall(history, 0);
        FolderView view = workflow.view().orElseThrow();
        Map<String, List<LayerEntry>> layers = new HashMap<>();
        for (Map.Entry<String, List<SourceEntry>> layer : view.sourceLayers().entrySet()) {
            layers.put(
                    layer.getKey(),
                    writtenLayers == null
                            ? SourceSnapshot.describe(workflow.folder(), layer.getValue(), digests)
                            : Layer.read(writtenLayers.apply(
                                            workflow.findFile(layer.getKey()).orElseThrow()))
                                    .entries());
        }
        sources = new SourceSnapshot(workflow.folder(), view, layers, madePaths());
        orders = new ViewOrders(workflow, jobs, sources);
    }

    private void recall(History history, int firstTask) {
        for (int task = firstTask; task < workflow.taskCount(); task++) {
            History.Entry entry = history.of(task).orElse(null);
            ViewTable.Row row = entry == null ? null : rows.get(entry.id());
            if (entry != null && row != null) {
                jobs.put(task, new JobRecord(entry.id(), row.report(), entry.outputs(), row.applied()));
            }
        }
    }

    /** Takes in the tasks that the workflow has gained. The sources stay as they were at the start of the run. */
    public void add(Problem grown, History history) {
        int firstTask = workflow.taskCount();
        problem = grown;
        workflow = grown.workflow();
        jobs.follow(workflow);
        orders.follow(workflow);
        recall(history, firstTask);
        sources.addMade(madePaths());
    }

    /**
     * Checks a larger workflow before it is taken in.
     *
     * @throws BadInputException if the tool would have found a finished job's side file, which it was not shown
     */
    public void checkNothingWasMissed(Workflow grown) {
        new MissedSideFiles(jobs).check(grown.toolRules().orElseThrow().consulted());
    }

    private Set<String> madePaths() {
        // While jobs are unknown, earlier results stand for their outputs.
        List<String> files = new ArrayList<>(workflow.pending().isEmpty() ? Set.of() : deliveries.keySet());
        for (int task = 0; task < workflow.taskCount(); task++) {
            files.addAll(workflow.task(task).outputs());
        }
        jobs.records()
                .forEach(record -> record.report().getChangesList().forEach(change -> files.add(change.getPath())));
        Set<String> made = new HashSet<>();
        files.forEach(path -> ViewPaths.isAtOrIn(ViewPaths.of(path), at -> !made.add(at)));
        return made;
    }

    /** By file, the version of each source layer. A dry run writes none, and needs no real version. */
    public Map<Integer, Version> sourceLayers(Digests digests, boolean write) throws IOException {
        Map<Integer, Version> versions = new HashMap<>();
        for (String layer : workflow.view().orElseThrow().sourceLayers().keySet()) {
            Path file = places.state().layer(layer);
            if (write) {
                sources.write(layer, file);
            }
            versions.put(workflow.findFile(layer).orElseThrow(), write ? digests.identify(file) : Layer.EMPTY);
        }
        return versions;
    }

    /** Why a task that has succeeded must run again, whatever its declared inputs hold. */
    public Optional<String> reasonToRerun(int task) {
        JobRecord record = jobs.record(task);
        if (jobs.traits(task).always()) {
            return Optional.of("its tool runs it every time");
        }
        if (record == null) {
            return Optional.empty();
        }
        return sources.changeSince(record.report())
                .or(() -> Arrays.stream(jobs.outputs(task))
                        .filter(problem.results()::comesHome)
                        .mapToObj(workflow::path)
                        .filter(path -> deliveries.containsKey(path)
                                && !Files.exists(places.folder().resolve(path)))
                        .findFirst()
                        .map(path -> "its output " + path + " was deleted"))
                .or(() -> sources.wasTouchedAmidChanges(
                                record.report(), workflow.task(task).inputs())
                        ? Optional.of("one of its inputs was edited or touched")
                        : Optional.empty());
    }

    /** Completes the order for an attempt. */
    public void starting(Action.Start start, Wire.Start.Builder order) {
        if (workflow.isBuiltin(start.task())) {
            return;
        }
        attempts.put(start.id(), start.task());
        order.setView(orders.of(start.task(), start.pipes().keySet()))
                .setFailures(failures.count(start.task()))
                .clearOutputs()
                .addAllOutputs(Arrays.stream(jobs.outputs(start.task()))
                        .mapToObj(workflow::path)
                        .toList());
    }

    /** Returns the event, or a failure in its place if the job wrote another's output or saw too few names. */
    public Event.AttemptEnded ended(Event.AttemptEnded end) {
        Integer task = attempts.remove(end.id());
        if (task == null) {
            return end;
        }
        Event.AttemptEnded judged = end.view().getChangesList().stream()
                .filter(change -> change.getKind() != LayerEntry.Kind.DELETED)
                .flatMap(change -> trespass(change.getPath()).stream())
                .findFirst()
                .or(() -> orders.incompleteListing(task, end.view().getListedList()))
                .map(end::rejected)
                .orElse(end);
        if (judged.outcome() == Wire.AttemptOutcome.SUCCEEDED) {
            unrecorded.put(task, end.view());
        } else if (COMMANDS_FAULT.contains(judged.outcome())) {
            failures.add(task);
        }
        return judged;
    }

    private Optional<String> trespass(String path) {
        for (String at = path; !at.isEmpty(); at = ViewPaths.parent(at)) {
            for (String output : List.of(at, at + "/")) {
                int file = workflow.findFile(output).orElse(-1);
                if (file >= 0 && workflow.producer(file) != Workflow.NO_TASK) {
                    return Optional.of("it wrote " + path + ", but " + output + " is job "
                            + workflow.task(workflow.producer(file)).id()
                            + "'s to make; let one rule declare all that its command writes");
                }
            }
        }
        return Optional.empty();
    }

    /** Notes a success under its id in the journal. */
    public void succeeded(Action.RecordExecution success, long execution) throws IOException {
        if (workflow.isBuiltin(success.task())) {
            return;
        }
        ViewReport seen = requireNonNull(unrecorded.remove(success.task()));
        ViewReport report = sources.withDigests(
                seen,
                jobs.listsFolders(success.task()),
                workflow.task(success.task()).inputs());
        delivered.clear(jobs.sideLayer(success.task()));
        jobs.put(success.task(), new JobRecord(execution, report, success.outputs(), false));
        if (journal != null) {
            ViewTable.add(journal, execution, report);
            for (String path : seen.getReadList()) {
                LayerEntry source = sources.entry(path).orElseThrow();
                ViewTable.addRead(journal, execution, path, source.getDigest(), source.getBytes());
            }
        }
    }

    public void delivered(int file) {
        delivered.set(file);
    }

    /**
     * Once the tasks are done, what else is to come home: the layers of side files that belong there, and intermediates
     * of which the folder has an old version.
     */
    public List<Integer> stillWanted(IntPredicate succeeded, Digests digests) throws IOException {
        Set<Integer> files = new TreeSet<>();
        plan(succeeded).steps.values().stream()
                .flatMap(List::stream)
                .filter(Change::hasData)
                .forEach(change -> files.add(jobs.sideLayer(change.task())));
        for (int task = 0; task < workflow.taskCount() && problem.platform().resultsComeHome(); task++) {
            int[] writes = jobs.outputs(task);
            for (int i = 0; i < writes.length && succeeded.test(task) && !workflow.isBuiltin(task); i++) {
                String path = workflow.path(writes[i]);
                String digest =
                        requireNonNull(jobs.record(task)).outputs().get(i).digest();
                Path old = places.folder().resolve(path);
                if (!Version.isStream(digest)
                        && !problem.results().comesHome(writes[i])
                        && problem.results().targets(writes[i]).isEmpty()
                        && problem.confinement()
                                .mayReach(writes[i], problem.platform().home())
                        && Files.exists(old)
                        && !digest.equals(deliveries.get(path))
                        && !digest.equals(digests.identify(old).digest())) {
                    files.add(writes[i]);
                }
            }
        }
        return files.stream().filter(file -> !delivered.get(file)).toList();
    }

    private SideFilePlan plan(IntPredicate succeeded) {
        return new SideFilePlan(problem, jobs, places.folder(), succeeded);
    }

    /**
     * Makes the jobs' changes in the folder, once their data has been brought.
     *
     * @return a failure if jobs turn out to have shared a file in a way that only one folder allows
     */
    public Optional<Failure> deliver(IntPredicate succeeded, Consumer<Remark> remarks) throws IOException {
        Journal journal = requireNonNull(this.journal);
        SideFilePlan plan = plan(succeeded);
        plan.leftBehind.forEach(remarks);
        try {
            if (plan.steps.values().stream()
                    .flatMap(List::stream)
                    .anyMatch(change -> change.hasData() && !delivered.get(jobs.sideLayer(change.task())))) {
                throw new IOException("it could not be brought from its site");
            }
            Optional<Failure> conflict = new Conflicts(workflow, jobs).find(plan);
            if (conflict.isPresent()) {
                return conflict;
            }
            new SideFileDelivery(workflow, jobs, places, journal, remarks).apply(plan.steps);
            for (int task : plan.due) {
                ViewTable.markApplied(journal, requireNonNull(jobs.record(task)).execution());
            }
            ViewTable.clearAppends(journal);
            journal.commit();
        } finally {
            Trees.tidyAway(places.state().layer(FolderView.SIDE_FILES));
        }
        return jobs.isSerial() ? new StaleReads(workflow, jobs, sources).find(plan, succeeded) : Optional.empty();
    }

    /** The side files that lie in the folder beside the results. */
    public List<String> besideResults() {
        Set<String> paths = new TreeSet<>();
        for (int file : problem.results().files()) {
            JobRecord record = problem.results().comesHome(file) ? jobs.record(workflow.producer(file)) : null;
            if (record != null) {
                record.report().getChangesList().stream()
                        .map(LayerEntry::getPath)
                        .filter(path -> Files.isRegularFile(places.folder().resolve(path)))
                        .forEach(paths::add);
            }
        }
        return List.copyOf(paths);
    }
}
