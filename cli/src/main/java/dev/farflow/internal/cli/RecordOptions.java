package dev.farflow.internal.cli;

import dev.farflow.internal.detach.RunAccess;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.util.function.Supplier;
import picocli.CommandLine;

/** The options of a command that takes no workflow, and works from what runs have recorded. */
final class RecordOptions {
    @CommandLine.Mixin
    StateOption stateOption;

    @CommandLine.Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    StateFolder state(Invocation invocation) {
        return stateOption.state(invocation.folder(), invocation);
    }

    <T> T consult(Invocation invocation, Journal.Query<T> query) throws IOException {
        try (RunAccess run = RunAccess.to(state(invocation))) {
            return run.consult(query).orElseThrow(() -> nothingRecorded(invocation));
        }
    }

    BadInputException nothingRecorded(Invocation invocation) {
        return nothingRecorded(state(invocation));
    }

    static BadInputException nothingRecorded(StateFolder state) {
        return new BadInputException("no run is recorded in " + state.path()
                + "; go to the workflow's folder, or name its state folder with --state");
    }

    void print(Invocation invocation, Supplier<String> text, Console.JsonFields fields) {
        if (json) {
            invocation.console().printJson(fields);
        } else {
            invocation.console().print(text.get());
        }
    }
}
