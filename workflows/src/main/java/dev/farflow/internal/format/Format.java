package dev.farflow.internal.format;

import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;

/** One kind of workflow file. */
public interface Format {
    /** What {@code --format} takes. */
    String name();

    /** By its name, or by a cheap look at its content. */
    boolean recognises(Path file);

    Workflow read(Path file, ReadOptions options);
}
