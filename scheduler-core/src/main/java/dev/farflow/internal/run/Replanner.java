package dev.farflow.internal.run;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.farflow.internal.decision.Event;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Remainder;
import dev.farflow.internal.plan.Standing;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Plans on a thread of its own, and posts the answer as an event. */
final class Replanner implements AutoCloseable {
    private final Problem problem;

    private final Inbox inbox;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setNameFormat("replanner")
            .setDaemon(true)
            .build());

    Replanner(Problem problem, Inbox inbox) {
        this.problem = problem;

        this.inbox = inbox;
    }

    void request(Standing standing, PlanOptions options) {
        thread.execute(() -> inbox.post(plan(standing, options)));
    }

    /** Always answers, since the core may be holding the run, and a failure to plan is no reason to lose it. */
    private Event plan(Standing standing, PlanOptions options) {
        try {
            return new Event.Replanned(
                    new Remainder(problem, standing).plan((rest, sites) -> Planner.replan(rest, options, sites)));
        } catch (RuntimeException | Error e) {
            return new Event.ReplanFailed(e.toString());
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
