package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class EstimatesTest extends WorkspaceTest {
    private void writePinnedChain(String estimate) throws IOException {
        here.sites("sites: {a: {slots: 2}, b: {slots: 2}}\nresults: stay");
        here.workflow("""
                double:
                  foreach: in/$n
                  inputs: [in/$n]
                  outputs: [twice/$n]
                  site: a
                  run: cat "$input" "$input" > "$output"
                  %s
                copy: {foreach: twice/$n, inputs: [twice/$n], outputs: [copy/$n], site: a, run: cp "$input" "$output"}
                count: {inputs: [copy/*], outputs: [total], site: b, run: 'cat "${inputs[@]}" | wc -c > "$output"'}
                """.formatted(estimate));
        for (int n = 1; n <= 3; n++) {
            here.write("in/" + n, "x".repeat(1000 * n));
        }
    }

    private long predictedBytes() throws IOException {
        return here.farflow("plan", "flow.yaml", "--sites", "sites.yaml", "--json")
                .succeeded()
                .json()
                .get("crossSiteBytes")
                .asLong();
    }

    @Test
    void aPlanScalesWhatAnEarlierRunMeasuredDownTheDagAndChangesNothing() throws IOException {
        writePinnedChain("");
        JsonNode run = here.run("--json").succeeded().json();
        byte[] journal = Files.readAllBytes(here.path(".farflow/journal.sqlite"));
        here.write("in/4", "x".repeat(50_000));

        assertThat(run.get("plannedBytes").asLong()).isEqualTo(3_000_000);
        assertThat(run.get("crossSiteBytes").asLong()).isEqualTo(12_000);
        assertThat(predictedBytes()).isEqualTo(112_000);
        assertThat(here.path(".farflow/journal.sqlite")).hasBinaryContent(journal);
    }

    @Test
    void anEstimateCountsBeforeMeasurements() throws IOException {
        writePinnedChain("estimate: {size: 7kB}");
        here.run().succeeded();

        assertThat(predictedBytes()).isEqualTo(21_000);
    }

    @Test
    void theSummaryShowsPlannedBesideMeasuredBytes() throws IOException {
        writePinnedChain("");

        assertThat(here.run("--no-replan").succeeded().out())
                .containsPattern(
                        "Planned 3(.0+)? MB \\(on guesses for 7 tasks\\), measured 12(.0+)? kB; 0 tasks moved");
    }

    @Test
    void autoPlansAgainUnlessToldNotTo() throws IOException {
        here.sites(TWO_SITES);
        String tasks = """
                step1: {outputs: [one], run: head -c %d /dev/zero > one}
                step2: {inputs: [one], outputs: [two], run: cp one two}
                """;
        here.workflow(tasks.formatted(20_000));
        assertThat(here.run("--json", "--no-replan")
                        .succeeded()
                        .json()
                        .get("replans")
                        .asInt())
                .isZero();

        here.workflow(tasks.formatted(200_000));
        assertThat(here.run("--json").succeeded().json().get("replans").asInt()).isOne();
    }
}
