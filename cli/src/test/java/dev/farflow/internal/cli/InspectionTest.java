package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InspectionTest extends WorkspaceTest {
    private static final String CHAIN = """
            make: {inputs: [in.txt], outputs: [mid.txt], run: 'cat in.txt > mid.txt'}
            hold:
              inputs: [mid.txt]
              outputs: [held.txt]
              run: echo $BASHPID > $here/began; while [ -e $here/gate ]; do sleep 0.05; done; cat mid.txt > held.txt
            last: {inputs: [held.txt], outputs: [out.txt], run: 'cat held.txt > out.txt'}
            """;

    @BeforeEach
    void writeAChain() throws IOException {
        here.write("in.txt", "one\n");
        here.workflow(CHAIN);
    }

    private List<Path> replicasHolding(String text) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(here.path(".farflow/nodes"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (file.toString().contains("files-v1")
                        && Files.readString(file, ISO_8859_1).contains(text)) {
                    found.add(file);
                }
            }
        }
        return found;
    }

    @Test
    void aRunCanBeLookedIntoButNotCleanedAndIsKnownToHaveBeenKilled() throws Exception {
        here.write("gate", "");
        Workspace.Running run = here.start(Map.of(), here.runArguments());
        try {
            here.awaitLine("began");
            assertThat(here.farflow("status").succeeded().out())
                    .contains("is under way", "1 ran, 1 running, 1 waiting", "last: waiting for hold");
            assertThat(here.farflow("status", "make").out())
                    .contains("make: done in run 1")
                    .doesNotContain("last");
            assertThat(here.farflow("get", "mid.txt").succeeded().out()).isEqualTo("one\n");
            assertThat(here.farflow("clean").err())
                    .contains("in use by", "process " + run.process().pid());
        } finally {
            run.process().destroyForcibly().waitFor();
        }
        assertThat(here.farflow("status", "--json").json().get("status").asText())
                .isEqualTo("killed");
        // It would write its output once the gate is deleted with the folder.
        Workspace.await(
                "hold has ended", () -> Workspace.isGone(here.read("began").strip()));
    }

    @Test
    void statusNamesWhatFailed() throws IOException {
        assertThat(here.farflow("status").err()).contains("no run is recorded");
        here.workflow("bad: {run: exit 7}");
        here.run();
        assertThat(here.farflow("status").out()).contains("1 failed", "exit code 7");
        assertThat(here.farflow("status", "bat").err()).contains("did you mean 'bad'?");
    }

    @Test
    void getNeitherOverwritesNorHandsOutADamagedFile() throws IOException {
        here.run().succeeded();
        here.write("mine.txt", "mine");
        assertThat(here.farflow("get", "mid.txt", "--out", "mine.txt").err()).contains("exists and differs");
        assertThat(here.read("mine.txt")).isEqualTo("mine");
        assertThat(here.farflow("get", "mid.txt", "--out", "new/copy.txt")
                        .succeeded()
                        .err())
                .contains("for an input");
        assertThat(here.read("new/copy.txt")).isEqualTo("one\n");

        for (Path replica : replicasHolding("one\n")) {
            Files.delete(replica);
            Files.writeString(replica, "eno\n");
        }
        Workspace.Result damaged = here.farflow("get", "mid.txt");
        assertThat(damaged.out()).isEmpty();
        assertThat(damaged.err()).contains("no store has an intact copy", "farflow run");
    }

    @Test
    void aDirectoryIsFetchedWhole() throws IOException {
        here.workflow("""
                make: {outputs: [d/], run: 'mkdir -p d; echo x > d/f'}
                use: {inputs: [d/], outputs: [out.txt], run: 'cat d/f > out.txt'}
                """);
        here.run().succeeded();
        assertThat(here.farflow("get", "d/f").err()).contains("ask for d/");
        here.farflow("get", "d", "--out", "copy").succeeded();
        assertThat(here.read("copy/f")).isEqualTo("x\n");
    }

    @Test
    void cleanRemovesWhatIsSupersededAndCausesNoRerun() throws IOException {
        here.run().succeeded();
        here.write("in.txt", "two\n");
        here.run().succeeded();
        JsonNode preview = here.farflow("clean", "--dry-run", "--json").json();
        assertThat(replicasHolding("one\n")).isNotEmpty();
        JsonNode done = here.farflow("clean", "--json").json();

        assertThat(done.get("freedBytes").asLong())
                .isPositive()
                .isEqualTo(preview.get("freedBytes").asLong());
        assertThat(done.get("records").asInt()).isEqualTo(3);
        assertThat(replicasHolding("one\n")).isEmpty();
        assertThat(here.farflow("get", "mid.txt").out()).isEqualTo("two\n");
        assertThat(here.run("--json").json().at("/tasks/ran").asInt()).isZero();
    }

    @Test
    void cleaningAllSparesTheOnlyCopyOfAResultUnlessForced() throws IOException {
        here.run().succeeded();
        Files.delete(here.path("out.txt"));
        assertThat(here.farflow("clean", "--all").out()).contains("only copy is in a store: out.txt");
        assertThat(here.farflow("get", "out.txt").out()).isEqualTo("one\n");
        assertThat(here.farflow("get", "mid.txt").exit()).isEqualTo(1);

        here.farflow("clean", "--all", "--force").succeeded();
        assertThat(replicasHolding("one\n")).isEmpty();
        here.run("mid.txt").succeeded();
        assertThat(here.farflow("get", "mid.txt").out()).isEqualTo("one\n");
    }

    @Test
    void anOddOutputIsFlaggedAndItsInputCanBeExcluded() throws IOException {
        for (String name : List.of("a", "b", "c", "d", "e")) {
            here.write("texts/" + name + ".txt", name.equals("e") ? "e".repeat(50_000) : name);
        }
        here.workflow("""
                copy: {foreach: texts/$n.txt, inputs: [texts/$n.txt], outputs: [c/$n], run: 'cat $input > $output'}
                join: {inputs: ['c/*', in.txt], outputs: [out.txt], run: 'cat c/* > out.txt'}
                """);
        assertThat(here.run().succeeded().out()).containsPattern("Unusual: copy\\S+e] wrote 50");

        assertThat(here.run("--exclude", "./texts/e.txt", "--json")
                        .succeeded()
                        .json()
                        .at("/kinds/0/kind")
                        .asText())
                .isEqualTo("join");
        assertThat(here.read("out.txt")).isEqualTo("abcd");
        assertThat(here.run("--exclude", "in.txt").err()).contains("task join reads in.txt, but --exclude");
        assertThat(here.run("--exclude", "texts/e.text").err()).contains("did you mean 'texts/e.txt'?");
        assertThat(here.run("--exclude", "flow.yaml").err()).contains("no pattern");
        assertThat(here.run("--exclude", "c/e").err()).contains("a task makes");
    }
}
