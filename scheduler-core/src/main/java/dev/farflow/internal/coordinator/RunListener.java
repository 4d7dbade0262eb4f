package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.workflow.Task;
import java.util.List;
import java.util.function.Consumer;

/** Follows a run. It is called on the coordinator's thread, so it should not dawdle. */
public interface RunListener {
    RunListener SILENT = new RunListener() {};

    /** Hears only the notices. */
    static RunListener ofNotices(Consumer<String> reader) {
        return new RunListener() {
            @Override
            public void noticed(String message) {
                reader.accept(message);
            }
        };
    }

    /** Called a few times a second, or once while the run is idle. */
    default void progressed(Progress progress, double elapsedSeconds) {}

    default void finished(String task, String site, String node, double seconds) {}

    /** The run has gained these tasks. */
    default void grown(List<Task> added) {}

    /** Only in an open run, and then once for each task. */
    default void taskEnded(TaskOutcome outcome) {}

    default void noticed(String message) {}
}
