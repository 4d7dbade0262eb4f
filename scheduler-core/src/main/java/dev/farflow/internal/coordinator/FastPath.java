package dev.farflow.internal.coordinator;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.format.Observations;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.manifest.AllowList;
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
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends a run at once if nothing has changed since the last success. Otherwise it gives a submission for the full path,
 * which leaves a manifest for the next time.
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
    private final List<String> warned = new ArrayList<>();
    private final Digests learnt;
    private @Nullable ManifestFile manifestFile;
    private @Nullable Manifest next;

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
        this.warnings = warnings;
        reading = new Observations(environment);
        learnt = new Digests(null);
    }

    /**
     * Empty if the run must take the full path. Nothing is then recorded, and the full path reports any fault.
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
        Checked checked = check().orElse(null);
        if (checked == null) {
            return Optional.empty();
        }
        Manifest.Summary summary = checked.manifest().summary();
        onFound.accept(summary.workflow());
        try (FolderLock lock = FolderLock.takeForRun(state, summary.workflow())) {
            if (!manifestFile().header().equals(checked.header()) || state.hasDetachedRun()) {
                return Optional.empty();
            }
            summary.warnings().forEach(warnings);
            next = new Manifest(checked.manifest().dependencies().restamped(learnt), summary);
            RunReport report = new IdleRun(state, platform, summary)
                    .record(
                            Submission.recorded(
                                    summary.workflow(),
                                    source.folder(),
                                    source.folder(),
                                    platform,
                                    planning,
                                    keepGoing),
                            learnt,
                            (System.nanoTime() - began) / 1e9);
            save();
            return Optional.of(new Unchanged(
                    new RunOutline(
                            summary.workflow(),
                            platform.sites().size(),
                            0,
                            summary.resultsAtHome(),
                            summary.resultsLeft(),
                            null),
                    report));
        }
    }

    /** A manifest that has passed its check, and the header that it had. */
    private record Checked(Manifest manifest, String header) {}

    /** Checking may read large files, so it is done without the lock, for which other commands would have to wait. */
    private Optional<Checked> check() throws InterruptedException {
        try (RemoteSites none = new RemoteSites(platform, SiteWatcher.NONE)) {
            Checked checked = read(manifestFile()).orElse(null);
            return checked != null
                            && new ManifestCheck(
                                            source.folder(), environment, new SiteStores(platform, state, none), learnt)
                                    .passes(checked.manifest())
                    ? Optional.of(checked)
                    : Optional.empty();
        } catch (IOException | UncheckedIOException | BadInputException e) {
            return Optional.empty();
        }
    }

    private Optional<Checked> read(ManifestFile file) throws IOException {
        try (FolderLock lock = FolderLock.tryTake(state).orElse(null)) {
            if (lock == null) {
                return Optional.empty();
            }
            String header = file.header();
            return file.read().map(manifest -> new Checked(manifest, header));
        }
    }

    private ManifestFile manifestFile() throws IOException {
        if (manifestFile == null) {
            manifestFile =
                    new ManifestFile(state, ManifestKey.of(state, source, source.absolute(), platform, planning));
        }
        return manifestFile;
    }

    /** Reads the workflow, for these sites. A run on others than the sites file's leaves no manifest. */
    public Submission submission(Platform sites) throws IOException, InterruptedException {
        if (!sites.equals(platform) || !AllowList.admits(platform)) {
            return source.submission(state, sites, planning, warnings);
        }
        // The key is of the program that reads the workflow, which may be upgraded while the run goes on.
        manifestFile();
        return source.submission(
                        source.loader(state, warnings.andThen(warned::add))
                                .with(options -> options.observedBy(reading)),
                        platform,
                        planning)
                .leavingManifestTo(this);
    }

    /** Spares the full path reading the files that the check has read. */
    void saveDigests(Journal journal) {
        learnt.save(journal);
    }

    /** For a run in which no attempt failed and nothing was made again, since either leaves the next run something to do. */
    void ended(RunScan scan, IntFunction<Optional<Version>> versions, RunReport report) {
        if (AllowList.admits(report.outcome(), report.remarks())
                && AllowList.admits(scan.problem.workflow())
                && reading.areComplete()) {
            try {
                next = new ManifestBuilder(scan, versions).build(reading, warned, report);
            } catch (IOException e) {
                LOG.info("no manifest is kept: {}", Trees.describe(e));
            }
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
