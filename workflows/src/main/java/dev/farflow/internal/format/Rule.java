package dev.farflow.internal.format;

import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Location;
import java.util.List;

/**
 * One entry under {@code tasks}. It makes one task or, with {@code foreach}, many.
 *
 * @param command the command, with only the parameters as its variables
 * @param after task keys or ids, which may contain variables
 */
record Rule(
        String key,
        String kind,
        Foreach foreach,
        Command command,
        List<PathTemplate> inputs,
        List<PathTemplate> helpers,
        List<PathTemplate> outputs,
        List<Value> after,
        TaskSettings settings,
        Estimate estimate,
        Location location) {
    /** The least number of paths that each of its tasks names. */
    int pathCount() {
        return inputs.size() + helpers.size() + outputs.size();
    }
}
