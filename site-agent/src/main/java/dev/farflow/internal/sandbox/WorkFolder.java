package dev.farflow.internal.sandbox;

import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** The folder into which a {@link Sandbox} stages inputs: empty for our own format, and a view for another tool's. */
sealed interface WorkFolder extends AutoCloseable permits CwlFolder, EmptyFolder, ViewFolder {
    /** The start message, without the inputs that this folder has put in place itself. */
    Wire.Start order();

    /** Nothing may be staged outside it. Its path has no links. */
    Path root();

    /** Where the command runs. */
    Path path();

    /** The inputs are staged. Returns whether the {@link #order} has a command to run. The log is given if it is confined. */
    default boolean prepareCommand(@Nullable Path confinedLog) throws IOException, Sandbox.Rejection {
        return true;
    }

    /** The command, if there was one, has succeeded. Puts the outputs where the order says that they are. */
    default void arrangeOutputs() throws IOException, Sandbox.Rejection {}

    /** The inputs are staged, and the command is about to start. The stopper ends it early. */
    default void commandStarts(ScheduledExecutorService timer, Runnable stopper) throws IOException {}

    /** A rejection here explains a failure better than the exit status does. */
    default void commandEnded(boolean succeeded, Path log) throws IOException, Sandbox.Rejection {}

    /** Gathers what the command wrote besides its outputs into one further output, if that is kept. */
    default Optional<Sandbox.Output> collectSideFiles(Wire.AttemptEnded.Builder report)
            throws IOException, Sandbox.Rejection {
        return Optional.empty();
    }

    /** The files that only stand for others, and have none of their content. */
    default Set<Path> placeholders() {
        return Set.of();
    }

    /** Moves the {@link #root} with all that is in it. Only {@link #close} may follow. */
    default void moveTo(Path target) throws IOException {
        Files.move(root(), target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    void close();
}
