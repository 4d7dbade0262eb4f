package dev.farflow.internal.listing;

import java.nio.file.Path;

/** Has one tool list a file's jobs. */
public interface Lister {
    /** The name that {@code --format} takes. */
    String format();

    /** By its name, or by a cheap look at its content. */
    boolean recognises(Path file);

    /**
     * Lists the jobs, and leaves the folder as it was.
     *
     * @throws BadInputException if the tool is missing or fails, or the file uses what cannot be carried over
     */
    JobList list(ListRequest request);
}
