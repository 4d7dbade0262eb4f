package dev.farflow.internal.cwl.document;

import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.workflow.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A step's input or a workflow's output, with what flows into it.
 *
 * @param sources each is the name of one of the workflow's inputs, or {@code step/output}
 * @param merge null if its one source is taken as it is
 */
public record Sink(
        String name,
        List<String> sources,
        @Nullable Merge merge,
        Link.Picked.@Nullable Method pick,
        Location location) {
    public enum Merge {
        MERGE_NESTED,
        MERGE_FLATTENED
    }
}
