package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.coordinator.Sources;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A file that a command is to write. The journal does not know every workflow, sites file and input, so a file that
 * exists is replaced only if it is empty or the same command wrote it, and is not known to be a source.
 *
 * @param option the option that named it, for messages
 */
record Destination(String option, Path file) {
    private static final int HEAD_BYTES = 8192;

    /** Finds the files that must not be replaced. It is called only when needed, because it can be slow. */
    interface SourceFinder {
        Sources find() throws IOException;
    }

    Destination {
        if (Files.isDirectory(file) || !Files.isDirectory(file.toAbsolutePath().resolveSibling(""))) {
            throw new BadInputException(option + " " + file + " must name a file in a folder that exists");
        }
    }

    /**
     * Refuses to replace a file of the user's.
     *
     * @param isEarlierOutput given the start of a file, tells whether this command wrote it
     */
    void checkReplaceable(SourceFinder sources, Predicate<String> isEarlierOutput) throws IOException {
        if (!Files.isRegularFile(file)) {
            return;
        }
        Optional<String> role = sources.find().roleOf(file);
        if (role.isPresent()) {
            throw new BadInputException(
                    option + " would overwrite " + file + ", which is " + role.get() + "; choose another name");
        }
        try (InputStream bytes = Files.newInputStream(file)) {
            String head = new String(bytes.readNBytes(HEAD_BYTES), UTF_8);
            if (!head.isEmpty() && !isEarlierOutput.test(head)) {
                throw new BadInputException(option + " would overwrite " + file
                        + ", which may be a workflow, a sites file or an input; remove it, or choose another name");
            }
        }
    }
}
