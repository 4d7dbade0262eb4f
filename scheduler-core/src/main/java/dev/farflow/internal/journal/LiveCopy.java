package dev.farflow.internal.journal;

import dev.farflow.internal.core.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The copy of its journal that a running coordinator makes for a {@link ReadAccess}. */
public final class LiveCopy {
    /** The unfinished tasks, and the newest execution at the moment when they were listed. */
    public record Unfinished(List<Waits.Wait> waits, long lastExecution) {
        public static final Unfinished NONE = new Unfinished(List.of(), 0);
    }

    private LiveCopy() {}

    /** Leaves out of the waits the tasks that succeeded while the copy was made, which would otherwise count twice. */
    public static void write(Journal journal, Unfinished tasks, Path file) throws IOException {
        journal.copyTo(file);
        try (Database copy = Database.open(file)) {
            copy.transaction(db -> {
                for (Waits.Wait wait : tasks.waits()) {
                    db.update(
                            "INSERT INTO waits SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM executions WHERE task = ?1 AND id > ?4)",
                            wait.task(),
                            wait.state(),
                            wait.reason(),
                            tasks.lastExecution());
                }
            });
        }
    }
}
