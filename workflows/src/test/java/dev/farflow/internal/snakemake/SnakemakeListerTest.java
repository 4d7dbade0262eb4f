package dev.farflow.internal.snakemake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.listing.JobList;
import dev.farflow.internal.listing.ListedJob;
import dev.farflow.internal.listing.ScriptedListerTest;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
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
        assertThat(list.results()).containsExactly("logs/1.log", "logs/2.log", "out/1.txt", "out/2.txt");
        assertThat(list.satisfied()).containsExactly("say[2]");
        assertThat(job.settings()).containsEntry("modules", List.of("coreutils"));
        assertThat(warnings).isEmpty();
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("Snakefile", "out");
    }

    @Test
    void allThatCannotBeCarriedOverIsRefusedAtOnce() throws IOException {
        write("profiles/default/config.yaml", "cluster: sbatch");
        write("more.smk", """
                rule scripted:
                    output: "b"
                    script: "absent.py"
                """);

        assertThatThrownBy(() -> list("""
                workdir: "elsewhere"
                rule all:
                    input: "b", "/outside/c"
                rule far:
                    output: "/outside/c"
                    shell: "touch {output}"
                include: "more.smk"
                """))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(
                        "4 things cannot be carried over",
                        "sets 'cluster'",
                        "workdir: elsewhere",
                        "Snakefile:4: rule far has an output outside",
                        "more.smk:1: rule scripted has the script absent.py");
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
                .contains("sha256 checksum of bad.sum")
                .endsWith("exit 1");
        assertThat(runOnANode(job(list, "see"))).isEqualTo("tools:" + System.getenv("PATH") + ":/node\nexit 0");
    }

    @Test
    void rulesWithoutOutputsAlwaysRunAndFlagsAreStamps() throws IOException {
        JobList list = list("""
                rule all:
                    input: "a", "b", "c", "d"
                    shell: "cat {input}"
                rule flagged:
                    output: touch("a")
                rule touching:
                    output: "b"
                    shell: "date > report; touch {output}"
                rule echoing:
                    output: "c"
                    shell: "date > report; echo done > {output}"
                rule computing:
                    output: "d"
                    run: shell("echo $RANDOM > {output}")
                """);

        assertThat(list.jobs())
                .filteredOn(job -> job.traits().always())
                .extracting(ListedJob::id)
                .containsExactly("all");
        assertThat(list.jobs())
                .filteredOn(job -> job.traits().stamp())
                .extracting(ListedJob::id)
                .containsExactly("echoing", "flagged", "touching");
        assertThat(job(list, "all").traits().text()).isEqualTo("cat a b c d");
        assertThat(job(list, "computing").traits().text()).contains("shell(\"echo $RANDOM > {output}\")");
    }

    @Test
    void valuesKeepTheOrderInWhichHomeListedTheFolder() throws Exception {
        write("order", "b a c");
        write("lib.py", "NAMES = open('order').read().split()");
        JobList list = list("""
                import collections, lib
                NAMES = open("order").read().split()
                FOUND = glob_wildcards("{name}", files=NAMES)
                INDEX = {name: at for at, name in enumerate(NAMES)}
                class Sheet:
                    names = list(NAMES)
                def first(names=list(NAMES)):
                    return names[0]
                rule show:
                    run:
                        print(FOUND.name, INDEX["b"], lib.NAMES, Sheet.names, first(), flush=True)
                        shell("echo {NAMES}")
                """);

        assertThat(runOnANode(job(list, "show"), "printf 'a c b' > order"))
                .isEqualTo("['b', 'a', 'c'] 0 ['b', 'a', 'c'] ['b', 'a', 'c'] b\nb a c\nexit 0");
    }

    @Test
    void aJobIsTheSameWhetherOrNotItsInputsAreMadeYet() throws IOException {
        String flow = """
                rule sized:
                    input: "made"
                    output: "sized"
                    resources: mem_mb=lambda wildcards, input: input.size_mb + 7, disk_mb=5
                    params: stem=lambda wildcards, input: input[0].upper()
                    shell: "echo {params.stem} > {output}"
                rule make:
                    input: "Snakefile"
                    output: "made"
                    shell: "cp {input} {output}"
                """;
        JobList before = list(flow);
        write("made", "old");

        assertThat(list(flow).jobs()).isEqualTo(before.jobs());
        assertThat(job(before, "sized").script()).contains("echo MADE").doesNotContain("snakemake");
    }

    @Test
    void aProtectedOutputIsUsedIfCurrentAndNeverReplaced() throws IOException {
        String flow = """
                rule keep:
                    input: "source"
                    output: protected("kept")
                    shell: "cp {input} {output}"
                """;
        Path source = write("source", "");
        Files.setPosixFilePermissions(write("kept", ""), PosixFilePermissions.fromString("r--r--r--"));
        Files.setLastModifiedTime(source, FileTime.fromMillis(1000));
        assertThat(list(flow).satisfied()).containsExactly("keep");

        Files.setLastModifiedTime(folder.resolve("kept"), FileTime.fromMillis(0));
        assertThatThrownBy(() -> list(flow)).hasMessageContaining("rule keep would replace kept, which is protected");
    }

    @Test
    void theDefaultProfileSetsThreadsResourcesAndConfig() throws IOException {
        write("profiles/default/config.yaml", """
                cores: 64
                keep-going: true
                use-conda: true
                restart-times: 3
                config: [word=hello]
                set-threads: {say: 48}
                default-resources: [mem_mb=70]
                set-resources: {say: {level: 9}}
                """);
        String flow =
                "rule say:\n    threads: 2\n    shell: 'echo {config[word]} {threads} {resources.mem_mb} {resources.level}'";

        ListedJob job = job(list(flow), "say");

        assertThat(job.traits().text()).isEqualTo("echo hello 48 70 9");
        assertThat(job.settings()).containsEntry("retries", "3").containsEntry("memory", "70MB");
        assertThat(Integer.parseInt(String.valueOf(job.settings().get("cores"))))
                .isEqualTo(Math.min(48, Runtime.getRuntime().availableProcessors()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cluster: sbatch      | sets 'cluster', which Farflow cannot apply
            [unclosed            | is not a YAML mapping
            """)
    void aProfileIsRefusedByTheKeyThatCannotBeApplied(String profile, String cause) throws IOException {
        write("profiles/default/config.yaml", profile);

        assertThatThrownBy(() -> list(FLOW)).hasMessageContainingAll("profiles/default/config.yaml", cause);
    }

    @Test
    void aRulesNeedsFollowTheSitesAndNotThisMachine() throws IOException {
        Path file = write(
                "Snakefile",
                "rule train:\n    output: 'm'\n    threads: 96\n    resources: runtime=90, nvidia_gpu=2\n    shell: 'echo {threads}'");

        Task task = WorkflowFile.read(
                        file, ReadOptions.DEFAULT.withLargestNode(new LargestNode(64, Long.MAX_VALUE, true)))
                .task(0);

        assertThat(task.demand()).isEqualTo(new Demand(64, 0, Map.of("gpu", 2L)));
        assertThat(task.estimate().seconds()).hasValue(5400);
        assertThat(task.command().script()).contains("echo 64");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cores: 1              | {conda=envs/a$$1.yaml}
            use-singularity: true | {container=docker://debian:12}
            {use-conda: true, use-singularity: true} | {conda=envs/a$$1.yaml, container=docker://debian:12}
            use-envmodules: true  | {modules=[gcc/12, mpi]}
            use-conda: false      | {}
            """)
    void aRuleGetsTheSoftwareThatTheProfileChoosesOrElseItsCondaEnvironment(String profile, String software)
            throws IOException {
        write("profiles/default/config.yaml", profile);
        write("envs/a$1.yaml", "dependencies: [jq]");

        JobList list = list("""
                container: "docker://debian:12"
                rule say:
                    output: "said"
                    conda: "envs/a$1.yaml"
                    envmodules: "gcc/12", "mpi"
                    shell: "jq -n 1 > said"
                """);

        assertThat(Maps.filterKeys(
                        job(list, "say").settings(),
                        key -> !List.of("cores", "retries").contains(key)))
                .hasToString(software);
    }

    @Test
    void aNodeWithASnakemakeThatCannotBeDrivenSaysSo() throws Exception {
        ListedJob job = job(list("rule say:\n    run: print(1)"), "say");
        String stub = "mkdir lib; export PYTHONPATH=$PWD/lib; echo '%s' > lib/snakemake.py";

        assertThat(runOnANode(job, stub.formatted("__version__ = \"10.1.0\"")))
                .startsWith("Farflow drives snakemake 7.17 to 9")
                .contains("this is snakemake 10.1.0")
                .hasLineCount(2);
        assertThat(runOnANode(job, stub.formatted("import absent")))
                .contains("snakemake does not start", "absent")
                .hasLineCount(2);
        assertThat(runOnANode(job, "echo '#!/gone/python3' > snakemake; chmod +x snakemake; PATH=$PWD:$PATH"))
                .contains("names no Python that this node has")
                .endsWith("exit 127");
    }
}
