package dev.farflow.internal.cwl.document;

import dev.farflow.internal.cwl.expression.Dialect;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Loading;
import dev.farflow.internal.workflow.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A step of a workflow.
 *
 * @param scatter the names of the inputs that it scatters over
 */
public record Step(
        String name,
        CwlProcess run,
        List<Step.Input> inputs,
        List<String> outputs,
        List<String> scatter,
        Step.ScatterMethod method,
        @Nullable String when,
        Dialect dialect,
        Location location) {

    public enum ScatterMethod {
        DOTPRODUCT,
        NESTED_CROSSPRODUCT,
        FLAT_CROSSPRODUCT
    }

    /** The fallback is the {@code default}, or null. */
    public record Input(
            Sink sink, Link.Constant fallback, @Nullable String valueFrom, Loading loading) {}
}
