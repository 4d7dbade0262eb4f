package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailuresTest extends WorkspaceTest {
    @Test
    void aFailedCommandIsNamedWithItsSiteExitCodeAndTheEndOfItsLog() throws Exception {
        here.sites(TWO_SITES);
        here.workflow("""
                broken: {site: b, outputs: [x], run: "seq 1000; echo last words >&2; exit 7"}
                child: {inputs: [x], outputs: [y], run: cp x y}
                """);

        var result = here.run("--json");

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err())
                .contains("task broken", "site b", "exit code 7", "last words")
                .doesNotContain("| 500\n");
        assertThat(result.json().at("/status").asText()).isEqualTo("failed");
        assertThat(result.json().at("/error/task").asText()).isEqualTo("broken");
        assertThat(result.json().at("/tasks").toString())
                .isEqualTo("{\"total\":2,\"ran\":0,\"reused\":0,\"failed\":1,\"skipped\":1}");
        assertThat(here.farflow("logs", "broken").out()).startsWith("1\n2\n").endsWith("1000\nlast words\n");
    }

    @Test
    void colourCodesAreLeftOutOfTheQuotedLog() throws Exception {
        here.workflow("t: {run: 'printf \"\\e[31mred\\e[0m\\n\"; false'}");
        assertThat(here.run().err()).contains("| red\n");
    }

    @Test
    void aFailureInAPipelineFailsTheTask() throws Exception {
        here.workflow("t: {outputs: [x], run: false | cat > x}");
        assertThat(here.run().exit()).isEqualTo(1);
    }

    @Test
    void aMissingOutputFailsTheTaskAndItsOtherOutputsAreNotPublished() throws Exception {
        here.workflow("t: {outputs: [written, forgotten], run: echo hello > written}");

        var result = here.run();

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).contains("did not write its output forgotten");
        assertThat(here.path("written")).doesNotExist();
    }

    @Test
    void aCycleIsPrintedWholeAndNothingIsCreated() throws Exception {
        here.workflow("""
                one: {inputs: [c], outputs: [a], run: cp c a}
                two: {inputs: [a], outputs: [b], run: cp a b}
                three: {inputs: [b], outputs: [c], run: cp b c}
                """);

        var result = here.run("--json");

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("flow.yaml:3", "one -> two -> three -> one");
        assertThat(result.json().at("/error/kind").asText()).isEqualTo("input");
        assertThat(here.path(".farflow")).doesNotExist();
    }

    @Test
    void aTaskKilledHalfwayLeavesNoHalfOfAFile() throws Exception {
        here.workflow("""
                t:
                  outputs: [x]
                  run: |
                    echo first half >> x
                    [[ -e $here/spare ]] || kill -KILL $$
                    echo second half >> x
                """);

        assertThat(here.run().err()).contains("exit code 137");
        assertThat(here.path("x")).doesNotExist();

        here.write("spare", "");
        here.run().succeeded();
        assertThat(here.read("x")).isEqualTo("first half\nsecond half\n");
    }

    @Test
    void aSilentFailureIsNotBlamedOnAMissingFile() throws Exception {
        here.workflow("t: {outputs: [x], run: echo a | grep b > x}");

        assertThat(here.run().err()).contains("exit code 1", "printed nothing").doesNotContain("declared inputs");
    }

    @Test
    void readingAnUndeclaredFileFailsAndSaysWhy() throws Exception {
        here.write("beside.txt", "not declared");
        here.workflow("t: {outputs: [x], run: cat beside.txt > x}");

        assertThat(here.run().err()).contains("beside.txt", "only declared inputs are present", "--include");
    }

    @Test
    void aTaskThatFitsNoNodeIsRefusedBeforeAnythingRuns() throws Exception {
        here.sites(TWO_SITES);
        here.workflow("""
                small: {outputs: [x], run: touch x "$here/ran"}
                huge: {cores: 64, outputs: [y], run: touch y}
                """);

        var result = here.run();

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("flow.yaml:4", "huge", "64 cores");
        assertThat(here.path("ran")).doesNotExist();
    }

    @Test
    void retriesGiveACommandFurtherAttemptsAndTheLogKeepsThemAll() throws Exception {
        here.workflow("""
                t:
                  retries: 2
                  outputs: [x]
                  run: echo trying | tee -a "$here/tries"; [[ $(wc -l < "$here/tries") == 3 ]]; touch x
                """);

        assertThat(here.run().succeeded().err()).contains("retry 1 of 2", "retry 2 of 2");
        assertThat(here.farflow("logs", "t").out().lines().filter("trying"::equals))
                .hasSize(3);
    }

    @Test
    void aTimeoutStopsTheTask() throws Exception {
        here.workflow("t: {timeout: 200ms, outputs: [x], run: sleep 600; touch x}");

        var result = here.run("--json");

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.json().at("/error/kind").asText()).isEqualTo("timeout");
    }

    @Test
    void theFirstFailureStopsTheOtherTasks() throws Exception {
        here.sites("sites: {a: {slots: 2}}");
        here.workflow("""
                slow: {outputs: [x], run: sleep 600; touch x}
                broken: {outputs: [y], run: exit 1}
                """);

        assertThat(here.run("--json").json().at("/tasks/skipped").asInt()).isEqualTo(1);
    }

    @Test
    void keepGoingMakesAllThatDoesNotDependOnTheFailure() throws Exception {
        here.sites("sites: {a: {slots: 1}}");
        here.workflow("""
                broken: {outputs: [x], run: exit 1}
                child: {inputs: [x], outputs: [y], run: cp x y}
                apart: {outputs: [z], run: echo fine > z}
                """);

        var result = here.run("--keep-going", "--json");

        assertThat(result.exit()).isEqualTo(1);
        assertThat(here.read("z")).isEqualTo("fine\n");
        assertThat(result.json().at("/tasks").toString()).contains("\"ran\":1", "\"failed\":1", "\"skipped\":1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo more >> data",
                "sed -i s/old/new/ data",
                "touch -r data when; printf new | dd of=data conv=notrunc; touch -r when data"
            })
    void aTaskThatChangesItsInputFailsAndTheOriginalIsUnharmed(String change) throws Exception {
        here.write("data", "old\n");
        here.workflow("t: {inputs: [data], outputs: [x], run: '" + change + "; cp data x'}");

        var result = here.run();

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).contains("changed its input data");
        assertThat(here.read("data")).isEqualTo("old\n");
        assertThat(here.path("x")).doesNotExist();
    }

    @Test
    void aNeighbourThatSawTheChangedInputRunsAgainOnAGoodCopy() throws Exception {
        here.sites("sites: {a: {slots: 2}}");
        // A small file would be staged as a copy for each.
        here.workflow("""
                make: {outputs: [data], run: printf '%5000s\\n' good > data}
                vandal:
                  inputs: [data]
                  outputs: [x]
                  run: |
                    until [[ -e $here/reading ]]; do sleep 0.02; done
                    echo bad >> data; touch x "$here/spoiled"
                neighbour:
                  inputs: [data]
                  outputs: [y]
                  run: |
                    touch "$here/reading"
                    until [[ -e $here/spoiled ]]; do sleep 0.02; done
                    tr -d ' ' < data | tee -a "$here/seen" > y
                """);

        var result = here.run("--keep-going", "--json");

        assertThat(result.json().at("/error/task").asText()).isEqualTo("vandal");
        assertThat(result.json().at("/tasks/failed").asInt()).isEqualTo(1);
        assertThat(here.read("seen")).startsWith("good\nbad\n");
        assertThat(here.read("y")).isEqualTo("good\n");
    }

    @Test
    void aWriterLeftBehindFailsTheTaskSinceItsOutputMayBeCutShort() throws Exception {
        here.workflow("t: {outputs: [x], run: '(echo begun; sleep 600) > x &'}");

        assertThat(here.run().err()).contains("left a process behind");
        assertThat(here.path("x")).doesNotExist();
    }

    @Test
    void aResultReplacesAnEarlierOneButWhatTheUserPutThereIsSetAside() throws Exception {
        here.write("x/precious", "mine");
        here.workflow("t: {outputs: [x/], run: mkdir x; echo 1 > x/made}");

        String notice =
                here.run("--json").succeeded().json().at("/remarks/0/message").asText();
        here.workflow("t: {outputs: [x/], run: mkdir x; echo 2 > x/made}");

        assertThat(here.run().succeeded().out()).doesNotContain("what was there");
        assertThat(here.read("x/made")).isEqualTo("2\n");
        assertThat(Path.of(notice.substring(notice.indexOf("is now ") + "is now ".length()), "precious"))
                .hasContent("mine");
    }

    @Test
    void aBrokenPipeIsExplainedWithoutTheHintAboutFiles() throws Exception {
        here.workflow("t: {outputs: [x], run: seq 1000000 | head -1 > x}");

        assertThat(here.run().err()).contains("pipefail").doesNotContain("declared inputs");
    }
}
