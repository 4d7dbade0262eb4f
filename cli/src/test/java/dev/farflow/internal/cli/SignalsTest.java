package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignalsTest extends WorkspaceTest {
    /** One child tidies up on TERM, one ignores it, and one has left the task's process group. */
    private static final String FAMILY = """
            family:
              outputs: [x]
              run: |
                (trap 'echo tidied > "$here/tidied"; exit' TERM; echo $BASHPID > "$here/tidy"; sleep 600 & wait) &
                (trap '' TERM; echo $BASHPID > "$here/stubborn"; exec sleep 600) &
                setsid bash -c 'echo $BASHPID > "$0/stray"; exec sleep 600' "$here" &
                wait
            """;

    private List<String> awaitFamily() throws Exception {
        return List.of(here.awaitLine("tidy"), here.awaitLine("stubborn"), here.awaitLine("stray"));
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    void aSignalEndsEveryDescendantAfterAChanceToTidy(String signal, int exit) throws Exception {
        here.workflow(FAMILY);
        var running = here.start(Map.of(), here.runArguments("--json"));
        List<String> family = awaitFamily();

        running.signal(signal);
        var result = running.finish();

        assertThat(result.exit()).isEqualTo(exit);
        assertThat(result.json().at("/status").asText()).isEqualTo("cancelled");
        assertThat(here.read("tidied")).isEqualTo("tidied\n");
        Workspace.await("all have ended", () -> family.stream().allMatch(Workspace::isGone));
    }

    @Test
    void noTaskOutlivesAKilledCoordinator() throws Exception {
        here.workflow(FAMILY);
        var running = here.start(Map.of(), here.runArguments());
        List<String> family = awaitFamily();

        running.signal("KILL");

        Workspace.await("all have ended", () -> family.stream().allMatch(Workspace::isGone));
    }

    @Test
    void aDaemonDoesNotOutliveItsTask() throws Exception {
        // Until it has become sleep, it is a subshell, which would fail the task.
        here.workflow("""
                t:
                  outputs: [pid]
                  run: sleep 600 & until [[ $(</proc/$!/comm) == sleep ]]; do sleep 0.01; done; echo $! > pid
                """);

        here.run().succeeded();

        Workspace.await("it has ended", () -> Workspace.isGone(here.read("pid").strip()));
    }
}
