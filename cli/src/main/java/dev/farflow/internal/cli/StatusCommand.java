package dev.farflow.internal.cli;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.detach.RunAccess;
import dev.farflow.internal.detach.StatusAnswer;
import dev.farflow.internal.output.StatusSummary;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(name = "status", description = "Says how the latest run stands, and why its tasks wait.")
final class StatusCommand implements Subcommand {
    @CommandLine.Parameters(
            arity = "0..1",
            paramLabel = "TASK",
            description = "A task's id, or a key for all the tasks that it expands to.")
    @Nullable
    String task;

    @CommandLine.Mixin
    RecordOptions records;

    @Override
    public int execute(Invocation invocation) throws IOException {
        StatusSummary summary = summary(invocation, records, Objects.toString(task, ""));
        records.print(invocation, summary::text, summary::writeJson);
        return Main.SUCCEEDED;
    }

    /** The name is empty for the run as a whole. */
    static StatusSummary summary(Invocation invocation, RecordOptions records, String name) throws IOException {
        try (RunAccess run = RunAccess.to(records.state(invocation))) {
            Overview.Selection selection =
                    new Overview.Selection(name, records.json ? Integer.MAX_VALUE : StatusSummary.MOST_OF_A_STATE);
            StatusAnswer answer = run.status(selection).orElseThrow(() -> records.nothingRecorded(invocation));
            return new StatusSummary(answer, run.site().orElse(null));
        }
    }
}
