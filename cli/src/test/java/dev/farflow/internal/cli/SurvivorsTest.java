package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Processes that outlive their task's command. */
class SurvivorsTest extends WorkspaceTest {
    private void assertAllGone(List<String> tasks) throws Exception {
        for (String task : tasks) {
            assertThat(Workspace.isGone(here.awaitLine(task + ".pid"))).as(task).isTrue();
        }
    }

    @Test
    void aWriterFailsItsTaskHoweverItLeftTheGroupAndAnIdleServerIsOnlyEnded() throws Exception {
        here.sites("sites: {a: {slots: 6}}");
        here.write("append.sh", "echo first >script; echo $$ >\"$1\"; sleep 600; echo second >>script");
        // Each task waits for its process to start, or that could be judged and killed while it is still a subshell.
        here.workflow("""
                group:
                  outputs: [group]
                  run: |
                    timeout 600 sh -c 'echo $$ >"$0"; exec sleep 600' "$here/group.pid" >group &
                    until [[ -s $here/group.pid ]]; do sleep 0.02; done
                daemon:
                  outputs: [daemon]
                  run: |
                    (env -i setsid nohup sh -c 'echo $$ >"$0"; cd /; exec sleep 600' "$here/daemon.pid" >daemon &)
                    until [[ -s $here/daemon.pid ]]; do sleep 0.02; done
                reopens:
                  outputs: [reopens]
                  run: |
                    touch reopens; setsid sh -c 'echo $$ >"$0"; sleep 600; echo >>reopens' "$here/reopens.pid" &
                    until [[ -s $here/reopens.pid ]]; do sleep 0.02; done
                script:
                  files: [append.sh]
                  outputs: [script]
                  run: |
                    touch script; setsid sh append.sh "$here/script.pid" &
                    until [[ -s $here/script.pid ]]; do sleep 0.02; done
                server:
                  outputs: [served]
                  run: |
                    setsid sh -c 'trap "" TERM; echo $$ >"$0"; exec sleep 600' "$here/server.pid" & touch served
                    until [[ -s $here/server.pid ]]; do sleep 0.02; done
                """);

        var report = here.run("--keep-going", "--json").json();

        assertThat(report.get("failedTasks"))
                .map(task -> task.asText())
                .containsExactlyInAnyOrder("group", "daemon", "reopens", "script");
        assertThat(report.at("/error/message").asText()).contains("left a process behind");
        assertThat(here.path("served")).exists();
        assertAllGone(List.of("group", "daemon", "reopens", "script", "server"));
    }

    @Test
    void aTaskThatIsStoppedTakesItsDaemonsWithIt() throws Exception {
        here.sites("sites: {a: {slots: 2}}");
        here.workflow("""
                daemon: {run: '(setsid sh -c ''echo $$ >"$0"; exec sleep 600'' "$here/daemon.pid" &); sleep 600'}
                failing: {run: 'until [[ -s $here/daemon.pid ]]; do sleep 0.02; done; false'}
                """);

        assertThat(here.run().exit()).isEqualTo(1);
        assertAllGone(List.of("daemon"));
    }

    @Test
    void aCommandThatOutlivesItsShellCannotWriteIntoALaterAttempt() throws Exception {
        here.workflow("""
                t:
                  outputs: [o]
                  run: |
                    if mkdir "$here/first" 2>/dev/null; then
                      kill -9 $PPID
                      for _ in {1..1200}; do [ -e "$here/second" ] || sleep 0.05; done
                      echo stale >>o || true
                      touch "$here/written"
                    else
                      touch "$here/second"
                      until [ -e "$here/written" ]; do sleep 0.05; done
                      echo fresh >>o
                    fi
                """);

        here.run().succeeded();

        assertThat(here.read("o")).isEqualTo("fresh\n");
    }
}
