package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest extends WorkspaceTest {
    @BeforeEach
    void aTraceWhoseFileIdsAreNoPaths() throws Exception {
        here.write("trace.json", """
                {"name": "tiny", "schemaVersion": "1.5", "workflow": {
                  "specification": {
                    "tasks": [{"id": "a", "inputFiles": ["/in"], "outputFiles": ["../x", "$(y) *", ""]},
                              {"id": "b", "inputFiles": ["../x", ""], "outputFiles": ["z/"]},
                              {"id": "c", "parents": ["b"], "inputFiles": ["$(y) *", "z/"]}],
                    "files": [{"id": "/in", "sizeInBytes": 1000000}, {"id": "../x", "sizeInBytes": 20000},
                              {"id": "$(y) *", "sizeInBytes": 3000}, {"id": "", "sizeInBytes": 0},
                              {"id": "z/", "sizeInBytes": 400}]},
                  "execution": {"tasks": [{"id": "a", "runtimeInSeconds": 10}, {"id": "b", "runtimeInSeconds": 5},
                                          {"id": "c", "runtimeInSeconds": 0}]}}}
                """);
        here.sites(
                "sites: {here: {slots: 0}, far: {slots: 1, speed: 0.25, scratch: scratch}}\nnetwork: {emulate: true}");
    }

    private static String[] replay(String... options) {
        return Stream.concat(Stream.of("replay", "trace.json", "--sites", "sites.yaml"), Stream.of(options))
                .toArray(String[]::new);
    }

    @Test
    void standInsWaitAndWriteTheScaledAmountsAndLeaveNothing() throws Exception {
        Path temporary = Files.createDirectory(here.path("tmp"));

        JsonNode run = here.start(
                        Map.of("TMPDIR", temporary.toString()),
                        replay("--time-scale", "0.02", "--size-scale", "0.1", "--json"))
                .finish()
                .succeeded()
                .json();

        assertThat(run.get("replay").asBoolean()).isTrue();
        assertThat(run.get("crossSiteBytes").asLong())
                .isEqualTo(100_000)
                .isEqualTo(run.at("/predicted/crossSiteBytes").asLong());
        assertThat(run.get("accessedBytes").asLong()).isEqualTo(100_000 + 2 * (2000 + 300 + 40));
        assertThat(run.get("elapsedSeconds").asDouble()).isGreaterThan(15 * 0.02 / 0.25);
        assertThat(temporary).isEmptyDirectory();
        assertThat(here.path(".farflow")).doesNotExist();
        assertThat(here.path("scratch")).doesNotExist();
    }

    @Test
    void anInterruptedReplayLeavesNothing() throws Exception {
        Path temporary = Files.createDirectory(here.path("tmp"));
        Workspace.Running running = here.start(Map.of("TMPDIR", temporary.toString()), replay("--time-scale", "100"));
        // Not just any entry, since the launcher tries the folder out with a file of its own.
        Workspace.await(
                "the replay has a journal",
                () -> Stream.of(temporary.toFile().list())
                        .anyMatch(name -> Files.exists(temporary.resolve(name + "/.farflow/journal.sqlite"))));

        running.signal("TERM");

        assertThat(running.finish().exit()).isEqualTo(143);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void theSummarySaysThatItIsAReplay() {
        assertThat(here.farflow(replay("--time-scale", "0")).succeeded().out())
                .contains("Replay of tiny with stand-in tasks", "over emulated links")
                .containsPattern("across sites +1.00 MB +1.00 MB");
    }

    @ParameterizedTest
    @CsvSource({"--time-scale=-1, 0 or more", "--size-scale=NaN, 0 or more", "--size-scale=1e12, lower --size-scale"})
    void anImpossibleScaleIsRefused(String option, String advice) {
        Workspace.Result result = here.farflow(replay(option));

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains(advice);
    }

    @Test
    void runRefusesATraceAndPointsToReplay() throws Exception {
        here.write("trace.json", """
        {"schemaVersion": "1.5", "name": "one", "workflow": {"specification": {"tasks": [{"id": "t", "name": "t"}]}}}""");

        var result = here.farflow("run", "trace.json", "--format", "wfformat");

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("farflow replay");
    }

    @Test
    void aRepeatableTaskStaysSoInTracesAndItsStandInIsRepeated() throws Exception {
        here.workflow("""
        big: {outputs: [big], run: head -c 3000000 /dev/zero > big, repeatable: true}
        read: {foreach: {n: [1, 2]}, inputs: [big], outputs: [n$n], run: sleep 0.5; touch $output}""");
        here.run().succeeded();
        here.sites("sites: {a: {slots: 1}, b: {slots: 1}}\nresults: stay");

        here.farflow("convert", "flow.yaml", "--to", "wfformat", "-o", "estimated.json")
                .succeeded();
        Files.delete(here.path("trace.json"));
        here.farflow("export", "-o", "trace.json").succeeded();
        JsonNode run = here.farflow(replay("--no-replan", "--json")).succeeded().json();

        assertThat(here.read("estimated.json")).containsOnlyOnce("repeatable");
        assertThat(here.read("trace.json")).containsOnlyOnce("repeatable");
        assertThat(run.get("repeats").fieldNames()).toIterable().containsExactly("big");
        assertThat(run.get("crossSiteBytes").asLong()).isZero();
    }
}
