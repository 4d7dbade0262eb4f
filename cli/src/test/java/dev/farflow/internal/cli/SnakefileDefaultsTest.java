package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("servers")
class SnakefileDefaultsTest extends LikeTheToolTest {

    private void assertLikeSnakemake() throws Exception {
        Map<String, String> expected = afterTheTool("snakemake", "--cores", "2");
        assertThat(afterFarflow("run", "Snakefile", "--param", "snakemake.cores=2"))
                .isEqualTo(expected);
    }

    @Test
    void jobsGetSnakemakesVariablesAndAttempts() throws Exception {
        here.write("scripts/neighbour.py", "WORD = 'near'");
        here.write("scripts/s.py", """
                import os, neighbour
                assert snakemake.resources.level == 2
                print(neighbour.WORD, os.environ["MARK"], snakemake.params.place.name, file=open(snakemake.output[0], "w"))
                """);
        here.write("Snakefile", """
                from pathlib import Path
                shell.prefix("set -eu; export MARK=prefixed; ")
                rule all:
                    input: "variables", "own-tmp", "shell", "run", "script", "asm"
                rule variables:
                    output: "variables"
                    shell: "test -d $TMPDIR -a $TMP$TEMP$TEMPDIR = $TMPDIR$TMPDIR$TMPDIR; echo $MKL_NUM_THREADS > {output}"
                rule own_tmp:
                    output: "own-tmp"
                    resources: tmpdir="scratch/here"
                    shell: "ls -d $TMPDIR > {output}"
                rule in_shell:
                    output: "shell"
                    retries: 3
                    threads: lambda wildcards, attempt: min(attempt, 2)
                    resources: level=lambda wildcards, attempt: attempt
                    params: level=lambda wildcards, resources: resources.level
                    shell: "test {resources.level} = 3; echo {threads} $OMP_NUM_THREADS {params.level} > {output}"
                rule in_run:
                    output: "run"
                    retries: 1
                    resources: level=lambda wildcards, attempt: attempt
                    params: level=lambda wildcards, resources: resources.level
                    run: shell("test {resources.level} = 2; echo {params.level} > {output}")
                rule in_script:
                    output: "script"
                    retries: 1
                    resources: level=lambda wildcards, attempt: attempt
                    params: place=Path("a/b")
                    script: "scripts/s.py"
                rule assemble:
                    output: directory("asm")
                    log: "asm/logs/run.log"
                    shell: "echo started > {log}; echo ACGT > {output}/contigs.fa"
                """);

        assertLikeSnakemake();
        assertThat(here.read("script")).isEqualTo("near prefixed b\n");
    }

    @Test
    void loadingSeesTheFolderHoweverItAsks() throws Exception {
        for (String name : new String[] {"q", "b", "z", "a", "m"}) {
            here.write("data/" + name + ".txt", name.repeat(3));
        }
        here.write("Snakefile", """
                import os, subprocess
                NAMES = glob_wildcards("data/{name}.txt").name
                SIZES = {entry.name: entry.stat().st_size for entry in os.scandir("data")}
                FOUND = subprocess.getoutput("find data -type f -name '*.txt' | wc -l")
                rule all:
                    input: "out", "data/made"
                rule make:
                    output: "data/made"
                    shell: "echo made > {output}"
                rule tell:
                    input: texts=expand("data/{name}.txt", name=NAMES), made="data/made"
                    output: "out"
                    run:
                        pairs = [(name, open(path).read()) for name, path in zip(NAMES, input.texts)]
                        print(sorted(pairs), sorted(SIZES.items()), FOUND, file=open(output[0], "w"))
                """);

        assertLikeSnakemake();
    }

    @Test
    void paramsAndResourcesSeeTheInputsThatThisRunMade() throws Exception {
        here.write("source", "new text");
        here.write("Snakefile", """
                import os
                rule all:
                    input: "made", "by-params", "by-resources"
                rule make:
                    input: "source"
                    output: "made"
                    shell: "cp {input} {output}"
                rule by_params:
                    input: "made"
                    output: "by-params"
                    params: text=lambda wildcards, input: open(input[0]).read(), there=lambda _: os.path.exists("made")
                    shell: "echo {params} > {output}"
                rule by_resources:
                    input: "made"
                    output: "by-resources"
                    resources: mem_mb=lambda wildcards, input: input.size
                    shell: "echo {resources.mem_mb} > {output}"
                """);
        assertLikeSnakemake();

        here.write("source", "longer new text");
        assertThat(afterFarflow("run", "Snakefile"))
                .containsEntry("by-params", "longer new text True\n")
                .containsEntry("by-resources", "15\n");
    }

