package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LineageTest extends WorkspaceTest {
    private static final String FLOW = """
            first: {inputs: [in.txt], outputs: [a.txt], run: 'head -1 in.txt > a.txt'}
            left: {inputs: [a.txt], outputs: [l.txt], run: 'cat a.txt > l.txt'}
            right: {inputs: [a.txt], outputs: [r.txt], run: 'cat a.txt a.txt > r.txt'}
            join: {inputs: [l.txt, r.txt], outputs: [out.txt], run: 'test ! -e $here/broken; cat l.txt r.txt > out.txt'}
            """;

    @BeforeEach
    void runADiamond() throws IOException {
        here.write("in.txt", "one\n");
        here.workflow(FLOW);
        here.run().succeeded();
    }

    private JsonNode lineage(String... arguments) throws IOException {
        return here.farflow(Stream.concat(Stream.of("lineage", "--json"), Stream.of(arguments))
                        .toArray(String[]::new))
                .succeeded()
                .json();
    }

    private List<String> tasks(String... arguments) throws IOException {
        return lineage(arguments).get("tasks").findValuesAsText("task");
    }

    private static String sha256(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }

    @Test
    void eachTaskAppearsOnceAndTheNearestFirst() throws IOException {
        assertThat(tasks("./out.txt")).containsExactly("join", "left", "right", "first");
        assertThat(tasks(here.path("l.txt").toString())).containsExactly("left", "first");
        assertThat(tasks("l.txt", "--forward")).containsExactly("join");
        assertThat(here.farflow("lineage", "l.txt").out())
                .contains("head -1 in.txt", sha256("one\n").substring(0, 12), "It starts from in.txt");
        assertThat(here.farflow("lineage", "ouy.txt").err()).contains("did you mean 'out.txt'?");
    }

    @Test
    void repeatedSupersededAndRenamedTasksAddNothing() throws IOException {
        here.run("--force", "left").succeeded();
        here.write("in.txt", "one\nignored\n");
        here.run().succeeded();
        here.workflow(FLOW.replace("right:", "other:"));
        here.run().succeeded();

        assertThat(tasks("out.txt")).containsExactly("join", "left", "other", "first");
        assertThat(tasks("in.txt", "--forward")).containsExactlyInAnyOrder("first", "left", "other", "join");
        assertThat(lineage("out.txt").findValuesAsText("digest")).contains(sha256("one\nignored\n"));
    }

    @Test
    void aResultThatFailedToBeRemadeKeepsItsOldAncestorsThroughACleaning() throws IOException {
        here.write("in.txt", "two\n");
        here.write("broken", "");
        assertThat(here.run().exit()).isEqualTo(1);
        here.farflow("clean").succeeded();

        assertThat(tasks("out.txt")).hasSize(4);
        assertThat(lineage("out.txt").findValuesAsText("digest"))
                .contains(sha256("one\n"))
                .doesNotContain(sha256("two\n"));
        assertThat(tasks("in.txt", "--forward")).containsOnlyOnce("join");
    }

    @Test
    void theExportsLoadInOtherProgramsWithNamesIntact() throws Exception {
        String name = "q\"é &lt; \\N.txt";
        here.write("odd/" + name, "x");
        here.workflow("pack: {inputs: ['odd/*.txt'], outputs: [p.txt], run: 'cat odd/* > p.txt'}");
        here.run().succeeded();
        here.write(
                "prov.json",
                here.farflow("lineage", "p.txt", "--prov").succeeded().out());
        here.write(
                "graph.dot",
                here.farflow("lineage", "p.txt", "--dot").succeeded().out());

        assertThat(outputOf("/usr/bin/python3", "-X", "utf8", "-c", """
                from prov.model import *
                document = ProvDocument.deserialize('prov.json')
                label = lambda name: str(document.get_record(name)[0].label)
                for kind in ProvUsage, ProvGeneration:
                    for relation in document.get_records(kind):
                        print(label(relation.args[0]), '<-', label(relation.args[1]))
                """))
                .isEqualTo("pack <- odd/" + name + "\np.txt <- pack\n");
        assertThat(here.read("graph.dot")).contains("odd/q\\\"é &amp;lt; \\\\N.txt", "f1 -> t", " -> f0");
    }

    private String outputOf(String... command) throws Exception {
        Process process = new ProcessBuilder(command)
                .directory(here.folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
