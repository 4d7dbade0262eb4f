package dev.farflow.internal.cli;

import dev.farflow.internal.detach.Cancellation;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import picocli.CommandLine;

@CommandLine.Command(
        name = "cancel",
        description = "Stops the run that is under way, with its tasks and its jobs. What has been made is kept.")
final class CancelCommand implements Subcommand {
    @CommandLine.Mixin
    RecordOptions records;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        StateFolder state = records.state(invocation);
        if (!Files.exists(state.journal())) {
            throw records.nothingRecorded(invocation);
        }
        Cancellation.Result result = Cancellation.carryOut(state);
        String text = switch (result) {
            case RUN -> "The run has stopped. What it made is kept, and the same run command carries on.";
            case LEFTOVERS -> "No run was under way, but a killed one had left agents at the sites. They have stopped.";
            case UNCOLLECTED -> "The run has ended already; farflow attach brings its results.";
            case NOTHING -> "No run is under way.";
        };
        records.print(
                invocation,
                () -> text,
                json -> json.writeBooleanField(
                        "stopped", result == Cancellation.Result.RUN || result == Cancellation.Result.LEFTOVERS));
        return Main.SUCCEEDED;
    }
}
