package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;

class ReportTest extends WorkspaceTest {
    private static final String ACROSS = """
            make: {site: a, outputs: [big], run: head -c 5000 /dev/zero > big}
            use: {site: b, inputs: [big], outputs: [size], run: wc -c < big > size}
            """;

    private List<CSVRecord> table(String name) throws IOException {
        return CSVParser.parse(
                        here.read("tables/" + name + ".csv"),
                        CSVFormat.RFC4180.builder().setHeader().get())
                .getRecords();
    }

    /** The run as the page's scripts get it. */
    private JsonNode reported(String... options) throws IOException {
        return ReportedRun.of(
                        here,
                        Stream.concat(Stream.of("--csv", "tables"), Stream.of(options))
                                .toArray(String[]::new))
                .run();
    }

    @Test
    void itsTablesAgreeWithWhatTheRunMeasuredAndPlanned() throws IOException {
        here.sites(TWO_SITES);
        here.workflow(ACROSS);
        JsonNode run = here.run("--json").succeeded().json();

        JsonNode report = reported();

        assertThat(table("links"))
                .extracting(link -> link.get("from_site") + link.get("to_site") + " " + link.get("bytes"))
                .containsExactly("ab 5000", "ba 5");
        assertThat(run.get("crossSiteBytes").asLong()).isEqualTo(5005);
        assertThat(table("links").stream()
                        .mapToLong(link -> Long.parseLong(link.get("predicted_bytes")))
                        .sum())
                .isEqualTo(run.get("plannedBytes").asLong());
        assertThat(table("transfers"))
                .extracting(move -> move.get("kind") + " " + move.get("path"))
                .containsExactly("crossing big", "crossing size");
        assertThat(table("tasks"))
                .extracting(task -> task.get("task") + " " + task.get("node"))
                .containsExactly("make a-1", "use b-1");
        assertThat(report.at("/costs/0/0").asText()).isEqualTo("big");
        assertThat(report.at("/transfers/0/8").asInt())
                .as("the attempt that made big")
                .isZero();
    }

    @Test
    void aNameThatLooksLikeAFormulaStaysTextInTheTables() throws IOException {
        List<String> names = List.of("=1+1", "+1", "@SUM(A1,\"x\")", "-2");
        for (String name : names) {
            here.write(name + ".in", name);
        }
        here.workflow("t: {inputs: ['*.in'], run: 'true'}");
        here.run().succeeded();

        reported();

        assertThat(table("transfers"))
                .extracting(move -> move.get("path"))
                .containsExactlyInAnyOrderElementsOf(
                        names.stream().map(name -> "'" + name + ".in").toList());
    }

    @Test
    void aFailureComesWithEveryAttemptAndTheLogOfTheLast() throws IOException {
        here.workflow("""
                t:
                  retries: 1
                  run: echo x >> "$here/tries"; echo "</script><!-- {{script}} try $(wc -l < "$here/tries")"; exit 3
                """);
        assertThat(here.run().exit()).isEqualTo(1);

        JsonNode report = reported();

        assertThat(report.get("status").asText()).isEqualTo("failed");
        assertThat(report.at("/failures/0/2").asText().strip()).isEqualTo("</script><!-- {{script}} try 2");
        assertThat(table("tasks"))
                .extracting(task -> task.get("outcome"))
                .containsExactly("command failed", "command failed");
    }

    @Test
    void aRunIsReportedWhileItLastsAndOnceItIsCancelled() throws Exception {
        here.workflow("t: {run: 'echo > \"$here/began\"; sleep 600'}");
        var running = here.start(Map.of(), here.runArguments());
        here.awaitLine("began");
        String during = reported().get("status").asText();
        running.signal("INT");
        running.finish();

        assertThat(during).isEqualTo("running");
        assertThat(reported().get("status").asText()).isEqualTo("cancelled");
        assertThat(table("tasks")).extracting(task -> task.get("outcome")).containsExactly("stopped");
    }

    @Test
    void skippedTasksAreNamedEachWithTheFailureThatBlockedIt() throws IOException {
        here.sites("sites: {a: {slots: 2}}");
        here.workflow("""
                broken: {outputs: [x], run: 'until [ -e "$here/began" ]; do sleep 0.02; done; exit 1'}
                child: {inputs: [x], outputs: [y], run: touch y}
                grandchild: {after: [child], run: 'true'}
                slow: {outputs: [z], run: 'touch "$here/began"; sleep 600'}
                later: {inputs: [z], run: 'true'}
                """);
        assertThat(here.run().exit()).isEqualTo(1);

        ReportedRun report = ReportedRun.of(here);

        assertThat(report.run().get("skipped"))
                .extracting(row -> row.get(0).asText() + ":" + report.word(row.get(1)))
                .containsExactlyInAnyOrder("child:broken", "grandchild:broken", "slow:", "later:");
        assertThat(report.run().at("/figures/skipped").asInt()).isEqualTo(4);
    }

    @Test
    void aFileNamesItsMakerThoughThatWasReused() throws IOException {
        here.sites(TWO_SITES);
        here.write("given", "12");
        here.workflow(ACROSS.replace("site: b", "site: a"));
        here.run().succeeded();
        here.workflow(ACROSS.replace("inputs: [big]", "inputs: [big, given]"));
        here.run().succeeded();

        ReportedRun report = ReportedRun.of(here);

        assertThat(report.run().get("transfers"))
                .extracting(row -> report.word(row.get(0)) + " " + row.get(8))
                .containsOnly("big \"make\"", "given -1", "size 0");
    }

    @Test
    void anEarlierRunCanBeNamed() throws IOException {
        here.workflow("t: {outputs: [x], run: touch x}");
        here.run().succeeded();
        here.run().succeeded();

        assertThat(reported().get("attempts")).isEmpty();
        assertThat(reported("--run", "1").get("attempts")).hasSize(1);
        assertThat(here.farflow("report", "--run", "3").err()).contains("there is no run 3", "the latest is 2");
    }

    @Test
    void aJournalOfFormatOneGivesItsTasks() throws IOException {
        Trees.copy(Workspace.CHECKOUT.resolve("cli/src/test/fixtures/format-1/state"), here.path("old"));

        assertThat(reported("--state", "old").get("detailed").asBoolean()).isFalse();
        assertThat(table("tasks")).hasSize(3);
    }

    @Test
    void itOverwritesNeitherAResultOfTheSameNameNorTheJournal() throws IOException {
        here.workflow("t: {outputs: [report.html], run: echo mine > report.html}");
        assertThat(here.farflow("report").err()).contains("no run is recorded");
        here.run().succeeded();

        assertThat(here.farflow("report").err()).contains("is not a report of Farflow's", "--out");
        assertThat(here.farflow("report", "--out", ".farflow/journal.sqlite").exit())
                .isEqualTo(2);
        assertThat(here.farflow("report", "--out", "other.html", "--json")
                        .succeeded()
                        .json()
                        .get("report")
                        .asText())
                .isEqualTo(here.path("other.html").toString());
        assertThat(here.read("report.html")).isEqualTo("mine\n");
    }
}
