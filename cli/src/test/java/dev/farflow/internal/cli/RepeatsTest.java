package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepeatsTest extends WorkspaceTest {
    /** Each execution of make adds a line to the file "made". */
    private void workflow(String content, boolean repeatable) throws IOException {
        here.sites(TWO_SITES);
        here.workflow("""
                make:
                  outputs: [big]
                  run: 'echo >> %s; { %s; head -c 3000000 /dev/zero; } > big'
                  estimate: {time: 10ms, size: 3MB}
                  repeatable: %s
                left: {site: a, inputs: [big], outputs: [left], run: 'cksum < big > left', estimate: {time: 10ms, size: 20B}}
                right: {site: b, inputs: [big], outputs: [right], run: 'cksum < big > right', estimate: {time: 10ms, size: 20B}}
                """.formatted(here.path("made"), content, repeatable));
    }

    @Test
    void aRepeatedTaskSparesTheBytesAndIsOneStepOfTheLineageAndIsReused() throws IOException {
        workflow("echo same", true);
        assertThat(here.farflow("plan", "flow.yaml", "--sites", "sites.yaml", "--explain", "make")
                        .succeeded()
                        .out())
                .contains("It is repeatable, and runs at each of");

        JsonNode report = here.run("--json").succeeded().json();

        assertThat(here.read("made")).hasLineCount(2);
        assertThat(here.read("left")).isEqualTo(here.read("right"));
        assertThat(report.at("/repeats/make")).hasSize(1);
        assertThat(report.at("/tasks/ran").asInt()).isEqualTo(3);
        assertThat(report.get("crossSiteBytes").asLong())
                .isEqualTo(here.read("right").length());
        assertThat(report.get("repeatSeconds").asDouble())
                .isPositive()
                .isLessThan(report.get("taskSeconds").asDouble());
        assertThat(here.farflow("lineage", "right").succeeded().out()).containsOnlyOnce("again  at");
        assertThat(here.farflow("lineage", "big", "--forward").succeeded().out())
                .contains("left", "right");

        assertThat(here.run("--json").succeeded().json().at("/tasks/reused").asInt())
                .isEqualTo(3);
        assertThat(here.read("made")).hasLineCount(2);
    }

    @Test
    void copiesThatDifferStopTheRunAndTheNextRunUsesOneOfThem() throws IOException {
        workflow("pwd", true);

        Workspace.Result stopped = here.run("--json", "--keep-going");

        assertThat(stopped.exit()).isEqualTo(1);
        assertThat(stopped.json().at("/error/task").asText()).isEqualTo("make");
        assertThat(stopped.json().at("/error/message").asText()).contains("copies of big differ", "--no-repeat");
        assertThat(here.farflow("status").out())
                .contains("1 failed")
                .doesNotContain((stopped.json().at("/tasks/ran").asInt() + 1) + " ran");

        here.run().succeeded();
        assertThat(here.read("left")).isEqualTo(here.read("right"));
    }

    @ParameterizedTest
    @CsvSource({"true, --no-repeat", "false, --no-replan"})
    void aTaskRunsOnceUnlessItIsMarkedAndRepeatsAreAllowed(boolean marked, String option) throws IOException {
        workflow("pwd", marked);

        JsonNode report = here.run("--json", option).succeeded().json();

        assertThat(here.read("made")).hasLineCount(1);
        assertThat(report.get("repeats")).isEmpty();
        assertThat(report.get("crossSiteBytes").asLong()).isGreaterThan(3_000_000);
    }
}
