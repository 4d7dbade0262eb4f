package dev.farflow.internal.journal;

import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Traffic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records what only a report needs: a run's nodes, links, transfers, failed attempts and totals. Times are milliseconds
 * since 1970. A node must be recorded before a transfer or an attempt names it by its number.
 */
public final class RunDetails {
    /** So that the journal does not grow with every run. */
    private static final int RUNS_KEPT = 10;

    public record Node(int number, String site, String name, int slots) {}

    /**
     * One direction between two sites.
     *
     * @param wireBytes null until the run has ended
     */
    public record Link(
            String source,
            String target,
            double bytesPerSecond,
            long plannedBytes,
            @Nullable Long wireBytes) {}

    /**
     * A transfer that has ended.
     *
     * @param id unique within the run
     * @param kind fetch (from a node), load (the user's file into a store) or deliver (a result into the folder)
     * @param outcome verified, or what went wrong
     */
    public record Transfer(
            long id,
            String kind,
            String path,
            long bytes,
            int source,
            int target,
            long started,
            long ended,
            String outcome) {}

    /** An attempt that reported anything but success. */
    public record FailedAttempt(
            String task,
            String kind,
            int node,
            long ended,
            double seconds,
            String outcome,
            String cause,
            String logTail) {}

    /**
     * Something that a task waited for, which its recorded reads do not show.
     *
     * @param parent null for a file that no task makes
     * @param path null if the task waited through {@code after}
     */
    public record Prerequisite(
            String task, @Nullable String parent, @Nullable String path) {}

    /** A task that neither succeeded nor failed. Unless a failed task blocked it, it was only unfinished. */
    public record Skipped(String task, @Nullable String blockedBy) {}

    private final Journal journal;
    private final long run;

    /** For the journal's present run. It deletes the details of the oldest runs. */
    public RunDetails(Journal journal) {
        this.journal = journal;
        this.run = journal.run();
        for (String table :
                List.of("nodes", "links", "transfers", "failed_attempts", "prerequisites", "skipped", "totals")) {
            journal.write("DELETE FROM " + table + " WHERE run <= ?", run - RUNS_KEPT);
        }
    }

    public void add(Node node) {
        journal.write(
                "REPLACE INTO nodes VALUES (?, ?, ?, ?, ?)",
                run,
                node.number(),
                node.site(),
                node.name(),
                node.slots());
    }

    public void add(Link link) {
        journal.write(
                "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)",
                run,
                link.source(),
                link.target(),
                link.bytesPerSecond(),
                link.plannedBytes(),
                link.wireBytes());
    }

    public void add(Transfer transfer) {
        journal.write(
                "INSERT INTO transfers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                run,
                journal.lastTransfer() + transfer.id(),
                transfer.kind(),
                transfer.path(),
                transfer.bytes(),
                transfer.source(),
                transfer.target(),
                journal.inRun(transfer.started()),
                journal.inRun(transfer.ended()),
                transfer.outcome());
    }

    public void add(FailedAttempt attempt) {
        journal.write(
                "INSERT INTO failed_attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                run,
                attempt.task(),
                attempt.kind(),
                attempt.node(),
                attempt.ended(),
                attempt.seconds(),
                attempt.outcome(),
                attempt.cause(),
                attempt.logTail());
    }

    public void add(Prerequisite prerequisite) {
        journal.write(
                "INSERT INTO prerequisites VALUES (?, ?, ?, ?)",
                run,
                prerequisite.task(),
                prerequisite.parent(),
                prerequisite.path());
    }

    public void add(Skipped skipped) {
        journal.write("INSERT INTO skipped VALUES (?, ?, ?)", run, skipped.task(), skipped.blockedBy());
    }

    /** Only the first value under a name counts. NaN is left out. */
    public void total(String name, Number value) {
        journal.write("INSERT OR IGNORE INTO totals VALUES (?, ?, ?)", run, name, value);
    }

    /** Takes back what an earlier coordinator has recorded of the run's end, which is about to be recorded again. */
    public void forgetEnd() {
        journal.write("DELETE FROM skipped WHERE run = ?", run);
        journal.write(
                "DELETE FROM totals WHERE run = ? AND name NOT IN ('startupSeconds', 'plannedSeconds', 'guessedTasks',"
                        + " 'emulatedLinks', 'sharingSlots', 'sharedCores')",
                run);
    }

    /** Records the totals of the finished run, and the bytes that each link carried. */
    public void end(Outcome outcome, double elapsedSeconds) {
        journal.write("UPDATE links SET wire_bytes = 0 WHERE run = ?", run);
        for (Traffic.Flow link : outcome.traffic().links()) {
            journal.write(
                    "UPDATE links SET wire_bytes = ? WHERE run = ? AND source = ? AND target = ?",
                    link.wireBytes(),
                    run,
                    link.from(),
                    link.to());
        }
        total("elapsedSeconds", elapsedSeconds);
        total("taskSeconds", outcome.work().taskSeconds());
        total("repeatSeconds", outcome.work().repeatSeconds());
        total("ran", outcome.tasks().ran());
        total("reused", outcome.tasks().reused());
        total("failed", outcome.tasks().failed());
        total("skipped", outcome.tasks().skipped());
        total("remoteReadBytes", outcome.traffic().remoteReadBytes());
        total("accessedBytes", outcome.traffic().accessedBytes());
        total("replans", outcome.replans());
        total("movedTasks", outcome.movedTasks());
    }
}
