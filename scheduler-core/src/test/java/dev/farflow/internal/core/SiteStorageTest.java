package dev.farflow.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.protocol.Wire;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stores that outlive nodes. */
class SiteStorageTest {
    private static final int B1 = 2;
    private static final int B2 = 3;

    private final ScriptedRun run = new ScriptedRun();

    @Test
    void anUploadHoldsNoSlotButTheTasksChildrenWaitForIt() {
        run.withStorageAtB("gfarm:///farflow")
                .awaiting("b2")
                .task("p", "b1")
                .task("child", "b1", "P")
                .task("other", "b1");
        run.pinAllTo("b").begin();

        assertThat(run.succeed("start p on b1", "12345"))
                .containsExactlyInAnyOrder("upload P from b1", "start other on b1");
        assertThat(run.succeed("start other on b1", "x")).containsExactly("upload OTHER from b1");
        assertThat(run.arrive("upload P from b1", 0)).containsExactly("start child on b1");
    }

    @Test
    void aFailedUploadIsTriedAgainWithoutItsTask() {
        run.withStorageAtB("s3://bucket/farflow").task("p", "b1").begin();
        run.succeed("start p on b1", "12345");

        assertThat(run.end("upload P from b1", Wire.TransferOutcome.CANNOT_WRITE, 0))
                .containsExactly("wait");
        assertThat(run.waitOut()).containsExactly("upload P from b1");
        run.arrive("upload P from b1", 0);
        assertThat(run.scheduler.outcome().status()).isEqualTo(Outcome.Status.SUCCEEDED);
    }

    @Test
    void aFileWhoseNodeIsLostDuringItsUploadIsMadeAgain() {
        run.withStorageAtB("gfarm:///farflow")
                .task("p", "b1")
                .task("child", "b2", "P")
                .begin();
        run.succeed("start p on b1", "12345");

        assertThat(run.happen(new Event.NodeLost(B1, "gone"))).contains("start p on b2");
    }

    @Test
    void batchNodesGetTheTasksWhoseInputsLieOnTheirHosts() {
        run.awaiting("b1", "b2")
                .withInputOn("first", "n1.cluster")
                .withInputOn("second", "n1.cluster")
                .withInputOn("third", "n2.cluster");
        run.task("p", "b2", "first")
                .task("q", "b2", "second")
                .task("r", "b1", "third")
                .pinAllTo("b")
                .begin();

        assertThat(run.joinOn("b1", "n1")).containsExactly("load first on b1");
        assertThat(run.joinOn("b2", "n2")).containsExactly("load third on b2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2"})
    void anInputIsSentToAnotherSiteByTheNodeThatHoldsIt(String number) {
        run.awaiting("b1", "b2").withInputOn("in", "n" + number).withOpenGraph();
        run.task("p", "b1", "in").pinAllTo("b").begin();
        run.joinOn("b1", "n1");
        run.joinOn("b2", "n2");

        assertThat(run.grow("q", "c1", "in")).containsExactly("send in from b" + number + " to c1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gfarm:///farflow", "/lustre/farflow"})
    void aFileInTheSitesStorageOutlivesItsNode(String storage) {
        run.withStorageAtB(storage).withOpenGraph().task("p", "b1").begin();
        run.succeed("start p on b1", "12345").forEach(upload -> run.arrive(upload, 0));

        assertThat(run.happen(new Event.NodeLost(B1, "gone"))).isEmpty();

        assertThat(run.grow("q", "c1", "P")).containsExactly("load P on b2");
        assertThat(run.arrive("load P on b2", 0)).containsExactly("send P from b2 to c1");
    }

    @Test
    void aResultIsMadeAgainIfItsStoreOnTheSharedDiskIsGone() {
        run.withStorageAtB("/lustre/farflow").withOpenGraph().task("p", "b1").begin();
        run.succeed("start p on b1", "12345").forEach(upload -> run.arrive(upload, 0));

        assertThat(run.happen(new Event.NodeLost(B1, "its store has vanished"))).isEmpty();
        assertThat(run.happen(new Event.StoreLost(B1))).containsExactly("start p on b2");
    }

    @Test
    void aFileThatTheStorageListsButCannotGiveIsMadeAgainOnlyAfterManyTries() {
        run.withStorageAtB("gfarm:///farflow").withOpenGraph().task("p", "b1").begin();
        run.succeed("start p on b1", "12345").forEach(upload -> run.arrive(upload, 0));
        run.happen(new Event.NodeLost(B1, "gone"));
        run.grow("q", "b2", "P");

        for (int fault = 0; fault < 7; fault++) {
            assertThat(run.end("load P on b2", Wire.TransferOutcome.UNREACHABLE, 0))
                    .containsExactly("wait");
            assertThat(run.waitOut()).containsExactly("load P on b2");
        }
        assertThat(run.end("load P on b2", Wire.TransferOutcome.UNREACHABLE, 0)).contains("start p on b2");
    }

    @Test
    void aStoredFileIsWaitedForWhileItsSiteAwaitsANodeAndMadeAgainIfNoneComes() {
        run.withStorageAtB("gfarm:///farflow")
                .withOpenGraph()
                .awaiting("b2")
                .task("p", "b1")
                .begin();
        run.succeed("start p on b1", "12345").forEach(upload -> run.arrive(upload, 0));
        run.happen(new Event.NodeLost(B1, "gone"));

        assertThat(run.grow("q", "c1", "P")).isEmpty();

        assertThat(run.happen(new Event.NodeRefused(B2, "cancelled", true)))
                .singleElement()
                .asString()
                .startsWith("start p on ");
    }
}
