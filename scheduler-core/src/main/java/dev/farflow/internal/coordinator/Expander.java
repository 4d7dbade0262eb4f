package dev.farflow.internal.coordinator;

import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.Task;
import java.io.IOException;
import java.util.Optional;

/** Gives more of a workflow that has {@linkplain Workflow#pending pending} parts. */
public interface Expander {
    /**
     * Reads the workflow again. It may take long, and is called off the coordinator's thread.
     *
     * @param sites the run's own connections
     * @throws BadInputException if what has arrived makes the workflow invalid
     */
    Reading read(Problem known, Arrivals arrivals, RemoteSites sites) throws IOException, InterruptedException;

    /**
     * The outcome of one reading.
     *
     * @param grown the known problem with the new tasks, which is on the same nodes
     * @param changed a known task that this reading does not give in the same way, if there is one
     */
    record Reading(Problem grown, Optional<Task> changed) {}
}
