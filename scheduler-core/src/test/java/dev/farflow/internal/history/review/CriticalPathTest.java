package dev.farflow.internal.history.review;

import static dev.farflow.internal.history.review.CriticalPath.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.history.review.CriticalPath.Leg;
import dev.farflow.internal.history.review.CriticalPath.Step;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test writes a run row by row. Node 0 is at site a, node 1 at site b, and each task makes a file of its own name. */
class CriticalPathTest {
    private StateFolder state;
    private int ids;

    @BeforeEach
    void beginRun(@TempDir Path folder) throws Exception {
        state = new StateFolder(folder);
        Journal.open(state).close();
        insert("runs", 1, "flow", "auto", 3, 0, 9000, "succeeded");
        insert("nodes", 1, 0, "a", "a-1", 2);
        insert("nodes", 1, 1, "b", "b-1", 2);
        insert("totals", 1, "elapsedSeconds", 9.5);
        insert("totals", 1, "startupSeconds", 0.5);
    }

    /** The recorders would stamp the rows with the present time. */
    private void insert(String table, Object... row) throws SQLException {
        try (Connection journal = DriverManager.getConnection("jdbc:sqlite:" + state.journal());
                PreparedStatement insert = journal.prepareStatement(
                        "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(row.length - 1) + ")")) {
            for (int i = 0; i < row.length; i++) {
                insert.setObject(i + 1, row[i]);
            }
            insert.executeUpdate();
        }
    }

    private void ran(String task, String site, long start, long end, String... reads) throws SQLException {
        insert(
                "executions",
                ++ids,
                1,
                task,
                "",
                true,
                "kind",
                false,
                "",
                "",
                "",
                "",
                site,
                site + "-1",
                end,
                (end - start) / 1000.0,
                null,
                null,
                null);
        insert("writes", ids, 0, task, "digest", 1, 0);
        for (String path : reads) {
            insert("reads", ids, path, "digest", 1, false);
        }
    }

    private void sentFromAToB(String path, long start, long end) throws SQLException {
        insert("transfers", 1, ++ids, "fetch", path, 1, 0, 1, start, end, "verified");
    }

    private RunRecord run() throws IOException {
        return Journal.consult(state, journal -> RunRecordReader.read(journal, RunStatus.read(journal, state)))
                .orElseThrow();
    }

    private void failed(String task, long start, long end, String outcome) throws SQLException {
        insert("failed_attempts", 1, task, "kind", 0, end, (end - start) / 1000.0, outcome, "", "");
    }

    private void delivered(String path, long start, long end) throws SQLException {
        insert("transfers", 1, ++ids, "deliver", path, 1, 1, 0, start, end, "verified");
    }

    private void change(String sql) throws SQLException {
        try (Connection journal = DriverManager.getConnection("jdbc:sqlite:" + state.journal());
                PreparedStatement change = journal.prepareStatement(sql)) {
            change.executeUpdate();
        }
    }

    private List<Leg> wholePath() throws IOException {
        RunRecord run = run();
        List<Leg> legs =
                Journal.consult(state, journal -> CriticalPath.of(journal, run)).orElseThrow();
        assertThat(legs.stream().mapToLong(Leg::millis).sum()).isEqualTo(run.elapsedMillis());
        return legs;
    }

    /** Without the start-up and the end. */
    private List<Leg> criticalPath() throws IOException {
        return wholePath().stream().filter(leg -> leg.item() != NONE).toList();
    }

    private static Leg task(int attempt, long waiting, long moving, long running) {
        return new Leg(Step.TASK, attempt, waiting, moving, 0, running);
    }

    @Test
    void itFollowsTheInputThatArrivedLastAndCountsOverlappingTransfersOnce() throws Exception {
        ran("far", "a", 100, 1000);
        ran("near", "b", 0, 2000);
        sentFromAToB("far", 1000, 3000);
        sentFromAToB("original", 500, 1500);
        ran("join", "b", 3200, 4000, "far", "near", "original");

        assertThat(criticalPath()).containsExactly(task(0, 100, 0, 900), task(2, 200, 2000, 800));
    }

    @Test
    void ofATaskThatRanAtTwoSitesItFollowsTheExecutionBesideTheReader() throws Exception {
        ran("twice", "a", 0, 1000);
        insert("repeats", 1, "b", "b-1", 1500, 1.0, null, null);
        ran("reader", "b", 1600, 2000, "twice");

        assertThat(run().attempts()).extracting(RunRecord.Attempt::repeat).containsExactly(false, true, false);
        assertThat(criticalPath()).containsExactly(task(1, 500, 0, 1000), task(2, 100, 0, 400));
    }

