package dev.farflow.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.detach.Ending;
import dev.farflow.internal.history.review.RunProfile;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.FailureText;
import dev.farflow.internal.output.ProfileSummary;
import dev.farflow.internal.output.RunJson;
import dev.farflow.internal.output.RunText;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.ShellText;
import java.io.IOException;
import java.util.List;

/** Prints how a run has ended, alike for {@code run} and {@code attach}. */
record EndingPrinter(Invocation invocation, StateFolder state, boolean json) {
    /** Returns the exit code. */
    int print(Ending ending) throws IOException {
        Console console = invocation.console();
        RunReport report = ending.report();
        if (report == null) {
            return ErrorMessage.about(requireNonNull(ending.error())).print(console, json);
        }
        List<String> failures = FailureText.of(report);
        failures.forEach(console::error);
        if (!state.equals(StateFolder.in(invocation.folder()))
                && failures.stream().anyMatch(text -> text.contains(": farflow "))) {
            console.error("from this folder, those commands need --state "
                    + ShellText.quoted(state.path().toString()));
        }
        ProfileSummary profile = new ProfileSummary(profile(report));
        if (json) {
            console.printJson(fields -> {
                RunJson.write(fields, report);
                profile.writeJson(fields);
            });
        } else {
            console.print(RunText.summary(requireNonNull(ending.outline()), report));
            profile.lines().forEach(console::print);
        }
        return Invocation.exitCode(report);
    }

    private RunProfile profile(RunReport report) throws IOException {
        return report.outcome().tasks().ran() == 0 || report.outcome().status() == Outcome.Status.CANCELLED
                ? RunProfile.EMPTY
                : Journal.consult(state, journal -> RunProfile.read(journal, report.run()))
                        .orElse(RunProfile.EMPTY);
    }
}
