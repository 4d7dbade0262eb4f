package dev.farflow.internal.coordinator;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import dev.farflow.internal.format.EarlierTasks;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.history.EarlierResults;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.MeasurementTable;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.provider.SiteProbe;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteFiles;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Addition;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads each addition to an open run, and makes the checks that a whole workflow would get. It poses the addition as a small
 * {@link Problem} of its own, so the cost does not grow with the run. Not safe for use by several threads.
 */
final class AdditionReader {
    /** An addition that the run has yet to accept. */
    record Reading(CheckedAddition checked, Problem part) {}

    /** The site that an output may not leave, and the confined file from which it descends. */
    private record Tie(int site, String origin) {}

    final EarlierTasks earlier;

    private final WorkflowLoader.Check check;
    private final StateFolder state;
    private final SiteRules rules;
    private final Set<String> oldResults;
    private final Map<String, Tie> ties = new HashMap<>();
    private final Set<Software> probed = new HashSet<>();
    private Platform platform;

    /** Null until the run has connected to its sites. */
    private volatile @Nullable RemoteSites connections;

    AdditionReader(WorkflowLoader first, Platform sites, WorkflowLoader.Check check)
            throws IOException, InterruptedException {
        this.check = check;
        state = first.state();
        earlier = new EarlierTasks(first.folder());
        oldResults = EarlierResults.untouched(state, first.folder());
        Platform filledIn = SiteProbe.fillIn(sites);
        try (SiteFiles files = new SiteFiles(filledIn, state)) {
            first.reach(files, true);
            SiteRules found = SiteRules.of(filledIn, files, first.folder(), state);
            rules = found.forManyListings();
            // What earlier runs confined is added source by source, since this run may make those paths anew.
            platform = found.based();
        }
    }

    /** From now on it needs no logins of its own. Any thread may call it. */
    void use(RemoteSites ofTheRun) {
        connections = ofTheRun;
    }

    /** Reads the first tasks, for whose memory the sites' jobs are sized, and accepts them. */
    Problem readFirst(WorkflowLoader loader) throws IOException, InterruptedException {
        Reading first = read(loader, true);
        accept(first);
        first.checked().warnings().forEach(loader.options().warnings());
        Workflow part = first.part().workflow();
        Measurements measurements = Journal.consult(state, journal -> MeasurementTable.read(journal, part.name()))
                .orElse(Measurements.NONE);
        return Problem.of(part, first.part().platform(), measurements);
    }

    /** It changes nothing that a later addition could notice. */
    Reading read(WorkflowLoader loader) throws IOException, InterruptedException {
        return read(loader, false);
    }

    private Reading read(WorkflowLoader loader, boolean sizesJobs) throws IOException, InterruptedException {
        RemoteSites open = connections;
        try (SiteFiles files =
                open == null ? new SiteFiles(platform, state) : SiteFiles.through(open, platform, state)) {
            if (open == null) {
                loader.reach(files, true);
            }
            return read(loader, files, sizesJobs);
        }
    }

    private Reading read(WorkflowLoader loader, SiteFiles files, boolean sizesJobs)
            throws IOException, InterruptedException {
        List<String> warnings = new ArrayList<>();
        ReadOptions options = loader.atSites(files, rules, platform)
                .withDelivered(oldResults)
                .withWarnings(warnings::add)
                .addingTo(earlier);
        Workflow part = loader.reader().apply(options).withTargets(options.targets());
        check.accept(part);
        Addition addition = earlier.additionOf(part);
        if (sizesJobs) {
            platform = SiteProbe.fitTo(part, platform);
        } else if (!softwareOf(addition).allMatch(probed::contains)) {
            platform = CheckedAddition.withSoftwareOf(SiteProbe.fitTo(part, platform), platform);
        }
        Table<Integer, String, String> origins =
                rules.originsOf(addition.sources().keySet(), part, files);
        Platform ruled = CheckedAddition.withOrigins(platform, withTies(origins, part));
        IdlePatterns.refuseLeaks(part, ruled, options.siteData());
        Problem problem = Problem.of(part, ruled);
        problem.results().checkTheyLast(problem::allowedSites);
        return new Reading(new CheckedAddition(addition, platform, origins, warnings), problem);
    }

    private static Stream<Software> softwareOf(Addition addition) {
        return addition.tasks().stream().map(task -> task.command().software()).filter(software -> !software.isEmpty());
    }

    /** In the part's problem, an earlier output that may not leave its site is a confined input. */
    private Table<Integer, String, String> withTies(Table<Integer, String, String> origins, Workflow part) {
        Table<Integer, String, String> all = HashBasedTable.create(origins);
        for (int file = 0; file < part.fileCount(); file++) {
            Tie tie = ties.get(part.path(file));
            if (tie != null) {
                all.put(tie.site(), part.path(file), tie.origin());
            }
        }
        return all;
    }

    /** Later additions are then checked against this one. */
    void accept(Reading reading) {
        Problem problem = reading.part();
        Workflow part = problem.workflow();
        earlier.add(part);
        softwareOf(reading.checked().addition()).forEach(probed::add);
        for (int file = 0; file < part.fileCount(); file++) {
            if (problem.confinement().staysWhereMade(file)) {
                int maker = part.producer(file);
                String origin = problem.confinement().originFor(maker).orElse(part.path(file));
                ties.put(part.path(file), new Tie(SiteSets.first(problem.allowedSites(maker)), origin));
            }
        }
    }
}
