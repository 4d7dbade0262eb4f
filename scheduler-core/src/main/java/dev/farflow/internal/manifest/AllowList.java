package dev.farflow.internal.manifest;

import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Workflow;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The runs that a manifest can describe in full. Sites are compared with plain copies of themselves, so a new setting
 * does not compile until it has been judged here.
 */
public final class AllowList {
    /** The remarks that a later run does not repeat, and the one that a manifest keeps. */
    private static final Set<Remark.Kind> REMARKS = EnumSet.of(
            Remark.Kind.SET_ASIDE, Remark.Kind.STARTED_TWICE, Remark.Kind.REQUEST_FAR_OFF, Remark.Kind.STALE_FILE);

    private AllowList() {}

    /** Local sites with no setup, data, storage, confinement or cap, whose results come home or stay. */
    public static boolean admits(Platform platform) {
        return platform.sites().stream().allMatch(AllowList::admits)
                && platform.equals(new Platform(
                        platform.sites(),
                        platform.network(),
                        platform.home(),
                        platform.inputsEverywhere(),
                        platform.resultsComeHome(),
                        null,
                        List.of(),
                        platform.file()));
    }

    private static boolean admits(Site site) {
        return site.nodes().stream().noneMatch(node -> node.remote() || node.hasStoreCap())
                && site.confinement().isEmpty()
                && site.equals(new Site(
                        site.index(),
                        site.name(),
                        site.nodes(),
                        site.shapes(),
                        site.speed(),
                        null,
                        site.scratch(),
                        null,
                        null,
                        site.confinement(),
                        site.software(),
                        null,
                        site.location()));
    }

    /** Plain commands that are all known before the run. Software is left out, since each run asks the sites for it. */
    public static boolean admits(Workflow workflow) {
        return !workflow.isTrace()
                && workflow.toolRules().isEmpty()
                && workflow.pending().isEmpty()
                && IntStream.range(0, workflow.taskCount())
                        .allMatch(task -> !workflow.isBuiltin(task)
                                && workflow.task(task).command().software().isEmpty());
    }

    /** A success in which each task has one place. */
    public static boolean admits(Outcome outcome, List<Remark> remarks) {
        return outcome.status() == Outcome.Status.SUCCEEDED
                && outcome.placements().size() == outcome.tasks().total()
                && outcome.placements().stream().allMatch(task -> task.repeats().isEmpty())
                && remarks.stream().allMatch(remark -> REMARKS.contains(remark.kind()));
    }
}
