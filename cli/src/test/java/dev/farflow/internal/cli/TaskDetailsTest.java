package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Why a task ran and what it used, as {@code status TASK} and {@code lineage} give them. */
class TaskDetailsTest extends WorkspaceTest {
    private static final String FLOW = """
            make: {inputs: [a, b], outputs: [mid], env: {WIDTH: 1}, run: cat a b >mid}
            use: {inputs: [mid], outputs: [o], run: cp mid o}
            tell: {after: use, run: $here/tool}
            """;

    private JsonNode details(String task) throws IOException {
        return here.farflow("status", task, "--json").succeeded().json().at("/details/0");
    }

    private String why(String task) throws IOException {
        return details(task).path("why").asText();
    }

    private void runOnce() throws IOException {
        here.write("a", "1\n");
        here.write("b", "2\n");
        Files.setAttribute(here.write("tool", "#!/bin/sh\n"), "unix:mode", 0755);
        here.workflow(FLOW);
        here.run().succeeded();
    }

    @Test
    void eachTaskHasTheReasonThatHeldWhenItWasStarted() throws Exception {
        runOnce();
        assertThat(why("make")).isEqualTo("it has not succeeded before");

        here.write("b", "3\n");
        here.run().succeeded();
        here.run().succeeded();

        assertThat(List.of(why("make"), why("use"), why("tell")))
                .containsExactly(
                        "its input b changed", "its input mid changed", "it waits for use, which has run since");
        assertThat(here.farflow("status", "make").out()).contains("make: done in run 2", "why    its input b changed");
        assertThat(here.farflow("lineage", "o").out())
                .containsSubsequence("why    its input mid changed", "why    its input b changed");
        assertThat(here.farflow("lineage", "o", "--json").json().findValuesAsText("why"))
                .containsExactly("its input mid changed", "its input b changed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            flow.yaml | cat a b  | cat b a  | make | its command changed
            flow.yaml | WIDTH: 1 | WIDTH: 2 | make | its parameters changed: export WIDTH=2
            tool      | bin/sh   | bin/bash | tell | its program HERE/tool changed
            """)
    void aRunGivesTheWordsOfItsDryRun(String file, String from, String to, String task, String reason)
            throws Exception {
        runOnce();
        here.write(file, here.read(file).replace(from, to));
        String expected = reason.replace("HERE", here.folder.toString());
        assertThat(here.run("--dry-run").out()).contains(task + ": " + expected);

        here.run().succeeded();

        assertThat(why(task)).isEqualTo(expected);
    }

    @Test
    void aVariableOfTheUsersIsNamedWithoutItsValue() throws Exception {
        here.workflow("t: {outputs: [o], run: echo $API_KEY >o}");
        for (String key : List.of("one", "two")) {
            here.start(Map.of("API_KEY", key), here.runArguments()).finish().succeeded();
        }
        assertThat(why("t")).isEqualTo("your variable API_KEY changed");
    }

    @Test
    void aLostOutputIsTheReasonAndWhatDescendsFromItSaysSoIfItDiffers() throws Exception {
        here.workflow("""
                make: {outputs: [mid], run: 'echo >>$here/runs; wc -l <$here/runs >mid'}
                one: {inputs: [mid], outputs: [x], run: cp mid x}
                two: {inputs: [mid], outputs: [y], run: cp mid y}
                """);
        here.run().succeeded();
        here.farflow("clean", "--all").succeeded();

        here.run("--force", "one").succeeded();

        assertThat(List.of(why("make"), why("one"), why("two")))
                .containsExactly(
                        "its output mid is needed and no copy is left",
                        "it is forced",
                        "it descends from mid, which was made again and came out different");
    }

    @Test
    void aRunningTaskAndAFailedOneHaveTheirReasonsAndEachAttemptIsListed() throws Exception {
        here.workflow("t: {outputs: [o], run: touch o}");
        here.run().succeeded();
        here.workflow(
                "t: {outputs: [o], retries: 1, run: 'echo >$here/on; until [[ -e $here/go ]]; do sleep 0.02; done; exit 4'}");
        CompletableFuture<Workspace.Result> run = CompletableFuture.supplyAsync(here::run);
        here.awaitLine("on");
        Workspace.await(
                "status says why",
                () -> here.farflow("status", "t").out().matches("(?s).*t: running.*its command changed.*"));
        here.write("go", "");
        run.join();
        here.workflow("other: {outputs: [p], run: touch p}");
        here.run().succeeded();

        JsonNode task = details("t");

        assertThat(List.of(task.get("state").asText(), task.get("why").asText()))
                .containsExactly("failed", "its command changed");
        assertThat(task.findValuesAsText("cause")).containsExactly("exit code 4", "exit code 4");
    }

    @Test
    void anAttemptsMemoryAndCpuAreThoseOfAllItsProcessesAndAFarOffRequestIsPointedOut() throws Exception {
        // The longer an attempt has run, the rarer its samples, so the memory is held for as long again.
        here.write("hold.py", """
                import os, sys, time
                name, began = sys.argv[1], time.monotonic()
                block = b"x" * 100_000_000
                while time.process_time() < 0.3:
                    pass
                if os.fork():
                    os.wait()
                    print(sum(os.times()[:4]))
                else:
                    open(name, "w").close()
                    while not (os.path.exists("a") and os.path.exists("b")):
                        time.sleep(0.02)
                    time.sleep(4 + time.monotonic() - began)
                """);
        here.sites("sites: {a: {slots: 6}}");
        here.workflow("""
                pair: {files: [hold.py], memory: 20MB, outputs: [a], run: 'for n in a b; do python3 hold.py $n >>$here/cpu & done; wait'}
                idle: {cores: 4, outputs: [c], run: sleep 4; touch c}
                late: {timeout: 4s, outputs: [d], run: 'for _ in {1..100000}; do :; done; sleep 600'}
                brief: {after: [pair, idle], outputs: [e], run: touch e}
                """);

        JsonNode remarks = here.run("--keep-going", "--json").json().get("remarks");

        JsonNode pair = details("pair").at("/attempts/0");
        // Each of the four processes has 100 MB resident, but a forked one shares its parent's.
        assertThat(pair.get("peakMemoryBytes").asLong()).isBetween(200_000_000L, 280_000_000L);
        double cpu = here.read("cpu").lines().mapToDouble(Double::parseDouble).sum();
        assertThat(pair.get("cpuSeconds").asDouble()).isBetween(0.9 * cpu, 1.9 * cpu);
        assertThat(details("brief").at("/attempts/0/cpuSeconds").asDouble()).isLessThan(0.5 * cpu);
        assertThat(details("late").at("/attempts/0/cpuSeconds").asDouble()).isPositive();
        assertThat(here.farflow("lineage", "a").out())
                .containsPattern("used   .* of CPU and a peak of 2\\d\\d MB of memory");
        assertThat(remarks.findValuesAsText("message"))
                .satisfiesExactlyInAnyOrder(
                        memory ->
                                assertThat(memory).matches("pair asks for 20.* MB of memory but used up to 2\\d\\d MB"),
                        cores -> assertThat(cores).isEqualTo("idle asks for 4 cores but kept at most 0.0 busy"));
    }
}
