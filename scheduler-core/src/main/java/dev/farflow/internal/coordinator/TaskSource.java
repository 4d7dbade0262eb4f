package dev.farflow.internal.coordinator;

import dev.farflow.internal.plan.Problem;
import java.io.IOException;
import java.util.Optional;

/** Where a run's further tasks come from. The {@link GraphGrower} asks it, on the coordinator's thread. */
interface TaskSource {
    /** Makes the larger problem. It may take long, and is called on another thread. */
    interface Reader {
        Problem grow(Problem known) throws IOException, InterruptedException;
    }

    /** Whether it should be asked before the next tick. The flag says whether the run could take tasks now. */
    boolean isUrgent(boolean runHasRested);

    /** Empty if there is nothing new. */
    Optional<Reader> poll();

    /** Whether no task will come any more, given that there is nothing new. */
    boolean isExhausted();

    /** A reader's tasks have been added. */
    default void added() {}

    /** A reader's tasks could not be added, and it will not be polled again. */
    default void failed(String cause) {}
}
