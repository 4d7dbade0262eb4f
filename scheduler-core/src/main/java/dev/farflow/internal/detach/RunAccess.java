package dev.farflow.internal.detach;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.state.StateFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The way to a state folder's latest run, wherever its coordinator and its journal are. */
public interface RunAccess extends Closeable {
    /**
     * A task's log.
     *
     * @param file its name, for {@link #readLog}
     */
    record Log(String task, String file, long bytes) {}

    /** It connects to no site until it is used. */
    static RunAccess to(StateFolder state) {
        return new MovingRun(state);
    }

    /** Where the journal is, if it is not here. */
    Optional<String> site() throws IOException;

    CurrentRun current(Overview.Selection selection) throws IOException;

    /** With the selected tasks in full, if the selection has a name. Empty if no run is recorded. */
    Optional<StatusAnswer> status(Overview.Selection selection) throws IOException;

    /** As {@link Journal#consult}. */
    <T> Optional<T> consult(Journal.Query<T> query) throws IOException;

    /** The log of the task with this id, or those of a key, with what running tasks have printed so far. An empty name gives all. */
    List<Log> logs(String name) throws IOException;

    /** Some of the log from here on, which ends with a whole line if more follows. Empty at its end. */
    byte[] readLog(String file, long offset) throws IOException;

    /** Asks a run that is under way to stop. It does not wait. */
    void cancel() throws IOException;

    /** Starts the coordinator of a run that is {@linkplain CurrentRun.Phase#KILLED killed}. */
    void restart() throws IOException;
}
