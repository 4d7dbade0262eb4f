package dev.farflow.internal.cli;

import java.io.IOException;

/** Something that {@code farflow} can be told to do. */
interface Subcommand {
    /** Returns the exit code. */
    int execute(Invocation invocation) throws IOException, InterruptedException;
}
