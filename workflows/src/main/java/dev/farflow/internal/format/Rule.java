package dev.farflow.internal.format;

import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Policy;
import java.util.List;

/**
 * One entry under {@code tasks}, which stands for one task or, with {@code foreach}, for many.
 *
 * @param command its variables are the parameters alone
 * @param after task keys or ids, in which names may stand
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
        Demand demand,
        Policy policy,
        Estimate estimate,
        Location location) {
    /** How many paths each task names, at least. */
    int pathCount() {
        return inputs.size() + helpers.size() + outputs.size();
    }
}
