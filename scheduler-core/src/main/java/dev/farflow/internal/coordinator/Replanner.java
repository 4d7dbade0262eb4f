package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.RemainingProblem;
import dev.farflow.internal.plan.RevisedPlan;
import dev.farflow.internal.plan.RunSnapshot;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Plans on a thread of its own, and posts the answer as an event. */
final class Replanner implements AutoCloseable {

    private final @Nullable PlanOptions options;
    private final EventQueue events;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setNameFormat("replanner")
            .setDaemon(true)
            .build());

    /** The options are null for a run that keeps to its plan, and so makes no request. */
    Replanner(@Nullable PlanOptions options, EventQueue events) {
        this.options = options;

        this.events = events;
    }

    void request(Problem problem, RunSnapshot snapshot) {
        thread.execute(() -> events.post(plan(problem, snapshot)));
    }

    /** Always answers, since the core may be holding the run, and a failure to plan is no reason to lose it. */
    private Event plan(Problem problem, RunSnapshot snapshot) {
        try {
            RevisedPlan revised = new RemainingProblem(problem, snapshot)
                    .plan((rest, sites) -> Planner.replan(rest, requireNonNull(options), sites));
            return new Event.Replanned(WorkflowModel.advice(revised.problem(), revised.plan()));
        } catch (RuntimeException | Error e) {
            return new Event.ReplanFailed(e.toString());
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
