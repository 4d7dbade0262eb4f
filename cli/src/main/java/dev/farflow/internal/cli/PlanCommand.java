package dev.farflow.internal.cli;

import dev.farflow.internal.output.PlanSummary;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import java.io.IOException;
import picocli.CommandLine;

@CommandLine.Command(
        name = "plan",
        description = "Shows where each task would run, and predicts bytes and time. Runs nothing.")
final class PlanCommand implements Subcommand {
    @CommandLine.Mixin
    WorkflowOptions workflow;

    @Override
    public int execute(Invocation invocation) throws IOException {
        Problem problem = workflow.problem(invocation);
        Plan plan = workflow.plan(problem);
        PlanSummary summary = new PlanSummary(problem, plan);
        if (workflow.planning.json) {
            invocation.console().printJson(summary::writeJson);
        } else {
            invocation.console().print(summary.text());
        }
        return Main.SUCCEEDED;
    }
}
