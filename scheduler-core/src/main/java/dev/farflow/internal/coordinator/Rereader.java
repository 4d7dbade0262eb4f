package dev.farflow.internal.coordinator;

import com.google.common.collect.Maps;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.provider.SiteProbe;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteFiles;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.Growth;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Expands a workflow by reading it again. What the journal had to say of it stays as at the first reading.
 *
 * @param delivered the earlier results that its patterns must not match
 */
record Rereader(WorkflowLoader loader, SiteRules rules, Set<String> delivered, WorkflowLoader.Check check)
        implements Expander {
    @Override
    public Reading read(Problem known, Arrivals arrivals, RemoteSites sites) throws IOException, InterruptedException {
        Workflow listed;
        Platform ruled;
        try (SiteFiles files = SiteFiles.through(sites, known.platform(), loader.state())) {
            listed = loader.reader()
                    .apply(loader.atSites(files, rules, known.platform())
                            .withDelivered(delivered)
                            .withArrivals(arrivals));
            ruled = rules.forWorkflow(listed, files);
        }
        Platform asked =
                hasNewSoftware(listed, known.workflow()) ? SiteProbe.fitTo(listed, known.platform()) : known.platform();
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

    SavedReading save(WorkflowSource source) {
        return new SavedReading(
                source.absolute(),
                rules,
                delivered,
                Map.copyOf(Maps.transformValues(loader.options().memo().lastingValues(), SavedReading.Value::of)));
    }

    private static boolean hasNewSoftware(Workflow later, Workflow known) {
        Set<Software> seen =
                known.tasksAndExamples().map(task -> task.command().software()).collect(Collectors.toSet());
        return later.tasksAndExamples()
                .map(task -> task.command().software())
                .anyMatch(software -> !software.isEmpty() && !seen.contains(software));
    }
}
