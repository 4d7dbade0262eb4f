/**
 * The {@code farflow} command. Each subcommand reads its options, calls the modules below, and hands the result to
 * package {@code output}. {@link dev.farflow.internal.cli.Main} turns whatever goes wrong into words and an exit code.
 */
@NullMarked
package dev.farflow.internal.cli;

import org.jspecify.annotations.NullMarked;
