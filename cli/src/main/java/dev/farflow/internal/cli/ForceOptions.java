package dev.farflow.internal.cli;

import dev.farflow.internal.coordinator.Forcing;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that make tasks run although nothing about them has changed. */
final class ForceOptions {
    @Option(names = "--force", paramLabel = "TASK", description = "Run this task again, or all the tasks of this key.")
    List<String> tasks = new ArrayList<>();

    @Option(names = "--from", paramLabel = "FILE", description = "Run again every task that descends from this file.")
    List<String> files = new ArrayList<>();

    Forcing chosen() {
        return new Forcing(tasks, files);
    }
}