    @Test
    void flagsShadowsSharedLogsAndHandlersLeaveWhatSnakemakeLeaves() throws Exception {
        here.write("in/a", "a\n");
        here.write("Snakefile", """
                onstart: shell("echo ready > started")
                onsuccess: shell("cat out/shallow out/full > summary")
                rule all:
                    input: "qc/done", expand("out/{kind}", kind=["shallow", "full", "minimal"])
                rule qc:
                    output: touch("qc/done")
                    log: "shared.log"
                    shell: "cp started qc/report.html; echo first >> {log}"
                rule shallow:
                    input: "qc/done"
                    output: "out/shallow"
                    log: "shared.log"
                    shadow: "shallow"
                    shell: "cp in/a litter; cp litter {output}; echo second >> {log}"
                rule full:
                    output: "out/full"
                    log: "logs/full.log"
                    shadow: "full"
                    run: shell("cp in/a in/litter; cp in/litter {output}; echo full > {log}")
                rule minimal:
                    input: "in/a"
                    output: "out/minimal"
                    shadow: "minimal"
                    shell: "ls . in > litter; cp litter {output}"
                """);

        assertLikeSnakemake();
    }

    @Test
    void aBenchmarkIsWrittenAndDelivered() throws Exception {
        here.write("Snakefile", """
                rule timed:
                    output: "out"
                    benchmark: repeat("times/timed.tsv", 2)
                    shell: "echo {bench_iteration} > {output}"
                """);

        Map<String, String> files = afterFarflow("run", "Snakefile");

        assertThat(files).containsEntry("out", "1\n");
        assertThat(files.get("times/timed.tsv")).startsWith("s\th:m:s\tmax_rss").hasLineCount(3);
    }

    @Test
    void whatLoadingReadsAboveTheFolderTravelsWithTheJob() throws Exception {
        here.write("word", "above");
        here.write("common.smk", "WORD = open('../word').read()");
        here.write("flow/Snakefile", """
                include: "../common.smk"
                rule say:
                    output: "out"
                    run: shell("echo {WORD} > {output}")
                """);

        assertThat(afterFarflow("run", "flow/Snakefile")).containsEntry("flow/out", "above\n");
    }

    @Test
    void aCleanRuleActsOnTheFolderEachTime() throws Exception {
        here.write("Snakefile", "rule clean:\n    shell: 'rm -rf results *.tmp'");
        for (int round = 0; round < 2; round++) {
            here.write("results/old", "");
            here.write("a.tmp", "");

            assertThat(afterFarflow("run", "Snakefile", "clean")).containsOnlyKeys("Snakefile");
        }
    }

    @Test
    void theCallersProfileAndVariablesReachTheJobs() throws Exception {
        here.write("mine/config.yaml", "config: [word=mine]\nset-threads: [say=1]\ndefault-resources: [level=1]");
        here.write("profiles/default/config.yaml", "default-resources: [level=2]");
        here.write("Snakefile", """
                envvars: "TOKEN"
                rule say:
                    output: "out"
                    threads: 2
                    run: shell("echo {config[word]} {threads} {resources.level} $(env | sed -n s/^TOKEN=//p) > {output}")
                """);

        for (String token : new String[] {"one", "two"}) {
            here.start(Map.of("SNAKEMAKE_PROFILE", "mine", "TOKEN", token), "run", "Snakefile")
                    .finish()
                    .succeeded();

            assertThat(here.read("out")).isEqualTo("mine 1 2 " + token + "\n");
        }
    }

    @Test
    void aSnakemakeThatCannotBeDrivenGetsASentence() throws Exception {
        here.write("Snakefile", "rule say:\n    shell: 'true'");
        here.write("lib/snakemake.py", "__version__ = '7.16.2'");

        Workspace.Result result = here.start(
                        Map.of("PYTHONPATH", here.path("lib").toString()), "run", "Snakefile")
                .finish();

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err())
                .contains("7.17 to 9", "this is snakemake 7.16.2")
                .hasLineCount(1);
    }
}
