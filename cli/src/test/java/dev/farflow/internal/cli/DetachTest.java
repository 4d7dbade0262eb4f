package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs that are detached on this machine. */
class DetachTest extends WorkspaceTest {
    private static final String CHAIN = """
            first: {outputs: [x], run: 'echo >>"$here/first"; echo made >x'}
            second:
              inputs: [x]
              outputs: [y]
              run: |
                echo "begun with ${#SECRET_WORD}"; echo $BASHPID >>"$here/second"
                until [[ -e $here/go ]]; do sleep 0.05; done
                echo ending; cp x y
            """;

    @AfterEach
    void leaveNothingRunning() {
        here.farflow("cancel");
    }

    private Workspace.Result finished(String... arguments) throws Exception {
        return here.start(Map.of("FARFLOW_JAVA_OPTS", "-XX:TieredStopAtLevel=1", "SECRET_WORD", "swordfish"), arguments)
                .finish();
    }

    private void detachTheChain(String... options) throws Exception {
        here.workflow(CHAIN);
        finished(ObjectArrays.concat(here.runArguments(options), "--detach")).succeeded();
        here.awaitLine("second");
    }

    /** The keeper and its coordinator, in this order. */
    private List<ProcessHandle> processes() throws IOException {
        long pid = new ObjectMapper()
                .readTree(here.read(".farflow/detached/keeper.json"))
                .get("pid")
                .asLong();
        ProcessHandle keeper = ProcessHandle.of(pid).orElseThrow();
        return List.of(keeper, keeper.children().findFirst().orElseThrow());
    }

    @Test
    void aRunGoesOnAndIsSeenIntoAndAttachGivesItsEndAnyNumberOfTimes() throws Exception {
        detachTheChain("--on-end", "echo \"$FARFLOW_WORKFLOW $FARFLOW_STATUS\" >>told");
        here.write("flow.yaml", "half an edit: [");

        assertThat(here.farflow("status").succeeded().out())
                .contains("is under way", "1 ran, 1 running", "second: running on local-1");
        assertThat(here.farflow("logs", "second").out()).isEqualTo("begun with 9\n");
        Workspace.Running follower = here.start(Map.of(), "logs", "--follow", "second");
        Workspace.await("the follower prints", () -> Files.size(follower.out()) > 0);
        here.write("go", "");

        assertThat(follower.finish().succeeded().out()).isEqualTo("begun with 9\nending\n");
        JsonNode report = here.farflow("attach", "--json").succeeded().json();
        assertThat(report.at("/tasks/ran").asInt()).isEqualTo(2);
        assertThat(here.farflow("attach", "--json").succeeded().json()).isEqualTo(report);
        assertThat(here.read("y")).isEqualTo("made\n");
        assertThat(here.read("told")).isEqualTo("flow succeeded\n");
        // These two had the user's variables.
        assertThat(here.path(".farflow/detached/run.json.gz")).doesNotExist();
        assertThat(here.path(".farflow/detached/keeper.json")).doesNotExist();
    }

    @Test
    void aKilledCoordinatorGoesOnWithTheSameRunAndForcesNothingTwice() throws Exception {
        detachTheChain("--force", "first");
        Workspace.await(
                "the first task is on record",
                () -> here.farflow("status", "first").out().contains("first: done"));

        processes().get(1).destroyForcibly();
        Workspace.await(
                "its keeper has started it again",
                () -> here.read("second").lines().count() == 2);
        processes().forEach(ProcessHandle::destroyForcibly);
        Workspace.await(
                "it is seen to be dead", () -> here.farflow("status").out().contains("farflow attach starts it again"));
        here.write("go", "");

        Workspace.Result attached = here.farflow("attach").succeeded();
        assertThat(attached.out()).contains("2 tasks ran.");
        assertThat(here.read("first")).isEqualTo("\n");
        // This JVM has no such variable, so the last coordinator got those of the first.
        assertThat(here.farflow("logs", "second").out()).isEqualTo("begun with 9\nending\n");
        assertThat(here.farflow("status").out()).startsWith("Run 1 of flow").contains("succeeded");
    }

