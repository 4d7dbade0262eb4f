package dev.farflow.internal.coordinator;

import com.google.common.collect.Maps;
import dev.farflow.internal.format.HomeSnapshot;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.provider.SiteProbe;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteFiles;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.Growth;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Expands a workflow by reading it again. What the journal had to say of it stays as at the first reading.
 *
 * @param delivered the earlier results that its patterns must not match
 * @param snapshot null unless the run's coordinator is, or has been, at a site
 */
record Rereader(
        WorkflowLoader loader,
        SiteRules rules,
        Set<String> delivered,
        @Nullable HomeSnapshot snapshot,
        WorkflowLoader.Check check)
        implements Expander {
    @Override
    public Reading read(Problem known, Arrivals arrivals, RemoteSites sites) throws IOException, InterruptedException {
        Workflow listed;
        Platform ruled;
        try (SiteFiles files = SiteFiles.through(sites, known.platform(), loader.state())) {
            listed = loader.reader().apply(options(files, known.platform(), arrivals));
            ruled = rules.forWorkflow(listed, files);
        }
        // A coordinator at a site cannot log in to the others.
        Platform asked = !sites.isAtSite() && hasNewSoftware(listed, known.workflow())
                ? SiteProbe.fitTo(listed, known.platform())
                : known.platform();
        // The nodes stay as they are, since their jobs have been asked for.
        Platform platform = known.platform()
                .withSites(known.platform().sites().stream()
                        .map(site -> site.withConfinement(
                                        ruled.site(site.index()).confinement())
                                .withSoftware(asked.site(site.index()).software()))
                        .toList());
        Workflow later = listed.toolRules().isEmpty()
                ? listed.withTargets(loader.options().targets())
                : loader.problem(
                                listed,
                                platform,
                                known.measurements(),
                                List.of(),
                                known.workflow().view().orElse(null))
                        .workflow();
        Problem grown = Problem.of(Growth.merge(known.workflow(), later), platform, known.measurements());
        grown.results().checkTheyLast(grown::allowedSites);
        check.accept(grown.workflow());
        return new Reading(grown, Growth.firstChanged(known.workflow(), later));
    }

    private ReadOptions options(SiteFiles files, Platform platform, Arrivals arrivals) {
        List<Site> asked = rules.beforeListing().sites().stream()
                .filter(site -> site.remote() || snapshot == null)
                .toList();
        ReadOptions options = loader.withData(files.data(asked), files, platform)
                .withDelivered(delivered)
                .withArrivals(arrivals);
        return snapshot == null ? options : snapshot.applyTo(options);
    }

    /** Whether the file can be read again with this machine out of reach. */
    boolean canGoToASite(WorkflowSource source) {
        return WorkflowFile.isMemorised(source.file(), loader.options());
    }

    /** Records what later readings will need of this machine. Of the files that tasks may read, it leaves out those that are confined elsewhere. */
    HomeSnapshot.Taken snapshot(
            WorkflowSource source, Platform platform, Site destination, Arrivals arrivals, RemoteSites sites)
            throws IOException, InterruptedException {
        try (SiteFiles files = SiteFiles.through(sites, platform, loader.state())) {
            HomeSnapshot.Taken taken = WorkflowFile.snapshot(
                    source.file(),
                    options(files, platform, arrivals),
                    platform.sites().stream()
                            .filter(site -> !site.remote())
                            .map(Site::name)
                            .collect(Collectors.toSet()));
            Platform ruled = rules.forInputs(taken.inputs(), files);
            Predicate<String> mayGo =
                    path -> ruled.site(destination.index()).confinement().confines(path)
                            || ruled.sites().stream()
                                    .noneMatch(site -> site.confinement().confines(path));
            return new HomeSnapshot.Taken(
                    taken.snapshot(), Maps.filterKeys(taken.inputs(), mayGo::test), taken.outputs());
        }
    }

    SavedReading save(WorkflowSource source, @Nullable HomeSnapshot taken) {
        return new SavedReading(
                source.absolute(),
                rules,
                delivered,
                Map.copyOf(Maps.transformValues(loader.options().memo().lastingValues(), SavedReading.Value::of)),
                taken);
    }

    private static boolean hasNewSoftware(Workflow later, Workflow known) {
        Set<Software> seen =
                known.tasksAndExamples().map(task -> task.command().software()).collect(Collectors.toSet());
        return later.tasksAndExamples()
                .map(task -> task.command().software())
                .anyMatch(software -> !software.isEmpty() && !seen.contains(software));
    }
}
