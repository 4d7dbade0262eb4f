package dev.farflow.internal.cli;

import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.detach.Attachment;
import dev.farflow.internal.detach.Ending;
import dev.farflow.internal.output.LiveView;
import dev.farflow.internal.output.StatusSummary;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine;

@CommandLine.Command(
        name = "attach",
        description = "Follows a detached run, brings its results, and exits as run would have. Ctrl-C only detaches.")
final class AttachCommand implements Subcommand {
    @CommandLine.Mixin
    RecordOptions records;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        StateFolder state = records.state(invocation);
        if (!Files.exists(state.journal())) {
            throw records.nothingRecorded(invocation);
        }
        Optional<Ending> ending;
        AtomicBoolean signalled = new AtomicBoolean();
        Thread command = Thread.currentThread();
        invocation.interrupts().onSignal(() -> {
            signalled.set(true);
            command.interrupt();
        });
        try (LiveView view = new LiveView(invocation.console())) {
            ending = new Attachment(state, view, invocation::run).await();
        } catch (InterruptedException | CancellationException e) {
            return detached(invocation);
        } catch (IOException e) {
            if (signalled.get()) {
                return detached(invocation);
            }
            throw e;
        }
        if (ending.isEmpty()) {
            return summarise(invocation);
        } else if (ending.get().status().equals("cancelled") && Files.exists(state.detachedRun())) {
            // It is the bringing of the results that was interrupted.
            return detached(invocation);
        }
        return new EndingPrinter(invocation, state, records.json).print(ending.get());
    }

    private int detached(Invocation invocation) {
        return ErrorMessage.about(
                        new RunError(
                                RunError.Kind.INTERRUPTED,
                                "detached, and the run is left as it is; farflow attach comes back to it, and farflow cancel stops it"))
                .print(invocation.console(), records.json);
    }

    /** A run that was not detached has given its report to the command that waited for it. */
    private int summarise(Invocation invocation) throws IOException {
        StatusSummary summary = StatusCommand.summary(invocation, records, "");
        records.print(invocation, summary::text, summary::writeJson);
        return switch (summary.status().state()) {
            case "succeeded" -> Main.SUCCEEDED;
            case "cancelled" -> Main.INTERRUPTED;
            default -> Main.FAILED;
        };
    }
}
