package dev.farflow.internal.cli;

import picocli.CommandLine;

@CommandLine.Command(
        name = "bench",
        description = "Runs a benchmark under several strategies.",
        subcommands = {MontageCommand.class, PaperCommand.class})
final class BenchCommand {}
