package dev.farflow.internal.cli;

import dev.farflow.internal.detach.RunAccess;
import dev.farflow.internal.history.inventory.KeptFolderSearch;
import dev.farflow.internal.provider.FolderShell;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;

@CommandLine.Command(
        name = "shell",
        description = "Enters a failed task's kept folder, with the task's environment and container.")
final class ShellCommand implements Subcommand {
    @CommandLine.Parameters(index = "0", paramLabel = "TASK", description = "A task's id.")
    String task;

    @CommandLine.Parameters(
            index = "1..*",
            paramLabel = "COMMAND",
            description = "After --, what to run there (default: a shell). rerun is the task's own command.")
    List<String> command = new ArrayList<>();

    @CommandLine.Mixin
    StateOption stateOption;

    @CommandLine.Mixin
    SitesOption sites;

    @Override
    public int execute(Invocation invocation) throws IOException, InterruptedException {
        StateFolder state = stateOption.state(invocation.folder(), invocation);
        KeptFolderSearch search;
        try (RunAccess run = RunAccess.to(state)) {
            search = run.consult(journal -> new KeptFolderSearch(journal, state, task))
                    .orElseThrow(() -> RecordOptions.nothingRecorded(state));
        }
        try (FolderShell shell = search.open(sites.resolve(invocation), invocation.folder())) {
            invocation.interrupts().onSignal(shell::hangUp);
            return shell.run(command);
        }
    }
}
