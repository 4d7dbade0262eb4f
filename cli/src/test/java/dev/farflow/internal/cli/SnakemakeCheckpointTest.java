package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("servers")
class SnakemakeCheckpointTest extends WorkspaceTest {
    private static final String PARTS = """
            def parts(wildcards):
                folder = checkpoints.cut.get().output[0]
                return expand("up/{p}", p=sorted(glob_wildcards(folder + "/{p,[a-z]+}").p))
            def chosen(wildcards):
                with open(checkpoints.choose.get().output[0]) as choice:
                    return "piped/" + choice.read().strip()
            rule all:
                input: "joined", chosen
            checkpoint cut:
                input: "names"
                output: directory("parts")
                shell: "mkdir {output}; for p in $(cat {input}); do echo $p > {output}/$p; done"
            rule up:
                input: "parts/{p}"
                output: temp("up/{p}")
                log: "logs/{p}"
                shell: "tr a-z A-Z < {input} > {output}; echo {wildcards.p} >> {config[ran]}"
            rule join:
                input: parts
                output: "joined"
                shell: "cat {input} > {output}"
            checkpoint choose:
                input: "joined"
                output: "choice"
                shell: "tail -n 1 {input} > {output}"
            rule send:
                output: pipe("pipe/{x}")
                shell: "echo {wildcards.x} > {output}"
            rule receive:
                input: "pipe/{x}"
                output: "piped/{x}"
                shell: "cat {input} > {output}"
            """;

    @Test
    void checkpointsDecideTheJobsAndEachOfTheirFilesIsReusedAlone() throws Exception {
        here.write("study/Snakefile", PARTS);
        here.write("study/names", "x y");
        here.write("study/parts/old", "from another tool");
        here.write("study/choice", "OLD");
        here.sites("{sites: {a: {slots: 1}, b: {slots: 1}}}");
        String[] run = {"run", "study/Snakefile", "--sites", "sites.yaml", "--config", "ran=" + here.path("ran")};

        here.farflow(run).succeeded();

        assertThat(here.read("study/joined")).isEqualTo("X\nY\n");
        assertThat(here.read("study/piped/Y")).isEqualTo("Y\n");

        here.write("study/names", "y z");
        here.farflow(run).succeeded();

        assertThat(here.read("study/joined")).isEqualTo("Y\nZ\n");
        assertThat(here.read("study/piped/Z")).isEqualTo("Z\n");
        assertThat(Files.readAllLines(here.path("ran"))).containsExactlyInAnyOrderElementsOf(List.of("x", "y", "z"));
    }

    @Test
    void aRunStopsIfTheSnakefileIsEditedBetweenTwoListings() throws Exception {
        here.write("Snakefile", """
                rule all:
                    input: lambda wildcards: checkpoints.edit.get().output
                checkpoint edit:
                    output: touch("done")
                    shell: "echo >> $(cat where)"
                """);
        here.write("where", here.path("Snakefile").toString());

        assertThat(here.farflow("run", "Snakefile").err()).contains("Snakefile was changed during the run");
    }

    @Test
    void aRunStopsIfTheJobsDependOnFilesThatACheckpointDoesNotDeclare() throws Exception {
        here.write("Snakefile", """
                def parts(wildcards):
                    checkpoints.cut.get()
                    return expand("parts/{p}", p=glob_wildcards("parts/{p}").p)
                rule all:
                    input: parts
                checkpoint cut:
                    output: touch("done")
                    shell: "mkdir parts; touch parts/a"
                """);

        assertThat(here.farflow("run", "Snakefile").err()).contains("job cut wrote parts", "beside its outputs");
    }
}
