package dev.farflow.internal.detach;

import dev.farflow.internal.history.review.LiveStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a state folder's latest run stands.
 *
 * @param live null unless a coordinator has answered
 * @param ending null unless a detached run has ended. Its coordinator may still be calling the user's command
 * @param notices what a detached run has had to tell its user so far
 */
public record CurrentRun(
        Phase phase, @Nullable LiveStatus live, @Nullable Ending ending, List<String> notices) {
    public enum Phase {
        /** No run is under way, and the latest was not detached. */
        NONE,
        /** A run is under way that a command or a service is waiting for. */
        ATTENDED,
        /** A detached run's coordinator is at work, or is being started. */
        DETACHED,
        /** It has died with its keeper, and can be started again. */
        KILLED,
        /** It has ended at a site, and its journal is home, but its results are not. */
        UNCOLLECTED,
        ENDED
    }

    public boolean isUnderWay() {
        return phase == Phase.ATTENDED || phase == Phase.DETACHED;
    }
}
