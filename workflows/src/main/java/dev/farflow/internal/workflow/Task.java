package dev.farflow.internal.workflow;

import java.util.List;

/**
 * One command with its files. Paths are normalised and relative to the workflow's folder, except for inputs that are
 * absolute paths or URIs. A path that ends in a slash is a directory.
 *
 * @param kind shared by the tasks that one rule expands to, which are expected to behave alike
 * @param helpers files that are staged like inputs, but not listed in the command's {@code $inputs}
 * @param after ids of tasks that must succeed first, although this task need not read their outputs
 */
public record Task(
        String id,
        String kind,
        Command command,
        List<String> inputs,
        List<String> helpers,
        List<String> outputs,
        List<String> after,
        Demand demand,
        Policy policy,
        Estimate estimate,
        Location location) {
    /** Whether the estimate gives the task's time and the size of every output, so that nothing need be measured. */
    public boolean hasFullEstimate() {
        return estimate.seconds().isPresent() && estimate.outputBytes().size() == outputs.size();
    }

    /** The part of an id before its values, as {@code count} is of {@code count[a]}. */
    public static String keyOf(String id) {
        int bracket = id.indexOf('[');
        return bracket < 0 ? id : id.substring(0, bracket);
    }

    public Task running(Command other) {
        return new Task(id, kind, other, inputs, helpers, outputs, after, demand, policy, estimate, location);
    }
}
