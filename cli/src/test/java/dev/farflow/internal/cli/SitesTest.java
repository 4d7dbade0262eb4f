package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SitesTest extends WorkspaceTest {
    private static final int WIDTH = 12;

    /** The files of a workflow of three layers, by who writes and who reads each. */
    private final Map<String, String> producers = new HashMap<>();

    private final Map<String, List<String>> readers = new HashMap<>();

    private void writeLayers() throws IOException {
        Random random = new Random(5);
        StringBuilder tasks = new StringBuilder();
        for (int i = 0; i < WIDTH; i++) {
            here.write("f0-" + i, "x".repeat(random.nextInt(5000)));
        }
        for (int layer = 1; layer <= 3; layer++) {
            for (int i = 0; i < WIDTH; i++) {
                String id = "t" + layer + "-" + i;
                String output = "f" + layer + "-" + i;
                List<String> inputs = List.of("f" + (layer - 1) + "-" + i, "f" + (layer - 1) + "-" + (i + 1) % WIDTH);
                producers.put(output, id);
                inputs.forEach(input -> readers.computeIfAbsent(input, name -> new ArrayList<>())
                        .add(id));
                tasks.append(
                        "%s: {inputs: %s, outputs: [%s], run: 'cat \"${inputs[@]}\" | tee \"$here/seen/$output\" > \"$output\"'}\n"
                                .formatted(id, inputs, output));
            }
        }
        Files.createDirectory(here.path("seen"));
        here.workflow(tasks.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"random", "locality", "strip-metis"})
    void reportedBytesFollowFromWhereTasksRanAndRealSizes(String strategy) throws Exception {
        here.sites("sites: {a: {slots: 1, nodes: 2}, b: {slots: 1, nodes: 3}, c: {slots: 2}}");
        writeLayers();

        JsonNode report = here.run("--strategy", strategy, "--json").succeeded().json();

        Function<String, String> siteOf =
                task -> report.get("placement").get(task).asText();
        long crossed = 0;
        long remoteReads = 0;
        long accessed = 0;
        for (int layer = 0; layer <= 3; layer++) {
            for (int i = 0; i < WIDTH; i++) {
                String file = "f" + layer + "-" + i;
                long size = Files.size(here.path(layer == 0 ? file : "seen/" + file));
                String origin = layer == 0 ? "a" : siteOf.apply(producers.get(file));
                List<String> readAt = readers.getOrDefault(file, List.of()).stream()
                        .map(siteOf)
                        .toList();
                List<String> neededAt = layer == 3 ? List.of("a") : readAt;
                crossed += size
                        * neededAt.stream()
                                .distinct()
                                .filter(site -> !site.equals(origin))
                                .count();
                remoteReads += size
                        * readAt.stream().filter(site -> !site.equals(origin)).count();
                accessed += size * (readAt.size() + (layer == 0 ? 0 : 1));
            }
        }
        assertThat(report.get("crossSiteBytes").asLong()).isEqualTo(crossed).isPositive();
        assertThat(report.get("wireBytes").asLong()).isEqualTo(crossed);
        assertThat(report.get("links").findValues("bytes").stream()
                        .mapToLong(JsonNode::asLong)
                        .sum())
                .isEqualTo(crossed);
        assertThat(report.get("remoteReadBytes").asLong()).isEqualTo(remoteReads);
        assertThat(report.get("accessedBytes").asLong()).isEqualTo(accessed);
    }

    @Test
    void threeGigabytesCrossSitesUnderASmallHeap() throws Exception {
        here.sites(TWO_SITES);
        here.workflow("""
                make: {site: b, outputs: [big], run: truncate -s 2999999996 big; echo end >> big}
                look: {site: a, inputs: [big], outputs: [end], run: tail -c 4 big > end}
                """);

        var result = here.start(
                        Map.of("FARFLOW_JAVA_OPTS", "-Xmx256m"), here.runArguments("--json", "--strategy", "random"))
                .finish()
                .succeeded();

        assertThat(result.json().get("crossSiteBytes").asLong()).isEqualTo(3_000_000_000L);
        assertThat(here.read("end")).isEqualTo("end\n");
    }

    @Test
    void resultsCanStayAndInputsCanBeEverywhere() throws Exception {
        here.write("data", "12345");
        here.sites(TWO_SITES + "\ninputs: everywhere\nresults: stay");
        here.workflow("t: {site: b, inputs: [data], outputs: [x], run: cp data x}");

        assertThat(here.run("--json").succeeded().json().get("crossSiteBytes").asLong())
                .isZero();
        assertThat(here.path("x")).doesNotExist();
    }

    @Test
    void aSitesOwnCopyOfAnInputIsUsedOnlyIfItIsTheSame() throws Exception {
        here.write("same", "1234567");
        Files.setAttribute(here.write("mirror/same", "1234567"), "unix:mode", 0444);
        here.write("stale", "new");
        here.write("mirror/stale", "old");
        here.write("mirror/only", "!");
        here.sites("sites: {a: {slots: 1}, b: {slots: 1, data: mirror}}");
        here.workflow("t: {site: b, inputs: [same, stale, only], outputs: [x], run: cat same stale only > x}");

        JsonNode report = here.run("--json").succeeded().json();

        assertThat(here.read("x")).isEqualTo("1234567new!");
        assertThat(report.get("crossSiteBytes").asLong()).isEqualTo("new".length() + "1234567new!".length());
    }

    @Test
    void anEmulatedLinkIsNeverFasterThanItsFiguresAndIsLabelled() throws Exception {
        here.sites(TWO_SITES + "\nnetwork: {bandwidth: 1MB/s, latency: 200ms, emulate: true}");
        here.workflow("t: {site: b, outputs: [x], run: truncate -s 1000000 x}");

        JsonNode report = here.run("--json").succeeded().json();

        assertThat(report.get("elapsedSeconds").asDouble()).isGreaterThanOrEqualTo(1.2);
        assertThat(report.get("emulatedLinks").asBoolean()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cores: 3", "memory: 600MB", "resources: {gpu: 1}"})
    void tasksThatCannotShareANodeTakeTurns(String demand) throws Exception {
        here.sites("sites: {a: {slots: 4, memory: 1GB, resources: {gpu: 1}}}");
        here.workflow("t: {foreach: {n: [1, 2, 3]}, " + demand
                + ", outputs: [$n], run: 'mkdir \"$here/busy\"; sleep 0.1; rmdir \"$here/busy\"; touch $n'}");

        here.run().succeeded();
    }

    @Test
    void withoutMetisOneSiteWorksAndSeveralSayHowToInstallIt() throws Exception {
        Map<String, String> noMetis =
                Map.of("FARFLOW_METIS", here.path("libmetis.so").toString());
        writeLayers();
        here.start(noMetis, here.runArguments("--strategy", "strip-metis"))
                .finish()
                .succeeded();

        here.sites(TWO_SITES);
        var result = here.start(noMetis, here.runArguments("--strategy", "strip-metis", "--state", "afresh"))
                .finish();

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("libmetis5");
    }

    @Test
    void aDataFolderThatDoesNotExistIsRefused() throws Exception {
        here.sites("sites: {a: {data: mirrror}}");
        here.workflow("t: {outputs: [x], run: touch x}");

        assertThat(here.run().err()).contains("sites.yaml:1", "mirrror", "not a folder");
    }
}
