package dev.farflow.internal.cli;

import dev.farflow.internal.coordinator.Sources;
import dev.farflow.internal.history.export.DocumentBuilder;
import dev.farflow.internal.history.export.Traces;
import java.io.IOException;
import picocli.CommandLine;

@CommandLine.Command(name = "export", description = "Writes the latest finished run as a WfFormat trace.")
final class ExportCommand implements Subcommand {
    @CommandLine.Mixin
    RecordOptions records;

    @CommandLine.Mixin
    OutputOption output;

    @Override
    public int execute(Invocation invocation) throws IOException {

        DocumentBuilder trace = records.consult(
                invocation,
                journal ->
                        Traces.measured(journal, warning -> invocation.console().error("warning: " + warning)));
        output.write(
                invocation,
                trace.json(),
                () -> new Sources().addRecorded(records.state(invocation), invocation.folder()),
                ExportCommand::isOwnTrace);
        return Main.SUCCEEDED;
    }

    /** Whether a file that starts with this text is a trace from {@code export} or {@code convert}. */
    static boolean isOwnTrace(String head) {
        return head.contains("\"Measured by Farflow:") || head.contains("\"Converted by Farflow,");
    }
}
