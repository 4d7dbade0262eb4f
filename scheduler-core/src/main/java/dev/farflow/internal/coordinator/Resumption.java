package dev.farflow.internal.coordinator;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What a coordinator needs to go on with a detached run.
 *
 * @param earlier the totals of the run's earlier coordinators
 * @param atSite null unless this coordinator is at a remote site
 * @param collects the run has ended there, as the earlier report says, and only its results are still to be brought
 */
public record Resumption(
        Baseline baseline,
        RunReport earlier,
        Saver saver,
        @Nullable AtSite atSite,
        boolean collects) {
    /** Whether what has not been done is to stay undone. */
    boolean collectsFailedRun() {
        return collects && !earlier.succeeded();
    }

    /** Keeps the run's totals for the next coordinator, in case this one is killed. */
    public interface Saver {
        Saver NONE = new Saver() {};

        /** Called about once a second while they change. */
        default void saveProgress(RunReport soFar) throws IOException {}

        /** Called before the agents are shut down, after which no coordinator at a site could go on. */
        default void saveEnd(RunReport report) throws IOException {}
    }
}
