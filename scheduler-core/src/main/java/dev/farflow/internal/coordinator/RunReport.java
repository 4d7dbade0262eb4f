package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.site.SharedCores;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a finished run measured.
 *
 * @param emulated its links were held to the platform's figures
 * @param sharedCores null if each slot on the coordinator's machine had a core
 * @param plannedBytes the cross-site bytes that were predicted for the first plan
 * @param run its id in the journal
 */
public record RunReport(
        String strategy,
        Outcome outcome,
        double elapsedSeconds,
        boolean emulated,
        @Nullable SharedCores sharedCores,
        long plannedBytes,
        long run,
        List<Remark> remarks,
        List<Published> published) {
    /** A result, and where it is published: a URI, or SITE:PATH with an absolute path. */
    public record Published(String path, String place) {}

    public boolean succeeded() {
        return outcome.status() == Outcome.Status.SUCCEEDED;
    }

    /** The same, with the time at which its last task or transfer ended, and what it has published. */
    RunReport ended(double seconds, List<Published> places) {
        return new RunReport(strategy, outcome, seconds, emulated, sharedCores, plannedBytes, run, remarks, places);
    }

    public RunReport with(Outcome other, double seconds) {
        return new RunReport(strategy, other, seconds, emulated, sharedCores, plannedBytes, run, remarks, published);
    }
}
