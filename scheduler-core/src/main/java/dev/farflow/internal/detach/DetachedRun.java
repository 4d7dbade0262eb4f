package dev.farflow.internal.detach;

import dev.farflow.internal.coordinator.AtSite;
import dev.farflow.internal.coordinator.Baseline;
import dev.farflow.internal.coordinator.Expander;
import dev.farflow.internal.coordinator.Forcing;
import dev.farflow.internal.coordinator.Handover;
import dev.farflow.internal.coordinator.Resumption;
import dev.farflow.internal.coordinator.RunOutline;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.RunSettings;
import dev.farflow.internal.coordinator.SavedReading;
import dev.farflow.internal.coordinator.SiteExpander;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.MeasurementTable;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that a coordinator needs to go on with a run, without the workflow's file, unless that is in another format than ours and can grow. It has the values of inherited
 * variables, which may be secrets, so it is deleted when the run has ended.
 *
 * @param reading null unless the workflow can grow
 * @param atSite null if the coordinator stays on this machine
 * @param onEnd the command to call when the run ends
 */
record DetachedRun(
        Workflow.Definition workflow,
        @Nullable SavedReading reading,
        Platform platform,
        PlanOptions planning,
        boolean replan,
        boolean keepGoing,
        Forcing forcing,
        Baseline baseline,
        @Nullable AtSite atSite,
        RunOutline outline,
        @Nullable String onEnd) {
    private static final long BASE_HEAP_MEGABYTES = 384;
    private static final long HEAP_BYTES_FOR_A_TASK = 8 << 10;
    private static final long HEAP_BYTES_FOR_A_PATH = 512;

    /** Room for about 500,000 more tasks. The heap grows to its limit only as that is needed. */
    private static final long GROWTH_HEAP_MEGABYTES = 4096;

    static DetachedRun of(Submission submission, StateFolder state, Handover handover, @Nullable String onEnd) {
        Problem problem = submission.problem();
        RunSettings settings = submission.settings(state);
        return new DetachedRun(
                problem.workflow().definition(),
                handover.reading(),
                problem.platform(),
                submission.planning(),
                settings.replanning() != null,
                settings.keepGoing(),
                submission.forcing(),
                handover.baseline(),
                handover.atSite(),
                RunOutline.of(problem),
                onEnd);
    }

    static Optional<DetachedRun> read(StateFolder state) throws IOException {
        return RecordJson.read(state.detachedRun(), DetachedRun.class);
    }

    /** The limit on its coordinator's heap. A login host is shared, so its size is no guide. */
    long heapMegabytes() {
        long paths = workflow.tasks().stream()
                .mapToLong(task -> (long) task.inputs().size()
                        + task.helpers().size()
                        + task.outputs().size())
                .sum();
        return BASE_HEAP_MEGABYTES
                + (workflow.pending().isEmpty() ? 0 : GROWTH_HEAP_MEGABYTES)
                + ((HEAP_BYTES_FOR_A_TASK * workflow.tasks().size() + HEAP_BYTES_FOR_A_PATH * paths) >> 20);
    }

    /** For the coordinator that runs the tasks. */
    Submission toRun(StateFolder state, RunReport earlier, Resumption.Saver saver, Consumer<String> notices)
            throws IOException {
        Measurements measurements = measurements(state);
        Submission submission =
                submission(atSite == null ? atHome(measurements) : atSite.problem(workflow, platform, measurements));
        if (reading != null) {
            Expander expander = reading.expander(state, notices);
            submission.growingBy(
                    atSite == null ? expander : new SiteExpander(atSite, atHome(measurements), expander, baseline));
        }
        return submission
                .replanning(replan)
                .keepingGoing(keepGoing)
                .resuming(new Resumption(baseline, earlier, saver, atSite, false));
    }

    /** For the coordinator at home that brings the results of a run which has ended at a site. */
    Submission toCollect(StateFolder state, RunReport atEnd) throws IOException {
        Submission submission = submission(atHome(measurements(state)));
        if (reading != null) {
            // The coordinator at the site has given the warnings.
            submission.growingBy(reading.expander(state, warning -> {}));
        }
        return submission
                .titled(workflow.name() + ", bringing the results")
                .replanning(false)
                .keepingGoing(true)
                .resuming(new Resumption(baseline, atEnd, Resumption.Saver.NONE, null, true));
    }

    private Problem atHome(Measurements measurements) {
        return Problem.of(workflow.build(), platform, measurements);
    }

    private Submission submission(Problem problem) {
        return new Submission(problem, planning).forcing(forcing);
    }

    /** Of the workflow as far as the submission's run has come to know it. A coordinator at a site has other results than home. */
    RunOutline outline(Submission submission) {
        return reading == null || submission.isAtSite() ? outline : RunOutline.of(submission.problem());
    }

    private Measurements measurements(StateFolder state) throws IOException {
        return Journal.consult(state, journal -> MeasurementTable.read(journal, workflow.name()))
                .orElse(Measurements.NONE);
    }
}
