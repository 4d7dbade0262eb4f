package dev.farflow.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.protocol.ReplicaKey;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LateNodesTest {
    private static final int C1 = 4;
    private final ScriptedRun run = new ScriptedRun().awaiting("c1");

    @Test
    void anIdleSiteTakesOnlyAsManyOfAQueuedSitesTasksAsItHasSlotsAndTheRestKeepToThePlan() {
        IntStream.rangeClosed(1, 5).forEach(n -> run.task("t" + n, "c1"));

        run.begin();
        assertThat(run.happen(new Event.Tick(1))).hasSize(4).noneMatch(action -> action.endsWith("c1"));
        assertThat(run.join("c1", C1, Map.of())).containsExactly("start t5 on c1");
    }

    @Test
    void aRunOnQueuedNodesAloneWaitsForThemAndFailsIfTheyNeverCome() {
        run.awaiting("a1", "a2", "b1", "b2").task("t", "c1").begin();
        IntStream.range(0, C1).forEach(node -> run.happen(new Event.NodeRefused(node, "cancelled", true)));
        assertThat(run.scheduler.isFinished()).isFalse();

        run.happen(new Event.NodeRefused(C1, "cancelled", true));
        assertThat(run.scheduler.isFinished()).isTrue();
        assertThat(run.scheduler.outcome().status()).isEqualTo(Outcome.Status.FAILED);
    }

    @Test
    void whatASiteThatIsAwaitedHasLostIsMadeAgainAtAnIdleOne() {
        run.awaiting("a2", "b1", "b2")
                .task("made", "c1")
                .task("busy", "c1")
                .after("made")
                .task("next", "a1")
                .after("busy")
                .task("read", "c1", "MADE")
                .begin();
        run.join("c1", C1, Map.of());
        assertThat(run.succeed("start made on c1", "content")).containsExactly("start busy on c1");
        run.happen(new Event.NodeLost(C1, "killed"));
        run.happen(new Event.Tick(0));
        assertThat(run.happen(new Event.Tick(1))).containsExactly("start busy on a1");
        run.succeed("start busy on a1", "x");
        run.succeed("start next on a1", "x");

        assertThat(IntStream.rangeClosed(2, 20)
                        .mapToObj(second -> run.happen(new Event.Tick(second)))
                        .flatMap(List::stream))
                .containsExactly("start made on a1");
    }

    @Test
    void anInputThatOnlyAQueuedSiteHasIsWaitedFor() {
        assertThat(run.awaiting("a1", "a2").task("t", "b1", "in").begin()).isEmpty();
        assertThat(run.scheduler.isFinished()).isFalse();

        assertThat(run.join("a2", 1, Map.of())).containsExactly("send in from a2 to b1");
    }

    @Test
    void aRemoteNodeThatWasGivenUpForItsSilenceComesBackWithItsFiles() {
        ScriptedRun back = new ScriptedRun()
                .task("made", "c1")
                .task("slow", "a1")
                .task("last", "c1", "MADE")
                .after("slow");
        back.begin();
        back.succeed("start made on c1", "content");
        for (int second = 1; second <= 50; second++) {
            back.happen(new Event.Tick(second));
            IntStream.range(0, C1).forEach(other -> back.happen(new Event.Heartbeat(other)));
        }

        assertThat(back.happen(new Event.Heartbeat(C1))).containsExactly("recall c1");
        assertThat(back.happen(new Event.Heartbeat(C1))).isEmpty();
        back.join("c1", 5, Map.of(ReplicaKey.of("MADE", new Version("content", 7, 0644)), 7L));
        assertThat(back.succeed("start slow on a1", "x")).containsExactly("start last on c1");
    }
}
