package dev.farflow.internal.cli;

import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.ErrorJson;
import java.util.List;
import picocli.CommandLine;

/** What to tell the user about an exception. */
record ErrorMessage(int exitCode, String kind, String message) {
    static ErrorMessage about(Throwable cause) {
        if (cause instanceof CommandLine.ParameterException usage) {
            List<String> guesses = usage instanceof CommandLine.UnmatchedArgumentException unmatched
                    ? unmatched.getSuggestions()
                    : List.of();
            return new ErrorMessage(
                    Main.BAD_INPUT,
                    "usage",
                    usage.getMessage()
                            + (guesses.isEmpty() ? "" : "; did you mean " + guesses.get(0) + "?")
                            + "\nSee " + usage.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
        }
        return about(RunError.of(cause));
    }

    static ErrorMessage about(RunError error) {
        int exitCode = switch (error.kind()) {
            case INPUT -> Main.BAD_INPUT;
            case SYSTEM, INTERNAL -> Main.FAILED;
            case INTERRUPTED -> Main.INTERRUPTED;
        };
        return new ErrorMessage(exitCode, error.kind().label(), error.message());
    }

    /** Returns the exit code. */
    int print(Console console, boolean json) {
        console.error(message);
        if (json) {
            console.printJson(fields ->
                    ErrorJson.write(fields, exitCode == Main.INTERRUPTED ? "cancelled" : "failed", kind, message));
        }
        return exitCode;
    }
}
