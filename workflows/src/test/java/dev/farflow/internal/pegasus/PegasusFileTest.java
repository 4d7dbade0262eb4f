package dev.farflow.internal.pegasus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PegasusFileTest {
    private static final String DAX = """
            <?xml version="1.0" encoding="UTF-8"?>
            <adag xmlns="http://pegasus.isi.edu/schema/DAX" version="3.6" name="pair">
              <file name="raw"><metadata key="size">70</metadata></file>
              <transformation name="sort"><uses name="collate" executable="true"/></transformation>
              <job id="a" name="sort">
                <argument>-t ";" <file name="raw"/></argument>
                <profile namespace="pegasus" key="runtime">2.5</profile>
                <stdout name="sorted" link="output"/>
                <uses name="raw" link="input"/>
                <uses name="sorted" link="output"><metadata key="size">50</metadata></uses>
              </job>
              <job id="b" name="wc" runtime="1"><stdin name="sorted"/><uses name="count" link="output" size="3"/></job>
              <child ref="b"><parent ref="a"/></child>
            </adag>
            """;
    private static final String YAML = """
            pegasus: "5.0"
            name: pair
            replicaCatalog: {replicas: [{lfn: raw, metadata: {size: 70}}]}
            jobs:
            - {type: job, id: a, name: sort, arguments: [-t, ";", raw], stdout: sorted,
               profiles: {pegasus: {runtime: "2.5"}},
               uses: [{lfn: raw, type: input}, {lfn: sorted, type: output, metadata: {size: "50"}}]}
            - {type: job, id: b, name: wc, stdin: sorted, metadata: {runtime: 1},
               uses: [{lfn: count, type: output, size: 3}]}
            jobDependencies: [{id: a, children: [b]}]
            """;
    private static final List<String> SPLINTERS = List.of(
            "<",
            ">",
            "/>",
            "\"",
            "'",
            "&",
            "&x;",
            "&#0;",
            "<!--",
            "<![CDATA[",
            "<dax/>",
            "<job/>",
            "<uses/>",
            "inout",
            "input",
            "output",
            "a",
            "b",
            "-",
            "1e999",
            ":",
            ": ",
            "{",
            "}",
            "[",
            "]",
            ",",
            "\n",
            "null",
            "*a",
            "\0",
            "😀");

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    private Path write(String name, byte[] content) throws IOException {
        try (OutputStream plain = Files.newOutputStream(folder.resolve(name));
                OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
            out.write(content);
        }
        return folder.resolve(name);
    }

    private Workflow read(String name, String text) throws IOException {
        return WorkflowFile.read(write(name, text.getBytes(UTF_8)), ReadOptions.DEFAULT.withWarnings(warnings::add));
    }

    private Workflow dax(String... elements) throws IOException {
        return read("flow.xml", "<adag version='2.1'>" + String.join("\n", elements) + "</adag>");
    }

    /** Each use is its link, name and size. */
    private static String job(String id, String... uses) {
        return Stream.of(uses)
                .map(use -> "<uses link='%s' file='%s' size='%s'/>".formatted((Object[]) use.split(" ")))
                .collect(Collectors.joining("", "<job id='" + id + "' name='x' runtime='1'>", "</job>"));
    }

    private static String edge(String parent, String child) {
        return "<child ref='" + child + "'><parent ref='" + parent + "'/></child>";
    }

    private static String sample(String name) {
        return name.contains("yml") ? YAML : DAX;
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.dax", "a.xml.gz", "unnamed", "a.yml", "a.yml.gz", "yml"})
    void bothSyntaxesGiveTheSameTasksWhateverTheNameAndLineEnds(String name) throws IOException {
        Workflow workflow = read(name, "\uFEFF" + sample(name).replace("\n", "\r\n"));

        assertThat(workflow.isTrace()).isTrue();
        assertThat(workflow.name()).isEqualTo("pair");
        assertThat(workflow.task(0).command().script()).isEqualTo("sort -t ';' raw > sorted");
        assertThat(workflow.task(0).estimate()).isEqualTo(new Estimate(OptionalDouble.of(2.5), List.of(50L)));
        assertThat(workflow.input(workflow.findFile("raw").orElseThrow()).bytes())
                .isEqualTo(70);
        assertThat(workflow.task(1).kind()).isEqualTo("wc");
        assertThat(workflow.task(1).inputs()).containsExactly("sorted");
        assertThat(workflow.parents(1)).containsExactly(0);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aReaderGetsTheFileOfEachParentThatWritesTheName() throws IOException {
        Workflow workflow = dax(
                job("a", "output f 1"),
                job("b", "output f 1"),
                job("c", "output f 1"),
                job("d", "input f 1"),
                edge("a", "d"),
                edge("b", "d"));

        assertThat(workflow.task(3).inputs()).containsExactly("f (as written by a)", "f (as written by b)");
        assertThat(warnings).singleElement().asString().contains("several jobs write (1: 'f')");
    }

    @Test
    void aFileThatIsUpdatedComesFromTheNearestAncestorOrElseIsAnInput() throws IOException {
        Workflow workflow = dax(job("a", "inout f 1"), job("b"), job("c", "inout f 1"), edge("a", "b"), edge("b", "c"));

        assertThat(workflow.task(0).inputs()).containsExactly("f (as first read)");
        assertThat(workflow.task(2).inputs()).containsExactly("f (as written by a)");
        assertThat(workflow.task(2).after()).containsExactly("b");
        assertThat(warnings).hasSize(3).anyMatch(warning -> warning.contains("carry no file (2, such as 'a -> b')"));
    }

    @Test
    void aFileOrdersJobsUnlessAnEdgeSaysOtherwise() throws IOException {
        assertThat(dax(job("a", "input f 1"), job("b", "output f 1")).parents(0))
                .containsExactly(1);
        assertThat(dax(job("a", "input f 1"), job("b", "output f 1"), edge("a", "b"))
                        .parents(0))
                .isEmpty();
    }

    @Test
    void oddSizesTimesAndExecutablesGiveOneWarningForEachKind() throws IOException {
        Workflow workflow = dax(
                job("a", "output f -5", "output g -6", "output h 7", "output i ?"),
                "<job id='b' name='x' runtime='-1'><uses file='tool' link='input' type='executable'/>",
                "<uses file='h' link='input' size='9'/></job>");

        assertThat(workflow.task(0).estimate().outputBytes()).containsExactly(0L, 0L, 7L, 1_000_000L);
        assertThat(workflow.task(1).estimate().seconds()).hasValue(0);
        assertThat(workflow.task(1).inputs()).containsExactly("h");
        assertThat(warnings).hasSize(5).anyMatch(warning -> warning.contains("negative size (2, such as 'f')"));
    }

    @Test
    void aSubWorkflowIsRefusedByName() {
        assertThatThrownBy(() -> dax(job("a"), "<dax id='inner' file='inner.dax'/>"))
                .hasMessageContaining("flow.xml:2: job 'inner' is a sub-workflow (dax)");
        assertThatThrownBy(() -> read("a.yml", YAML.replace("job, id: b", "condorWorkflow, id: b")))
                .hasMessageContaining("job 'b' is a sub-workflow (condorWorkflow)");
    }

    @Test
    void anEntityIsNeverExpanded() throws IOException {
        Path outside = Files.writeString(folder.resolve("jobs.txt"), job("a"));
        assertThatThrownBy(() ->
                        read("a.dax", "<!DOCTYPE adag [<!ENTITY e SYSTEM '" + outside.toUri() + "'>]><adag>&e;</adag>"))
                .hasMessageContaining("neither fetches nor expands entities");
    }

    @Test
    void faultsInTheGraphAreNamed() {
        assertThatThrownBy(() -> dax(job("a"), edge("z", "a"))).hasMessageContaining(":2: a dependency names 'z'");
        assertThatThrownBy(() -> dax(job("a"), job("a"))).hasMessageContaining("taken by the job on line 1");
        assertThatThrownBy(() -> dax(job("a"), edge("a", "a"))).hasMessageContaining("cycle");
        assertThatThrownBy(this::dax).hasMessageContaining("has no jobs");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.dax", "a.yml", "a.dax.gz"})
    void aDamagedFileGivesAWorkflowOrAnErrorThatNamesIt(String name) throws IOException {
        Random random = new Random(2012);
        int accepted = 0;
        int rounds = 600;
        for (int round = 0; round < rounds; round++) {
            String text = damage(sample(name), random);
            Path file = write(name, text.getBytes(UTF_8));
            if (random.nextInt(5) == 0) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
                Files.write(file, random.nextBoolean() ? bytes : Arrays.copyOf(bytes, random.nextInt(bytes.length)));
            }
            try {
                PegasusFile.read(file, warning -> {});
                accepted++;
            } catch (BadInputException e) {
                assertThat(e.getMessage()).as(text).startsWith(file.toString()).doesNotContain("Exception");
            }
        }
        assertThat(accepted).isBetween(20, rounds - 20);
    }

    private static String damage(String original, Random random) {
        StringBuilder text = new StringBuilder(original);
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            int start = random.nextInt(text.length());
            int end = Math.min(text.length(), start + random.nextInt(8));
            text.replace(start, end, random.nextBoolean() ? "" : SPLINTERS.get(random.nextInt(SPLINTERS.size())));
        }
        return text.toString();
    }
}