    @Test
    void aRunGrowsFromTheFilesAsTheyWereAndAKillRepeatsNoGrownTask() throws Exception {
        here.write("names.csv", "name\na\nb\n");
        here.write("word", "old\n");
        here.write("go", "");
        here.workflow("""
                make:
                  rows: names.csv
                  outputs: [parts/$name/]
                  run: until [[ -e $here/go ]]; do sleep 0.05; done; mkdir -p $output; echo $name >$output/p
                use:
                  foreach: parts/$name/p
                  inputs: [parts/$name/p, word]
                  outputs: [used/$name]
                  run: echo $name >>"$here/ran"; echo $(cat "${inputs[@]}") ${#SECRET_WORD} >$output
                last:
                  inputs: [used/*]
                  outputs: [out/]
                  run: echo >>"$here/last"; until [[ -e $here/end ]]; do sleep 0.05; done; mkdir -p out; cat used/* >out/all
                copy: {foreach: out/$file, inputs: [out/$file], outputs: [final/$file], run: cp $input $output}
                """);
        here.write("end", "");
        finished(here.runArguments()).succeeded();
        for (String name : List.of("go", "end", "ran", "last", "final/all")) {
            Files.delete(here.path(name));
        }

        finished(here.runArguments("--detach", "--force", "make", "--force", "use", "--force", "last"))
                .succeeded();
        here.write("flow.yaml", "half an edit: [");
        here.write("names.csv", "name\nc\n");
        here.write("go", "");
        here.awaitLine("last");
        assertThat(here.farflow("status").out()).contains("last: running");
        assertThat(here.farflow("status", "use[b]").out()).contains("use[b]: done");
        here.write("word", "new\n");
        processes().get(1).destroyForcibly();
        Workspace.await(
                "its keeper has started it again", () -> here.read("last").equals("\n\n"));
        here.write("end", "");

        assertThat(here.farflow("attach").succeeded().out())
                .contains("5 tasks ran", "Results: final/all", "word has changed");
        assertThat(here.read("final/all")).isEqualTo("a old 9\nb old 9\n");
        assertThat(here.read("ran").lines()).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void ctrlCOnlyDetachesAndCancelStopsTheTasks() throws Exception {
        detachTheChain();
        String task = here.awaitLine("second");
        Workspace.Running attached = here.start(Map.of(), "attach");
        Workspace.await("attach shows progress", () -> Files.size(attached.err()) > 0);

        attached.signal("INT");
        assertThat(attached.finish().exit()).isEqualTo(130);
        assertThat(Files.readString(attached.err())).contains("detached, and the run is left as it is");
        assertThat(Workspace.isGone(task)).isFalse();
        assertThat(here.run().err()).contains("has a detached run under way");

        assertThat(here.farflow("cancel").succeeded().out()).contains("The run has stopped");
        Workspace.await("the task is gone", () -> Workspace.isGone(task));
        assertThat(here.farflow("cancel").succeeded().out()).contains("No run is under way");
        assertThat(here.farflow("attach").exit()).isEqualTo(130);
        here.write("go", "");
        assertThat(finished(here.runArguments()).succeeded().out()).contains("1 task ran, 1 reused");
    }

    @Test
    void attachFailsAsRunWouldHave() throws Exception {
        here.write(
                "Makefile",
                "all: good bad\ngood:\n\tcat source >good; echo aside >good.log\nbad:\n\techo the reason; false\n");
        here.write("source", "text\n");

        finished(
                        "run",
                        "Makefile",
                        "--keep-going",
                        "--detach",
                        "--on-end",
                        "echo \"$FARFLOW_STATUS: $FARFLOW_CAUSE\" >told; echo oops; exit 3")
                .succeeded();
        Workspace.Result attached = here.farflow("attach");

        assertThat(attached.exit()).isEqualTo(1);
        assertThat(attached.err()).contains("| the reason", "the --on-end command failed with exit code 3: oops");
        assertThat(here.read("told")).startsWith("failed: ").contains("bad");
        assertThat(here.read("good") + here.read("good.log")).isEqualTo("text\naside\n");
    }

    @Test
    void aRunThatIsWaitedForCanBeCancelledFromElsewhereAndCallsItsCommand() throws Exception {
        here.workflow(CHAIN);
        Workspace.Running run =
                here.start(Map.of("SECRET_WORD", ""), here.runArguments("--on-end", "echo $FARFLOW_STATUS >told"));
        here.awaitLine("second");

        here.farflow("cancel").succeeded();

        assertThat(run.finish().exit()).isEqualTo(130);
        assertThat(here.read("told")).isEqualTo("cancelled\n");
    }

    @Test
    void whatCannotBeDetachedIsRefusedBeforeAnythingStarts() throws IOException {
        assertThat(here.farflow("attach").err()).contains("no run is recorded");
        here.workflow("t: {outputs: [x], run: touch x}");
        assertThat(here.run("--at", "a").err()).contains("--at needs a remote site");
        here.workflow("t: {inputs: [absent], outputs: [x], run: touch x}");

        assertThat(here.run("--detach").exit()).isEqualTo(2);
        assertThat(here.path(".farflow")).doesNotExist();
    }

    @Test
    void aKillWhileTheCommandAtTheEndRunsChangesNothingButCallsItAgain() throws Exception {
        here.workflow("bad: {outputs: [x], run: 'echo >>\"$here/tried\"; false'}");
        Map<String, String> secret = Map.of("JAVA_TOOL_OPTIONS", "-Dhttps.proxyPassword=swordfish");
        here.start(
                        secret,
                        here.runArguments(
                                "--detach",
                                "--on-end",
                                "echo $FARFLOW_STATUS >>told; until [[ -e go ]]; do sleep 0.05; done"))
                .finish()
                .succeeded();
        here.awaitLine("told");
        ProcessHandle coordinator = processes().get(1);
        assertThat(Files.readString(Path.of("/proc/" + coordinator.pid() + "/cmdline")))
                .doesNotContain("swordfish");
        assertThat(here.farflow("clean").err()).contains("has a detached run under way");

        coordinator.destroyForcibly();
        here.write("go", "");

        assertThat(here.farflow("attach").exit()).isEqualTo(1);
        assertThat(here.read("tried") + here.read("told")).isEqualTo("\nfailed\nfailed\n");
    }
}
