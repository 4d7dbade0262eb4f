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
 */
public record Policy(
        List<String> sites, int retries, @Nullable Duration timeout, boolean repeatable) {
    public static final Policy DEFAULT = new Policy(List.of(), 0, null, false);
}
