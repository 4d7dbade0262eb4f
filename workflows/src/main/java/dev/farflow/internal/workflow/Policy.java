package dev.farflow.internal.workflow;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where and how often a task may run.
 *
 * @param sites the names of the only sites at which the task may run; empty for any
 * @param retries how many further attempts it gets after its command fails
 * @param repeatable whether it has no side effects and writes the same bytes each time
 * @param streams the outputs that may go to their reader through a pipe. A CWL step must also list such an input
 */
public record Policy(
        List<String> sites, int retries, @Nullable Duration timeout, boolean repeatable, List<String> streams) {
    public static final Policy DEFAULT = new Policy(List.of(), 0, null, false);

    /** With no stream. */
    public Policy(List<String> sites, int retries, @Nullable Duration timeout, boolean repeatable) {
        this(sites, retries, timeout, repeatable, List.of());
    }

    public Policy withStreams(List<String> paths) {
        return paths.equals(streams) ? this : new Policy(sites, retries, timeout, repeatable, paths);
    }
}
