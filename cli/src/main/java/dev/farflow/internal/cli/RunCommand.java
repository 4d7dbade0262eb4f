package dev.farflow.internal.cli;

import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.DryRun;
import dev.farflow.internal.output.RunJson;
import dev.farflow.internal.output.RunText;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.run.Outlook;
import dev.farflow.internal.run.RunReport;
import dev.farflow.internal.run.RunSettings;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import picocli.CommandLine;

@CommandLine.Command(name = "run", description = "Plans a workflow, runs it, and reports what crossed between sites.")
final class RunCommand implements Subcommand {
    @CommandLine.Mixin
    WorkflowOptions workflow;

    @CommandLine.Option(
            names = {"-k", "--keep-going"},
            description = "After a failure, run everything that does not depend on it.")
    boolean keepGoing;

    @CommandLine.Mixin
    Forcing forcing;

    @CommandLine.Option(
            names = {"-n", "--dry-run"},
            description = "Say which tasks would run and why, and change nothing.")
    boolean dryRun;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        Problem problem = workflow.problem(invocation);
        if (problem.workflow().isTrace()) {
            throw new BadInputException(workflow.file
                    + " is a trace, whose commands cannot be run; farflow replay runs stand-ins for them");
        }
        RunSettings settings = new RunSettings(
                        workflow.state(invocation), problem.workflow().folder(), keepGoing, false)
                .forcing(forcing.tasksOf(problem.workflow()));
        Console console = invocation.console();
        if (dryRun) {
            DryRun preview = new DryRun(problem.workflow().taskCount(), Outlook.preview(problem, settings));
            if (workflow.planning.json) {
                console.printJson(preview::writeJson);
            } else {
                console.print(preview.text());
            }
            return Main.SUCCEEDED;
        }
        RunReport report = invocation.run(problem, workflow.strategy, workflow::plan, settings, workflow.planning);
        RunText.failures(report).forEach(console::error);
        if (workflow.planning.json) {
            console.printJson(json -> RunJson.write(json, report));
        } else {
            console.print(RunText.summary(problem, report));
        }
        return Invocation.exitCode(report);
    }
}
