package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import dev.farflow.internal.history.RecordedConfinement;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.session.SiteFiles;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Uris;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Completes the sites' rules of confinement with what their patterns cannot say: where relative paths start, what earlier
 * runs made from confined files, and which inputs are links to them. It asks nothing if no site confines anything.
 *
 * @param based its rules know where relative paths start
 * @param recorded by site and then by path, the origins of what earlier runs made from its confined files
 */
record SiteRules(Path folder, Platform based, Map<String, Map<String, String>> recorded) {

    static SiteRules of(Platform platform, SiteFiles files, Path folder, StateFolder state)
            throws IOException, InterruptedException {
        Platform based = platform.withSites(ParallelCalls.forAll(
                platform.sites(), site -> withBases(site, site.index() == platform.home() ? folder : null, files)));
        RecordedConfinement recorded = based.confinesFiles()
                ? Journal.consult(state, journal -> new RecordedConfinement(journal, based))
                        .orElse(new RecordedConfinement(null, based))
                : new RecordedConfinement(null, based);
        return new SiteRules(
                folder,
                based,
                based.sites().stream().collect(Collectors.toMap(Site::name, site -> recorded.originsAt(site.name()))));
    }

    /** The folder is null unless the site is home. */
    private static Site withBases(Site site, @Nullable Path folder, SiteFiles files)
            throws IOException, InterruptedException {
        ConfinementRule rule = folder != null ? site.confinement().withBase(folder) : site.confinement();
        String data = rule.isEmpty() ? null : files.dataOf(site).orElse(null);
        if (data != null) {
            rule = rule.withBase(data);
            for (String real : files.realPaths(site, List.of(data)).values()) {
                rule = rule.withBase(CharMatcher.is('/').trimTrailingFrom(real));
            }
        }
        return site.withConfinement(rule);
    }

    /** For listing a workflow, when it is not yet known which files it makes anew. */
    Platform beforeListing() {
        return based.withSites(based.sites().stream()
                .map(site -> withRecorded(site, path -> true))
                .toList());
    }

    /** For an open run: rules whose {@link #beforeListing} has been worked out once, and costs nothing more. */
    SiteRules forManyListings() {
        return new SiteRules(folder, beforeListing(), Maps.transformValues(recorded, unused -> Map.of()));
    }

    /** By site and path, the origins of those of a workflow's sources that are confined. */
    Table<Integer, String, String> originsOf(Set<String> sources, Workflow workflow, SiteFiles files)
            throws IOException, InterruptedException {
        Table<Integer, String, String> origins = HashBasedTable.create();
        for (Site site : sources.isEmpty() || !based.confinesFiles()
                ? List.<Site>of()
                : beforeListing().sites()) {
            Map<String, String> links =
                    linkedOrigins(site, workflow.definition().inputs(), files);
            for (String path : sources) {
                site.confinement()
                        .originOf(path)
                        .or(() -> Optional.ofNullable(links.get(path)))
                        .ifPresent(origin -> origins.put(site.index(), path, origin));
            }
        }
        return origins;
    }

    Platform forWorkflow(Workflow workflow, SiteFiles files) throws IOException, InterruptedException {
        Predicate<String> isSource =
                path -> workflow.findFile(path).stream().allMatch(file -> workflow.producer(file) == Workflow.NO_TASK);
        return complete(
                isSource,
                workflow.isTrace() || !based.confinesFiles()
                        ? Map.of()
                        : workflow.definition().inputs(),
                files);
    }

    /** For files that no task reads as yet. */
    Platform forInputs(Map<String, InputFile> inputs, SiteFiles files) throws IOException, InterruptedException {
        return complete(path -> true, inputs, files);
    }

    private Platform complete(Predicate<String> isSource, Map<String, InputFile> inputs, SiteFiles files)
            throws IOException, InterruptedException {
        return based.withSites(
                ParallelCalls.forAll(based.sites(), site -> withLinks(withRecorded(site, isSource), inputs, files)));
    }

    private Site withRecorded(Site site, Predicate<String> which) {
        return site.withConfinement(site.confinement()
                .withDerived(Maps.filterKeys(requireNonNull(recorded.get(site.name())), which::test)));
    }

    private Site withLinks(Site site, Map<String, InputFile> inputs, SiteFiles files)
            throws IOException, InterruptedException {
        return site.withConfinement(site.confinement().withDerived(linkedOrigins(site, inputs, files)));
    }

    private Map<String, String> linkedOrigins(Site site, Map<String, InputFile> inputs, SiteFiles files)
            throws IOException, InterruptedException {
        ConfinementRule rule = site.confinement();
        if (rule.isEmpty() || inputs.isEmpty()) {
            return Map.of();
        }
        Map<String, String> pathsByPlace = new HashMap<>();
        inputs.forEach((path, input) -> {
            if (!Uris.isUri(path) && !rule.confines(path)) {
                placesOf(path, input, site, files).forEach(place -> pathsByPlace.put(place, path));
            }
        });
        Map<String, String> origins = new HashMap<>();
        files.realPaths(site, pathsByPlace.keySet())
                .forEach((place, real) -> rule.originOf(real)
                        .ifPresent(origin -> origins.put(requireNonNull(pathsByPlace.get(place)), origin)));
        return origins;
    }

    private List<String> placesOf(String path, InputFile input, Site site, SiteFiles files) {
        List<String> places = new ArrayList<>();
        if (path.startsWith("/")) {
            places.add(path);
        } else if (!site.remote() && input.atHome()) {
            // Local sites share this machine, so a path from the folder can lead into their data.
            places.add(folder + "/" + path);
        }
        if (input.sites().contains(site.name())) {
            files.dataOf(site).ifPresent(data -> places.add(data + "/" + path));
        }
        return places;
    }
}
