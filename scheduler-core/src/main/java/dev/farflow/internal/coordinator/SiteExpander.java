package dev.farflow.internal.coordinator;

import dev.farflow.internal.format.HomeSnapshot;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Expands a workflow for a coordinator at a site. It grows the problem as home would have it, so that home's checks apply, and
 * then gives that as the {@linkplain AtSite site has it}.
 */
public final class SiteExpander implements Expander {
    private final AtSite atSite;
    private final Expander atHome;
    private final Set<String> foreseenInputs;

    /** The results that home had already when the run began. */
    private final Set<String> delivered;

    private Problem home;

    /** The problem is the one that was handed over. */
    public SiteExpander(AtSite atSite, Problem home, Expander atHome, Baseline baseline) {
        this.atSite = atSite;
        this.home = home;
        this.atHome = atHome;
        foreseenInputs = baseline.foreseenInputs().keySet();
        delivered = results(home).collect(Collectors.toCollection(HashSet::new));
        atSite.kept().forEach(delivered::remove);
    }

    private static Stream<String> results(Problem problem) {
        return problem.results().files().stream()
                .filter(file -> problem.workflow().producer(file) != Workflow.NO_TASK)
                .map(problem.workflow()::path);
    }

    @Override
    public Reading read(Problem known, Arrivals arrivals, RemoteSites sites) throws IOException, InterruptedException {
        Reading reading = atHome.read(home, arrivals, sites);
        Problem grown = reading.grown();
        AtSite.checkTasks(grown);
        for (int task = known.workflow().taskCount(); task < grown.workflow().taskCount(); task++) {
            checkReads(task, grown, known.workflow().fileCount());
        }
        Problem there = atSite.problem(
                grown.workflow().definition(),
                results(grown).filter(path -> !delivered.contains(path)).toList(),
                grown.platform(),
                known.measurements());
        home = grown;
        return new Reading(there, reading.changed());
    }

    private void checkReads(int task, Problem problem, int firstNewFile) {
        Workflow workflow = problem.workflow();
        for (int file : workflow.reads(task)) {
            String path = workflow.path(file);
            boolean isNewInput = file >= firstNewFile && workflow.producer(file) == Workflow.NO_TASK;
            if (atSite.leftAtHome().contains(path)
                    || (isNewInput && !foreseenInputs.contains(path) && needsHome(problem, file))) {
                throw new BadInputException(
                        workflow.task(task).location(),
                        "task " + workflow.task(task).id() + " reads " + path + ", but "
                                + HomeSnapshot.notSent("that").getMessage());
            }
        }
    }

    /** Where home has a copy, that says what the file holds, even if a site has one too. */
    private static boolean needsHome(Problem problem, int file) {
        Workflow workflow = problem.workflow();
        InputFile input = workflow.input(file);
        Platform platform = problem.platform();
        return (input.atHome() && !workflow.isUri(file))
                || (!workflow.isAbsoluteInput(file)
                        && Collections.disjoint(input.sites(), platform.siteNames(AtSite.remoteSites(platform))));
    }
}
