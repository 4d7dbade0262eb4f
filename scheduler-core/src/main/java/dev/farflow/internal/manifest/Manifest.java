package dev.farflow.internal.manifest;

import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Remark;
import java.util.List;

/**
 * All that a successful run depended on, and what a run says that finds all of it unchanged.
 *
 * @param graph the name of the {@link GraphCache} of its workflow, or empty if there is none
 */
public record Manifest(Dependencies dependencies, Summary summary, String graph) {
    /**
     * The report of a run that reuses every task.
     *
     * @param warnings those of reading the workflow
     * @param resultsLeft the paths of the results that stay in stores
     * @param placements of every task
     * @param staleFiles remarks of that kind, which is the only one that outlasts a run
     */
    public record Summary(
            String workflow,
            String strategy,
            List<String> warnings,
            List<String> resultsAtHome,
            List<String> resultsLeft,
            List<Outcome.Placement> placements,
            List<Remark> staleFiles) {}
}
