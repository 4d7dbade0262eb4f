package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.format.Observations;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RecordedSubmission;
import dev.farflow.internal.manifest.AllowList;
import dev.farflow.internal.manifest.GraphCache;
import dev.farflow.internal.manifest.Manifest;
import dev.farflow.internal.manifest.ManifestCheck;
import dev.farflow.internal.manifest.ManifestFile;
import dev.farflow.internal.manifest.ManifestKey;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteStores;
import dev.farflow.internal.session.SiteWatcher;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spares a run the work that the last success's manifest shows to be needless. If nothing has changed, it ends the run at
 * once. Otherwise it gives a submission, of a part of the workflow if only inputs have changed, whose success leaves
 * a new manifest.
 */
public final class FastPath {
    private static final Logger LOG = LoggerFactory.getLogger(FastPath.class);

    /** A run that had nothing to do, and is on record. */
    public record Unchanged(RunOutline outline, RunReport report) {}

    private final StateFolder state;
    private final WorkflowSource source;
    private final Platform platform;
    private final PlanOptions planning;
    private final Map<String, String> environment;
    private final Consumer<String> warnings;
    private final Observations reading;
    private final Set<String> warned = new LinkedHashSet<>();
    private final GraphCache graphs;
    private final Digests learnt;
    private @Nullable ManifestFile manifestFile;
    private @Nullable Checked checked;
    private @Nullable PartialRun partial;
    private @Nullable Manifest next;
    private boolean submitted;

    /** The workflow takes its variables from the environment. */
    public FastPath(
            StateFolder state,
            WorkflowSource source,
            Platform platform,
            PlanOptions planning,
            Map<String, String> environment,
            Consumer<String> warnings)
            throws IOException {
        this.state = state;
        this.source = source;
        this.platform = platform;
        this.planning = planning;
        this.environment = environment;
        this.warnings = warning -> {
            if (warned.add(warning)) {
                warnings.accept(warning);
            }
        };
        graphs = new GraphCache(state, source.params(), environment);
        reading = new Observations(environment);
        learnt = new Digests(null);
    }

    /**
     * Empty if the run needs a {@link #submission}. Nothing is then recorded, and any fault is left for that to report.
     *
     * @param onFound is given the workflow's name, before anything that can fail
     */
    @SuppressWarnings("try")
    public Optional<Unchanged> tryToEnd(boolean keepGoing, Consumer<String> onFound)
            throws IOException, InterruptedException {
        long began = System.nanoTime();
        if (!AllowList.admits(platform) || !Files.exists(state.manifest()) || state.hasDetachedRun()) {
            return Optional.empty();
        }
        checked = check().orElse(null);
        if (checked == null || !checked.changedInputs().isEmpty()) {
            return Optional.empty();
        }
        Manifest manifest = checked.manifest();
        Manifest.Summary summary = manifest.summary();
        onFound.accept(summary.workflow());
        try (FolderLock lock = FolderLock.takeForRun(state, summary.workflow())) {
            if (!manifestStillHolds()) {
                checked = null;
                return Optional.empty();
            }
            summary.warnings().forEach(warnings);
            RecordedSubmission recorded = Submission.recorded(
                    summary.workflow(), source.folder(), source.folder(), platform, planning, keepGoing);
            RunReport report =
                    new IdleRun(state, platform, summary).record(recorded, learnt, (System.nanoTime() - began) / 1e9);
            next = new Manifest(manifest.dependencies().restamped(learnt), summary, manifest.graph());
            save();
            return Optional.of(
                    new Unchanged(RunOutline.of(summary, platform.sites().size(), 0), report));
        }
    }

    /** A manifest with the header that it had, and all that differs from it. */
    private record Checked(Manifest manifest, String header, Set<String> changedInputs) {}

    /** Checking may read large files, so it is done without the lock, for which other commands would have to wait. */
    private Optional<Checked> check() throws InterruptedException {
        try (RemoteSites none = new RemoteSites(platform, SiteWatcher.NONE)) {
            Checked found = read(manifestFile()).orElse(null);
            return found == null
                    ? Optional.empty()
                    : new ManifestCheck(source.folder(), environment, new SiteStores(platform, state, none), learnt)
                            .changedInputs(found.manifest())
                            .map(inputs -> new Checked(found.manifest(), found.header(), inputs));
        } catch (IOException | UncheckedIOException | BadInputException e) {
            return Optional.empty();
        }
    }

