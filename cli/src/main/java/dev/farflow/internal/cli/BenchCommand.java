package dev.farflow.internal.cli;

import picocli.CommandLine;

@CommandLine.Command(
        name = "bench",
        description = "Runs a benchmark under several strategies.",
        subcommands = MontageCommand.class)
final class BenchCommand {}
