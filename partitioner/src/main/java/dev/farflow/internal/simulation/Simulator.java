package dev.farflow.internal.simulation;

import dev.farflow.internal.placement.Plan;
import dev.farflow.internal.placement.Problem;

/** Predicts the cost of one plan. */
public final class Simulator {
    private Simulator() {}

    public static Prediction predict(Problem problem, Plan plan) {
        return switch (plan.following()) {
            case FIXED -> {
                FixedSimulation simulation = new FixedSimulation(problem);
                simulation.run(plan.sites(), plan.repeats());
                yield simulation.prediction();
            }
            case ON_DEMAND -> {
                OnDemandSimulation simulation = new OnDemandSimulation(problem);
                simulation.run();
                yield simulation.prediction();
            }
        };
    }
}
