package dev.farflow.internal.detach;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.coordinator.Handover;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts a run that goes on after this process has ended. */
public final class Detacher {
    private static final Duration POLL = Duration.ofMillis(100);

    private Detacher() {}

    /**
     * Returns once the run is under way and needs nothing more from this process, or has ended.
     *
     * @param site where its coordinator is to be; null for this machine
     * @param onEnd the command to call when it ends
     * @param cancelled set to give up. Once the run is handed on, it goes on all the same
     */
    public static CurrentRun start(
            Submission submission,
            StateFolder state,
            @Nullable String site,
            @Nullable String onEnd,
            Consumer<String> notices,
            AtomicBoolean cancelled)
            throws IOException, InterruptedException {
        if (site == null) {
            Keeper.outlastLogout();
        }
        AtomicLong heapMegabytes = new AtomicLong();
        AtomicReference<CurrentRun> atSite = new AtomicReference<>();
        Handover.carryOut(submission, state, site, notices, cancelled, handover -> {
            DetachedRun run = DetachedRun.of(submission, state, handover, onEnd);
            if (run.atSite() == null) {
                DetachedFiles files = new DetachedFiles(state);
                RunReport soFar = handover.record(List.of());
                files.begin(run);
                files.save(soFar);
                heapMegabytes.set(run.heapMegabytes());
                handover.leaveAgents();
            } else {
                atSite.set(new SiteHandover(state, handover, run, run.atSite(), notices, cancelled::get).carryOut());
            }
        });
        if (site != null) {
            return checked(requireNonNull(atSite.get()), state);
        }
        // Here the coordinator needs the very lock that the handover held.
        Keeper.start(state, heapMegabytes.get(), Map.of());
        return checked(awaitStart(new LocalRun(state)), state);
    }

    /** A coordinator that could not begin leaves no agents and no journal behind at the sites. */
    private static CurrentRun checked(CurrentRun current, StateFolder state) throws IOException, InterruptedException {
        Ending ending = current.ending();
        if (current.isUnderWay() || (ending != null && ending.error() == null)) {
            return current;
        }
        Cancellation.carryOut(state);
        if (ending == null) {
            throw new IOException("the run's coordinator did not start:\n" + new DetachedFiles(state).lastOutput());
        }
        return current;
    }

    /** Waits until the coordinator runs tasks, or will never. */
    static CurrentRun awaitStart(RunAccess run) throws IOException, InterruptedException {
        while (true) {
            CurrentRun current = run.current(Overview.Selection.NONE);
            if (!current.isUnderWay()
                    || current.ending() != null
                    || (current.live() != null && !current.live().isStarting())) {
                return current;
            }
            Thread.sleep(POLL.toMillis());
        }
    }
}