    @Test
    void aTaskThatSeemsToStartBeforeItsParentEndedHasNotWaited() throws Exception {
        ran("parent", "a", 0, 1000);
        ran("child", "a", 990, 2000, "parent");

        assertThat(criticalPath()).containsExactly(task(0, 0, 0, 990), task(1, 0, 0, 1010));
    }

    @Test
    void aRunWithoutAnAttemptOnlyStartsAndWaits() throws Exception {
        assertThat(wholePath())
                .containsExactly(new Leg(Step.STARTUP, NONE, 0, 0, 0, 500), new Leg(Step.END, NONE, 9000, 0, 0, 0));
    }

    @Test
    void aLongDeliveryLeadsToItsMakerThoughAnotherTaskEndedLater() throws Exception {
        ran("result", "b", 0, 1000);
        ran("other", "a", 0, 3000);
        delivered("result", 1000, 8900);

        assertThat(wholePath())
                .containsExactly(
                        new Leg(Step.STARTUP, NONE, 0, 0, 0, 500),
                        task(0, 0, 0, 1000),
                        new Leg(Step.DELIVERY, 0, 0, 0, 0, 7900),
                        new Leg(Step.END, NONE, 100, 0, 0, 0));
    }

    @Test
    void aDeliveryThatBeganAfterEveryTaskFollowsTheLastOfThem() throws Exception {
        ran("result", "b", 0, 1000);
        ran("other", "a", 0, 8000);
        delivered("result", 8000, 9000);

        assertThat(criticalPath()).containsExactly(task(1, 0, 0, 8000), new Leg(Step.DELIVERY, 0, 0, 0, 0, 1000));
    }

    @Test
    void theDeliveryOfAReusedResultStandsAlone() throws Exception {
        delivered("result", 100, 9000);

        assertThat(criticalPath()).containsExactly(new Leg(Step.DELIVERY, 0, 0, 0, 0, 9000));
    }

    @Test
    void failedAttemptsAreNotWaiting() throws Exception {
        failed("flaky", 100, 1100, "command failed");
        failed("flaky", 1200, 3200, "node lost");
        ran("flaky", "a", 3300, 4000);

        assertThat(criticalPath()).containsExactly(new Leg(Step.TASK, 0, 300, 0, 3000, 700));
    }

    @Test
    void itFollowsAfterUnlessAnInputArrivedLater() throws Exception {
        ran("far", "a", 0, 500);
        ran("setup", "b", 0, 1000);
        ran("second", "b", 1000, 2000);
        sentFromAToB("far", 500, 1500);
        ran("third", "b", 2100, 3000, "far");
        insert("prerequisites", 1, "second", "setup", null);
        insert("prerequisites", 1, "third", "second", null);

        assertThat(criticalPath())
                .containsExactly(
                        task(1, 0, 0, 1000),
                        new Leg(Step.AFTER, 2, 0, 0, 0, 1000),
                        new Leg(Step.AFTER, 3, 100, 0, 0, 900));

        change("UPDATE transfers SET ended = 2100");
        assertThat(criticalPath()).containsExactly(task(0, 0, 0, 500), task(3, 0, 1600, 900));
    }

    @Test
    void aFailedRunEndsWithItsFailureAndNotWithWhatThatStopped() throws Exception {
        ran("parent", "a", 0, 1000);
        failed("broken", 1000, 5000, "command failed");
        failed("bystander", 0, 5100, "stopped");
        insert("prerequisites", 1, "broken", "parent", "parent");
        insert("failures", 1, "broken", "it failed");
        change("UPDATE runs SET status = 'failed'");

        assertThat(criticalPath()).containsExactly(task(0, 0, 0, 1000), new Leg(Step.TASK, 1, 0, 0, 4000, 0));
    }

    @Test
    void withoutARecordTheStartUpIsWhatTheTimelineLacks() throws Exception {
        ran("only", "a", 0, 9000);
        change("DELETE FROM totals WHERE name = 'startupSeconds'");

        assertThat(wholePath()).containsExactly(new Leg(Step.STARTUP, NONE, 0, 0, 0, 500), task(0, 0, 0, 9000));
    }

    @Test
    void itAddsUpThoughTheWallClockJumpedAhead() throws Exception {
        ran("only", "a", 8000, 60_000);

        assertThat(criticalPath()).containsExactly(task(0, 8000, 0, 1000));
    }
}
