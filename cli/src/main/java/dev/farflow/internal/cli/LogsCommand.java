package dev.farflow.internal.cli;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.Waits;
import dev.farflow.internal.detach.RunAccess;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.history.inventory.WholeLogs;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.output.LogPrinter;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import picocli.CommandLine;

@CommandLine.Command(
        name = "logs",
        description = "Prints what a task wrote to standard output and standard error in its latest run.")
final class LogsCommand implements Subcommand {
    @CommandLine.Parameters(
            paramLabel = "TASK",
            description = "A task's id, or a key for all the tasks that it expands to.")
    String task;

    @CommandLine.Option(
            names = {"-f", "--follow"},
            description = "Go on printing until the task has ended. Waits for one that has yet to start.")
    boolean follow;

    @CommandLine.Mixin
    StateOption stateOption;

    @CommandLine.Mixin
    SitesOption sites;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        StateFolder state = stateOption.state(invocation.folder(), invocation);
        try (RunAccess run = RunAccess.to(state);
                WholeLogs whole = new WholeLogs(
                        state,
                        sites.resolve(invocation),
                        warning -> invocation.console().error("warning: " + warning))) {
            LogPrinter printer = new LogPrinter(run, whole, task, invocation.console());
            if (!(follow ? printer.follow() : printer.print())) {
                throw noLog(run, state, invocation);
            }
            return Main.SUCCEEDED;
        }
    }

    private BadInputException noLog(RunAccess run, StateFolder state, Invocation invocation) throws IOException {
        LiveStatus live = run.current(new Overview.Selection(task, 1)).live();
        if (live != null && !live.overview().tasks().isEmpty()) {
            Waits.Wait wait = live.overview().tasks().get(0);
            return new BadInputException("task " + wait.task() + " has printed nothing yet, and is " + wait.state()
                    + " " + wait.reason() + "; --follow waits for it");
        }
        List<String> known = run.logs("").stream().map(RunAccess.Log::task).toList();
        return new BadInputException(
                known.isEmpty() && live == null
                        ? "no task has run in " + invocation.folder()
                                + (Files.exists(state.journal())
                                        ? "; the last run stopped before any had ended"
                                        : "; go to the workflow's folder first")
                        : "no task " + task + " has run here" + Spelling.suggest(task, known));
    }
}
