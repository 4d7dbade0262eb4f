package dev.farflow.internal.detach;

import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Where a run's coordinator and journal are, as home remembers it.
 *
 * @param folder the coordinator's, relative to the home directory there
 * @param sent the folder there with the files that were sent from home
 */
record Placement(int format, String site, Access access, String folder, Path sent, long run) {
    /** Also stands for the messages of {@link RelayMain}, since the site keeps the release that started the run. */
    static final int FORMAT = 1;

    static Optional<Placement> read(StateFolder state) throws IOException {
        Optional<Placement> placement = RecordJson.read(state.placement(), Placement.class);
        if (placement.filter(found -> found.format != FORMAT).isPresent()) {
            throw new BadInputException("another release of Farflow has left a run at site " + placement.get().site
                    + "; attach to it with that release");
        }
        return placement;
    }
}
