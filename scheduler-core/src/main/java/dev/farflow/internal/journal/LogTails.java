package dev.farflow.internal.journal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Keeps what earlier runs' tasks printed out of the copy of a journal that goes to a site, since it may be confined. */
public final class LogTails {
    private record Tail(long run, String task, long ended, String text) {}

    private LogTails() {}

    public static void removeFrom(Path copy) throws IOException {
        try (Database database = Database.open(copy)) {
            // The text would otherwise stay in the file's free pages.
            database.execute("UPDATE failed_attempts SET log_tail = ''; VACUUM");
        }
    }

    /** For when the copy has come back. */
    public static void restore(Path original, Path copy) throws IOException {
        try (Database from = Database.open(original);
                Database to = Database.open(copy)) {
            List<Tail> tails = from.list(
                    "SELECT run, task, ended, log_tail FROM failed_attempts WHERE log_tail != ''",
                    row -> new Tail(row.getLong(1), row.getString(2), row.getLong(3), row.getString(4)));
            to.transaction(db -> {
                db.execute("CREATE INDEX restoring ON failed_attempts (task)");
                for (Tail tail : tails) {
                    db.update(
                            "UPDATE failed_attempts SET log_tail = ? WHERE run = ? AND task = ? AND ended = ?",
                            tail.text(),
                            tail.run(),
                            tail.task(),
                            tail.ended());
                }
                db.execute("DROP INDEX restoring");
            });
        }
    }
}
