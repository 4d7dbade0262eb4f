package dev.farflow.internal.history.review;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.state.Enquiry;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/**
 * How a run under way stands, from its coordinator's memory. It costs the run little, however large that is.
 *
 * @param stage what the run is doing, if that is not running tasks; worded to follow "is"
 */
public record LiveStatus(
        long run, String workflow, Instant started, double elapsedSeconds, String stage, Overview overview) {

    /** The stage until the run has its tasks, before which the overview is empty. */
    public static final String STARTING = "starting";

    public boolean isStarting() {
        return stage.equals(STARTING);
    }

    /** Empty if no run is under way. */
    public static Optional<LiveStatus> of(StateFolder state, Overview.Selection selection) throws IOException {
        Optional<String> answer = new Enquiry(Enquiry.Kind.STATUS, RecordJson.format(selection)).ask(state);
        return answer.isEmpty() ? Optional.empty() : Optional.of(RecordJson.parse(answer.get(), LiveStatus.class));
    }
}