    /** Another command may have had the folder since the check. Call it with the lock, before the journal is opened. */
    private boolean manifestStillHolds() throws IOException {
        return Files.exists(state.journal())
                && manifestFile().header().equals(requireNonNull(checked).header())
                && !state.hasDetachedRun();
    }

    void checkManifestStillHolds() throws IOException {
        if (!manifestStillHolds()) {
            throw new PartialRunException("another command has changed the journal");
        }
    }

    private Optional<Checked> read(ManifestFile file) throws IOException {
        try (FolderLock lock = FolderLock.tryTake(state).orElse(null)) {
            if (lock == null) {
                return Optional.empty();
            }
            String header = file.header();
            return file.read().map(manifest -> new Checked(manifest, header, Set.of()));
        }
    }

    private ManifestFile manifestFile() throws IOException {
        if (manifestFile == null) {
            manifestFile =
                    new ManifestFile(state, ManifestKey.of(state, source, source.absolute(), platform, planning));
        }
        return manifestFile;
    }

    /**
     * The workflow, for these sites. Only the first call may give a part of it. A run on other sites than the sites file's
     * leaves no manifest.
     */
    public Submission submission(Platform sites) throws IOException, InterruptedException {
        if (!sites.equals(platform) || !AllowList.admits(platform)) {
            return source.submission(state, sites, planning, warnings);
        }
        // The key is of the program that reads the workflow, which may be upgraded while the run goes on.
        manifestFile();
        WorkflowLoader loader = source.loader(state, warnings);
        partial = submitted || checked == null ? null : partialRun(checked).orElse(null);
        submitted = true;
        if (partial == null) {
            return source.submission(loader.with(options -> options.observedBy(reading)), platform, planning)
                    .leavingManifestTo(this);
        }
        Workflow part = partial.part().workflow();
        partial.manifest().summary().warnings().forEach(warnings);
        return source.submission(
                        new WorkflowLoader(loader.folder(), state, loader.options(), options -> part),
                        platform,
                        planning)
                .asPartOf(partial)
                .leavingManifestTo(this);
    }

    /** A part knows nothing of other tasks' results that stay, which a full disk could evict, nor of their stale files. */
    private Optional<PartialRun> partialRun(Checked found) {
        Manifest manifest = found.manifest();
        if (manifest.graph().isEmpty()
                || !manifest.summary().resultsLeft().isEmpty()
                || !manifest.summary().staleFiles().isEmpty()) {
            return Optional.empty();
        }
        try {
            return graphs.affectedBy(found.changedInputs(), manifest, source.folder())
                    .map(part -> new PartialRun(manifest, found.changedInputs(), part));
        } catch (IOException | BadInputException e) {
            return Optional.empty();
        }
    }

    /** Spares the full path reading the files that the check has read. */
    void saveDigests(Journal journal) {
        learnt.save(journal);
    }

    /** For a run in which no attempt failed and nothing was made again, since either leaves the next run something to do. */
    void ended(RunScan scan, IntFunction<Optional<Version>> versions, RunReport report) {
        Workflow workflow = scan.problem.workflow();
        if (!AllowList.admits(report.outcome(), report.remarks()) || !AllowList.admits(workflow)) {
            return;
        }
        try {
            ManifestBuilder builder = new ManifestBuilder(scan, versions, report);
            if (partial != null) {
                next = builder.afterPartialRun(partial);
            } else if (reading.areComplete()) {
                next = builder.afterReading(reading, List.copyOf(warned), graphs.write(workflow, report.run()));
            }
        } catch (IOException e) {
            LOG.info("no manifest is kept: {}", Trees.describe(e));
        }
    }

    /** Call it with the folder's lock, once the journal is closed. The run has succeeded whether or not this does. */
    void save() {
        try {
            if (next != null) {
                manifestFile().write(next);
            }
        } catch (IOException e) {
            LOG.info("no manifest is kept: {}", Trees.describe(e));
        }
    }
}
