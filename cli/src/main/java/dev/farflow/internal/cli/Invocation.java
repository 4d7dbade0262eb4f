package dev.farflow.internal.cli;

import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.LiveView;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.run.Coordinator;
import dev.farflow.internal.run.RunReport;
import dev.farflow.internal.run.RunSettings;
import java.io.IOException;
import java.nio.file.Path;

/** A command's surroundings. The folder is the current one. */
record Invocation(Path folder, Console console, Interrupts interrupts) {
    /** Leaves a path as typed where that means the same, so that messages repeat the user's words. */
    Path resolve(Path path) {
        return folder.equals(Path.of("").toAbsolutePath()) ? path : folder.resolve(path);
    }

    /** Runs a plan, and corrects one of {@code auto} as the run goes, unless the user has said not to. */
    RunReport run(Problem problem, Plan plan, RunSettings settings, PlanningOptions planning)
            throws IOException, InterruptedException {
        boolean replans = plan.strategy().equals("auto") && !planning.noReplan;
        return run(problem, plan, replans ? settings.withReplanning(planning.with(plan.strategy())) : settings);
    }

    /** Runs a plan under a live view, and lets a signal cancel it. */
    RunReport run(Problem problem, Plan plan, RunSettings settings) throws IOException, InterruptedException {
        try (LiveView view = new LiveView(console, problem.workflow().name() + " (" + plan.strategy() + ")")) {
            Coordinator coordinator = new Coordinator(problem, plan, settings, view);
            interrupts.onSignal(coordinator::cancel);
            return coordinator.run();
        }
    }

    static int exitCode(RunReport report) {
        return switch (report.outcome().status()) {
            case SUCCEEDED -> Main.SUCCEEDED;
            case FAILED -> Main.FAILED;
            case CANCELLED -> Main.INTERRUPTED;
        };
    }
}
