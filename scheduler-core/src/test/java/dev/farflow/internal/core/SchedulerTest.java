package dev.farflow.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.protocol.Wire;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private final ScriptedRun run = new ScriptedRun();

    @Test
    void aFileCrossesToASiteOnceAndSpreadsFromThere() {
        run.task("p", "a1").task("q", "b1", "P").task("r", "b2", "P").begin();

        assertThat(run.succeed("start p on a1", "12345")).containsExactly("send P from a1 to b1");
        assertThat(run.arrive("send P from a1 to b1", 5)).containsExactly("start q on b1", "send P from b1 to b2");
        assertThat(run.arrive("send P from b1 to b2", 5)).containsExactly("start r on b2");
        assertThat(run.scheduler.progress().crossSiteBytes()).isEqualTo(5);
    }

    @Test
    void aFileIsSentAheadWhileItsReaderWaitsForAnotherParent() {
        run.task("p", "a1").task("slow", "b1").task("q", "b1", "P", "SLOW").begin();

        assertThat(run.succeed("start p on a1", "1")).containsExactly("send P from a1 to b1");
    }

    @Test
    void withinASiteATaskGoesToTheNodeWithMostOfItsInput() {
        run.task("small", "a1")
                .task("large", "a2")
                .task("join", "a1", "SMALL", "LARGE")
                .begin();
        run.succeed("start small on a1", "1");

        assertThat(run.succeed("start large on a2", "123456789")).containsExactly("send SMALL from a1 to a2");
    }

    @Test
    void theTaskWithTheLongestPathAheadGoesFirst() {
        assertThat(run.task("leaf", "c1")
                        .task("root", "c1")
                        .task("child", "c1", "ROOT")
                        .begin())
                .containsExactly("start root on c1");
    }

    @Test
    void aCorruptTransferCountsOnTheWireOnlyAndIsTriedAgain() {
        run.task("p", "a1").task("q", "c1", "P").begin();
        run.succeed("start p on a1", "12345");

        assertThat(run.end("send P from a1 to c1", Wire.TransferOutcome.CORRUPT, 5))
                .containsExactly("wait");
        assertThat(run.waitOut()).containsExactly("send P from a1 to c1");
        run.arrive("send P from a1 to c1", 5);
        run.succeed("start q on c1", "");

        assertThat(run.scheduler.outcome().traffic().links()).containsExactly(new Traffic.Flow("a", "c", 5, 10));
    }

    @Test
    void aReportThatComesTwiceCountsOnce() {
        run.task("p", "a1").task("q", "c1", "P").begin();
        run.succeed("start p on a1", "12345");
        run.arrive("send P from a1 to c1", 5);

        assertThat(run.succeed("start p on a1", "other")).isEmpty();
        assertThat(run.arrive("send P from a1 to c1", 5)).isEmpty();
        assertThat(run.scheduler.progress().crossSiteBytes()).isEqualTo(5);
    }

    @Test
    void aLostFileIsMadeAgainAndIfItDiffersItsReadersRunAgain() {
        run.task("p", "c1")
                .task("early", "c1", "P")
                .task("late", "c1", "P", "EARLY")
                .begin();
        run.succeed("start p on c1", "old");
        run.lose("P", "old", "c1");

        assertThat(run.succeed("start early on c1", "from old")).containsExactly("start p on c1");
        assertThat(run.succeed("start p on c1", "new")).containsExactly("start early on c1");
        assertThat(run.succeed("start early on c1", "from new")).containsExactly("start late on c1");
    }

    @Test
    void aRepeatedTasksOutputIsMadeAtEachSiteNotSent() {
        run.task("p", "a1").alsoAt("c").task("q", "c1", "P").begin();

        assertThat(run.succeed("start p on a1", "same")).isEmpty();
        assertThat(run.succeed("start p on c1", "same")).containsExactly("start q on c1");
    }

    @Test
    void aRestartClaimsTheCopyThatIsUnderWayAndStillMakesTheOther() {
        assertThat(run.task("p", "a1").alsoAt("c").underWayOn("c1").begin())
                .containsExactly("start p on a1", "start p on c1");
    }

    @Test
    void severalCopiesThatDifferAreOneFailure() {
        run.task("p", "a1").alsoAt("b", "c").begin();
        run.succeed("start p on a1", "one");
        run.succeed("start p on b1", "two");
        run.succeed("start p on c1", "three");

        assertThat(run.scheduler.outcome().failures()).hasSize(1);
    }

    @Test
    void theCopyOfALostSiteIsNotMadeElsewhere() {
        run.task("p", "a1").alsoAt("c").task("q", "c1", "P").begin();

        assertThat(run.happen(new Event.NodeLost(4, "gone"))).containsExactly("stop on c1");
        assertThat(run.succeed("start p on a1", "same")).containsExactly("start q on a1");
    }

    @Test
    void copiesOfARepeatedTaskThatDifferStopTheRun() {
        run.task("p", "a1").alsoAt("c").task("q", "c1", "P").begin();
        run.succeed("start p on a1", "one");

        assertThat(run.succeed("start p on c1", "two")).isEmpty();
        assertThat(run.scheduler.outcome().failures()).extracting(Failure::task).containsExactly("p");
    }

    @Test
    void onDemandAnIdleSiteStealsAndOnlyThenDoesTheFileMove() {
        run.onDemand().task("p", "c1").task("q", "c1", "P").task("r", "c1", "P").begin();

        assertThat(run.succeed("start p on c1", "1")).containsExactly("start q on c1", "send P from c1 to a1");
    }

    @Test
    void onDemandATaskThatIsQuickerToRunThanToMoveWaitsAtItsSite() {
        run.onDemand().task("p", "c1").task("q", "c1", "P").task("r", "c1", "P").taking(0.001);
        run.begin();

        assertThat(run.succeed("start p on c1", "x".repeat(100_000))).containsExactly("start q on c1");
        assertThat(run.succeed("start q on c1", "1")).containsExactly("start r on c1");
    }

    @Test
    void afterAFailureTheRunEndsOnlyWhenTheOtherTasksHaveStopped() {
        run.task("p", "a1").task("q", "b1").begin();

        assertThat(run.end("start p on a1", Wire.AttemptOutcome.COMMAND_FAILED)).containsExactly("stop on b1");
        assertThat(run.scheduler.isFinished()).isFalse();
        run.end("start q on b1", Wire.AttemptOutcome.STOPPED);

        assertThat(run.scheduler.isFinished()).isTrue();
        assertThat(run.scheduler.outcome().tasks()).isEqualTo(new Outcome.Tally(0, 0, 1, 1));
    }

    @Test
    void anInputThatCannotBeStoredFreesItsSlotForOtherWork() {
        run.keepGoing()
                .task("big", "a1", "input")
                .task("second", "a2")
                .task("third", "a1")
                .begin();
        for (int retry = 0; retry < 2; retry++) {
            run.end("load input on a1", Wire.TransferOutcome.CANNOT_WRITE, 0);
            run.waitOut();
        }

        assertThat(run.end("load input on a1", Wire.TransferOutcome.CANNOT_WRITE, 0))
                .containsExactly("start third on a1");
    }

    @Test
    void readersOfARepeatThatFailsFetchTheOtherCopy() {
        run.keepGoing().task("p", "a1").alsoAt("c").task("q", "c1", "P").begin();
        run.succeed("start p on a1", "good");

        assertThat(run.end("start p on c1", Wire.AttemptOutcome.COMMAND_FAILED))
                .containsExactly("send P from a1 to c1");
    }

    @Test
    void aCancelledRunStopsEachTransferOnce() {
        run.task("p", "a1", "one", "two").begin();

        assertThat(run.happen(new Event.Cancelled())).containsExactly("stop on a1", "stop on a1");
        assertThat(run.end("load one on a1", Wire.TransferOutcome.ABANDONED, 0)).isEmpty();
    }
}
