package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaperTest extends WorkspaceTest {
    private static String[] bench(String options) {
        return ("bench paper --out out " + options).split(" ");
    }

    @Test
    void bytesComeFromRealRunsAndTimesFromReplaysOfTheSamePlans() throws Exception {
        String table = here.start(
                        Map.of("FARFLOW_JAVA_OPTS", "-XX:ActiveProcessorCount=2"),
                        bench(
                                "--images 2 --configurations 2-24 --strategy random,one-site --rounds 1 --bandwidth 1Gbit/s --shrink 10"))
                .finish()
                .succeeded()
                .out();

        JsonNode results = new ObjectMapper().readTree(here.read("out/results.json"));
        assertThat(results.findValuesAsText("source")).containsExactly("oversubscribed", "replay", "replay");
        assertThat(results.at("/runs/1/crossSiteBytes").asDouble())
                .isPositive()
                .isCloseTo(results.at("/runs/0/crossSiteBytes").asDouble(), withinPercentage(0.1));
        assertThat(results.at("/rows/0/elapsedSeconds")).isEqualTo(results.at("/runs/1/elapsedSeconds"));
        assertThat(results.at("/rows/0/cpuSeconds").asDouble())
                .isCloseTo(results.get("calibratedSeconds").asDouble(), withinPercentage(0.001));

        List<CSVRecord> rows = CSVFormat.RFC4180
                .builder()
                .setHeader()
                .get()
                .parse(new StringReader(here.read("out/results.csv")))
                .getRecords();
        assertThat(rows).hasSize(2);
        assertThat(rows.get(0).toMap())
                .containsAllEntriesOf(Map.of(
                        "strategy",
                        "random",
                        "bytesFrom",
                        "real",
                        "timeFrom",
                        "replay",
                        "paperSeconds",
                        "292.0",
                        "elapsedSecondsCi95",
                        ""));
        assertThat(rows.get(1).toMap())
                .containsAllEntriesOf(Map.of("crossSiteBytes", "0.0", "bytesFrom", "replay", "paperSeconds", ""));
        assertThat(table).contains("mosaics are identical", "held to 1000 Mbit/s", "divided by 10");
        try (Stream<Path> left = Files.walk(here.path("out"))) {
            assertThat(left.filter(file -> file.toString().matches(".*(/stores/.*/.*|farflow-replay-.*)"))
                            .filter(Files::isRegularFile))
                    .isEmpty();
        }
    }

    @Test
    void troubleBetweenRunsLeavesTheResultsSoFar() throws Exception {
        here.write("one.yaml", "sites: {a: {slots: 1}}");
        here.farflow(bench("--images 1 --sites one.yaml --strategy random --rounds 1 --only replay"))
                .succeeded();
        assertThat(new ObjectMapper()
                        .readTree(here.read("out/results.json"))
                        .get("identicalMosaics")
                        .isNull())
                .isTrue();
        here.write("out/1-1/locality", "in the way");

        var result = here.farflow(bench("--images 1 --sites one.yaml --strategy random,locality --rounds 1 --json"));

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.json().at("/error/message").asText()).contains("1-1/locality");
        assertThat(here.read("out/results.csv")).contains("1,1,random").doesNotContain("locality");
    }

    @ParameterizedTest
    @CsvSource({
        "--configurations 4-16, 'it has 4-96, 3-72'",
        "--strategy auto-norepeat, auto-no-repeat",
        "--rounds 0, --rounds must",
        "--shrink 0.1, --shrink must",
        "--only both, real or replay",
        "--sites s.yaml --configurations 2-24, give either"
    })
    void aBadOptionIsRefusedBeforeAnythingIsWritten(String option, String advice) {
        Workspace.Result result = here.farflow(bench(option));

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains(advice);
        assertThat(here.path("out")).doesNotExist();
    }
}
