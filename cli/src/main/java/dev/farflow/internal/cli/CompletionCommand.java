package dev.farflow.internal.cli;

import picocli.CommandLine;

@CommandLine.Command(
        name = "completion",
        description = "Prints a completion script for Bash and zsh: source <(farflow completion)")
final class CompletionCommand implements Subcommand {
    @CommandLine.Spec
    CommandLine.Model.CommandSpec spec;

    @Override
    public int execute(Invocation invocation) {
        invocation
                .console()
                .print(picocli.AutoComplete.bash("farflow", spec.root().commandLine()));
        return Main.SUCCEEDED;
    }
}
