package dev.farflow.internal.detach;

import dev.farflow.internal.coordinator.AtSite;
import dev.farflow.internal.coordinator.Baseline;
import dev.farflow.internal.coordinator.Handover;
import dev.farflow.internal.coordinator.Resumption;
import dev.farflow.internal.coordinator.RunOutline;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.RunSettings;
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
import org.jspecify.annotations.Nullable;

/**
 * All that a coordinator needs to go on with a run, without the workflow's files. It has the values of inherited
 * variables, which may be secrets, so it is deleted when the run has ended.
 *
 * @param atSite null if the coordinator stays on this machine
 * @param onEnd the command to call when the run ends
 */
record DetachedRun(
        Workflow.Definition workflow,
        Platform platform,
        PlanOptions planning,
        boolean replan,
        boolean keepGoing,
        Baseline baseline,
        @Nullable AtSite atSite,
        RunOutline outline,
        @Nullable String onEnd) {
    private static final long BASE_HEAP_MEGABYTES = 384;
    private static final long HEAP_BYTES_FOR_A_TASK = 8 << 10;
    private static final long HEAP_BYTES_FOR_A_PATH = 512;

    static DetachedRun of(Submission submission, StateFolder state, Handover handover, @Nullable String onEnd) {
        Problem problem = submission.problem();
        RunSettings settings = submission.settings(state);
        return new DetachedRun(
                problem.workflow().definition(),
                problem.platform(),
                submission.planning(),
                settings.replanning() != null,
                settings.keepGoing(),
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
                + ((HEAP_BYTES_FOR_A_TASK * workflow.tasks().size() + HEAP_BYTES_FOR_A_PATH * paths) >> 20);
    }

    /** For the coordinator that runs the tasks. */
    Submission toRun(StateFolder state, RunReport earlier, Resumption.Saver saver) throws IOException {
        Measurements measurements = measurements(state);
        return submission(
                        atSite == null
                                ? Problem.of(workflow.build(), platform, measurements)
                                : atSite.problem(workflow, platform, measurements))
                .replanning(replan)
                .keepingGoing(keepGoing)
                .resuming(new Resumption(baseline, earlier, saver, atSite, false));
    }

    /** For the coordinator at home that brings the results of a run which has ended at a site. */
    Submission toCollect(StateFolder state, RunReport atEnd) throws IOException {
        return submission(Problem.of(workflow.build(), platform, measurements(state)))
                .titled(workflow.name() + ", bringing the results")
                .replanning(false)
                .keepingGoing(true)
                .resuming(new Resumption(baseline, atEnd, Resumption.Saver.NONE, null, true));
    }

    private Submission submission(Problem problem) {
        return new Submission(problem, planning);
    }

    private Measurements measurements(StateFolder state) throws IOException {
        return Journal.consult(state, journal -> MeasurementTable.read(journal, workflow.name()))
                .orElse(Measurements.NONE);
    }
}
