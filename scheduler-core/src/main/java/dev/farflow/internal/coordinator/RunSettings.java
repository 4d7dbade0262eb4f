package dev.farflow.internal.coordinator;

import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How a plan is run.
 *
 * @param results the folder to which results are delivered; usually the workflow's own
 * @param keepGoing after a failure, run everything that does not depend on it
 * @param replanning how to plan again as the run teaches real sizes and times; null to keep to the plan
 * @param forced picks the tasks that run even if nothing about them has changed
 * @param resumption null unless the coordinator goes on with a detached run
 */
public record RunSettings(
        StateFolder state,
        Path results,
        boolean keepGoing,
        @Nullable PlanOptions replanning,
        Function<Workflow, Set<Integer>> forced,
        @Nullable Resumption resumption) {
    /** Null unless the coordinator is at a remote site. */
    @Nullable
    AtSite atSite() {
        return resumption == null ? null : resumption.atSite();
    }
}
