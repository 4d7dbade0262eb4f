package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

class DistributionTest extends WorkspaceTest {
    private static final Path EXAMPLE = Workspace.CHECKOUT.resolve("workflows/examples/java-api/src/main");
    private static final Path LIB = Workspace.CHECKOUT.resolve("cli/target/farflow/lib");

    private String jars(String names) throws IOException {
        try (Stream<Path> jars = Files.list(LIB)) {
            return jars.filter(jar -> jar.getFileName().toString().matches(names))
                    .map(Path::toString)
                    .collect(Collectors.joining(":"));
        }
    }

    /** Compiles the example, and returns where its classes and resources are. */
    private String compileExample() throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "-proc:none",
                "-cp",
                jars("(partitioner|scheduler-core|jspecify)-.*"),
                "-d",
                here.path("classes").toString()));
        try (Stream<Path> sources = Files.list(EXAMPLE.resolve("java/example"))) {
            sources.map(Path::toString).forEach(arguments::add);
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        return here.path("classes") + ":" + EXAMPLE.resolve("resources");
    }

    private String output(String... command) throws Exception {
        Process process = new ProcessBuilder(command)
                .directory(here.folder.toFile())
                .redirectErrorStream(true)
                .start();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(out).isZero();
        return out;
    }

    @Test
    void theExamplePlansWithThePartitionerAloneRunsWithTheCoreAndLendsItsStrategyToTheCommand() throws Exception {
        String example = compileExample();
        String planningOnly = jars(
                "(partitioner|workflows|fs-adapters|jna|gson|guava|failureaccess|jackson-core|snakeyaml-engine|commons-(csv|io|codec|text|lang3|math3))-.*");

        assertThat(output("java", "-cp", example + ":" + planningOnly, "example.PlanSquares"))
                .contains("auto: ", "in-turn: ");
        assertThat(output("java", "-cp", example + ":" + LIB + "/*", "example.RunSquares"))
                .contains("square[2] ran at south", "SUCCEEDED");
        assertThat(here.read("sum.txt")).isEqualTo("30\n");

        here.sites(TWO_SITES);
        here.workflow("t: {foreach: {n: [1, 2]}, run: 'true'}");
        assertThat(here.start(
                                Map.of("FARFLOW_CLASSPATH", example),
                                here.runArguments("--strategy", "in-turn", "--json"))
                        .finish()
                        .succeeded()
                        .json()
                        .get("placement")
                        .toString())
                .isEqualTo("{\"t[1]\":\"a\",\"t[2]\":\"b\"}");
    }

    @Test
    void theArchiveRunsWithoutHadoopAndTheSecondArchiveAddsIt() throws Exception {
        Path target = LIB.resolve("../..").normalize();
        assumeTrue(Files.exists(target.resolve("farflow-0.1.0.tar.gz")), "-Dquick builds no archives");
        String farflow = here.path("farflow-0.1.0/bin/farflow").toString();
        here.workflow("t: {outputs: [o], run: echo made > o}");
        here.sites("sites: {a: {slots: 1}}\nresults: hdfs://127.0.0.1:1/results");
        String[] runWithHdfs = {"bash", "-c", "\"$0\" run flow.yaml --sites sites.yaml; echo exit $?", farflow};

        output("tar", "-xf", target.resolve("farflow-0.1.0.tar.gz").toString());
        output(farflow, "run", "flow.yaml");
        assertThat(here.read("o")).isEqualTo("made\n");
        assertThat(output(runWithHdfs)).contains("Hadoop's client", "-hdfs.tar.gz", "exit 2");

        output("tar", "-xf", target.resolve("farflow-0.1.0-hdfs.tar.gz").toString());
        assertThat(here.path("farflow-0.1.0/lib").toFile().list())
                .containsExactlyInAnyOrder(LIB.toFile().list());
    }

    @Test
    void bashCompletesACommandsOptions() throws Exception {
        here.write("completion", here.farflow("completion").succeeded().out());

        assertThat(
                        output(
                                "bash",
                                "-c",
                                "source ./completion; COMP_WORDS=(farflow run --keep) COMP_CWORD=2 COMP_LINE='farflow run --keep'; _complete_farflow 2>/dev/null; echo \"${COMPREPLY[@]}\""))
                .isEqualTo("--keep-going\n");
        assertThat(here.read("completion")).contains("rake", "snakemake").doesNotContain("WFFORMAT");
    }
}
