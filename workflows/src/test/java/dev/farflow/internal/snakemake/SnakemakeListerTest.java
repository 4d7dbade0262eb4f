package dev.farflow.internal.snakemake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListedJob;
import dev.farflow.internal.listing.ScriptedListerTest;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("servers")
class SnakemakeListerTest extends ScriptedListerTest {
    private static final String FLOW = """
            rule all:
                input: expand("out/{n}.txt", n=[1, 2])
            rule say:
                output: "out/{n}.txt"
                log: "logs/{n}.log"
                resources: mem_mb=50
                envmodules: "coreutils"
                shell: "echo {wildcards.n}"
            """;

    private JobList list(String snakefile) throws IOException {
        return list(new SnakemakeLister(), write("Snakefile", snakefile));
    }

    @Test
    void jobsCarryTheirRulesSettingsAndListingLeavesNothing() throws IOException {
        write("out/2.txt", "from an earlier run");

        JobList list = list(FLOW);

        ListedJob job = job(list, "say[2]");
        assertThat(job.kind()).isEqualTo("say");
        assertThat(job.line()).isEqualTo(3);
        assertThat(job.outputs()).containsExactly("out/2.txt", "logs/2.log");
        assertThat(job.settings()).containsEntry("memory", "50MB");
        assertThat(list.results()).containsExactly("out/1.txt", "out/2.txt");
        assertThat(list.satisfied()).containsExactly("say[2]");
        assertThat(warnings).singleElement().asString().contains("envmodules", "say");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("Snakefile", "out");
    }

    @ParameterizedTest
    @CsvSource({"rule say, checkpoint say, rule say is a checkpoint", "'shell: ', 'notebook: ', rule say uses notebook:"
    })
    void whatCannotBeCarriedOverIsRefusedByName(String written, String instead, String complaint) {
        assertThatThrownBy(() -> list(FLOW.replace(written, instead)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(complaint);
    }

    @Test
    void aDamagedSnakefileGivesAWorkflowOrAnError() throws IOException {
        readMutants("Snakefile", FLOW, 4, file -> WorkflowFile.read(file, ReadOptions.DEFAULT));
    }

    @Test
    void aNodeChecksWhatIsEnsuredAndUsesItsOwnPathAndTemporaryFolder() throws Exception {
        JobList list = list("""
                import hashlib, os
                os.environ["PATH"] = "tools:" + os.environ["PATH"]
                SUM = hashlib.sha256(b"good").hexdigest()
                rule all:
                    input: "empty", "good.sum", "bad.sum", "seen"
                rule empty:
                    output: ensure("empty", non_empty=True)
                    shell: "touch {output}"
                rule summed:
                    output: ensure("{word}.sum", non_empty=True, sha256=lambda wildcards: SUM)
                    shell: "printf {wildcards.word} > {output}"
                rule see:
                    output: touch("seen")
                    shell: "test '{resources.tmpdir}' = $TMPDIR; echo $PATH"
                """);

        assertThat(runOnANode(job(list, "empty"))).isEqualTo("ensure(): empty is empty\nexit 1");
        assertThat(runOnANode(job(list, "summed[good]"))).isEqualTo("exit 0");
        assertThat(runOnANode(job(list, "summed[bad]")))
                .contains("SHA-256 of bad.sum")
                .endsWith("exit 1");
        assertThat(runOnANode(job(list, "see"))).isEqualTo("tools:" + System.getenv("PATH") + ":/node\nexit 0");
    }
}
