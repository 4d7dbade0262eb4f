package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Outputs that go to their readers through pipes, and the cases in which they are files after all. */
class StreamsTest extends WorkspaceTest {
    /** Prints what its argument is. */
    private static final String KIND = "stat -L -c %F";

    @BeforeEach
    void declareSites() throws IOException {
        here.sites("sites: {a: {slots: 3}}");
    }

    private void pair(String writer, String reader) throws IOException {
        here.workflow("""
                write: {outputs: [s], streams: [s], run: 'echo w >> $here/ran; %s'}
                read: {inputs: [s], outputs: [o], run: 'echo r >> $here/ran; %s'}
                """.formatted(writer, reader));
    }

    private void chain(String first, String last) throws IOException {
        here.workflow("""
                first: {foreach: {n: [x]}, outputs: [mid/$n.1], streams: ['./mid/${n}.1'], run: 'echo 1 >> $here/ran; %s > $output'}
                second: {inputs: [mid/x.1], outputs: [mid/2], streams: [mid/2], run: 'echo 2 >> $here/ran; { %s $input; tac $input; } > $output'}
                third: {inputs: [mid/2], outputs: [o], run: 'echo 3 >> $here/ran; { %s $input; %s $input; } > o'}
                """.formatted(first, KIND, KIND, last));
    }

    private List<String> takeRan() throws IOException {
        List<String> ran = Files.readAllLines(here.path("ran"));
        here.write("ran", "");
        return ran;
    }

    @Test
    void aChainRunsThroughPipesAndIsReusedOrRunAgainAsAWhole() throws Exception {
        chain("seq 2", "cat");
        here.run().succeeded();
        assertThat(here.read("o")).isEqualTo("fifo\nfifo\n2\n1\n");
        assertThat(takeRan()).containsExactlyInAnyOrder("1", "2", "3");

        here.run().succeeded();
        assertThat(takeRan()).isEmpty();

        chain("seq 2", "wc -l <");
        assertThat(here.run("--dry-run").out()).contains("its output mid/x.1 is needed, and was a stream");
        assertThat(here.run().succeeded().err()).doesNotContain("lost", "different");
        assertThat(here.read("o")).isEqualTo("fifo\n3\n");
        assertThat(takeRan()).containsExactlyInAnyOrder("1", "2", "3");

        chain("seq 3", "wc -l <");
        assertThat(here.run("--dry-run").out()).contains("it reads the stream mid/2, which is written again");
        here.run().succeeded();
        assertThat(here.read("o")).isEqualTo("fifo\n4\n");
        assertThat(takeRan()).containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void aStreamIsInTheLineageButCanBeHadOnlyAsATarget() throws Exception {
        pair("seq 2 > s", "wc -l < s > o");
        here.run().succeeded();

        assertThat(here.farflow("lineage", "o").out()).contains("wrote  s (a stream, not stored)");
        Workspace.Result get = here.farflow("get", "s");
        assertThat(get.exit()).isEqualTo(2);
        assertThat(get.err()).contains("through a pipe", "name it as a target");
        here.farflow("clean").succeeded();

        here.run("s").succeeded();
        assertThat(here.read("s")).isEqualTo("1\n2\n");
    }

    @Test
    void asMuchOfAChainIsPipedAsFitsOnANode() throws Exception {
        here.sites("sites: {a: {slots: 2}}");
        chain("seq 2", "cat");

        here.run().succeeded();

        assertThat(here.read("o")).isEqualTo("regular file\nfifo\n2\n1\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            site: a            ; site: b                ; ''
            cores: 2           ; ''                     ; ''
            ''                 ; files: [log]           ; ''
            ''                 ; after: [write]         ; ''
            ''                 ; files: [index]         ; index: {inputs: [log], outputs: [index], run: touch index}
            ''                 ; ''                     ; other: {inputs: [s], outputs: [p], run: cp s p}
            """)
    void tasksThatCannotRunAtOnceUseAFile(String ofWriter, String ofReader, String further) throws Exception {
        here.sites(TWO_SITES);
        here.workflow("""
                write: {outputs: [s, log], streams: [s], run: seq 2 > s; touch log, %s}
                read: {inputs: [s], outputs: [o], run: '{ %s s; cat s; } > o', %s}
                %s
                """.formatted(ofWriter, KIND, ofReader, further));

        assertThat(here.run().succeeded().err()).doesNotContain("trying again");

        assertThat(here.read("o")).isEqualTo("regular file\n1\n2\n");
    }

    @Test
    void theWritersOfAPinnedReaderFollowItAndWaitForItsOtherInput() throws Exception {
        here.sites("sites: {a: {slots: 3}, b: {slots: 3}}");
        here.workflow("""
                write: {foreach: {n: [1, 2]}, outputs: [s$n], streams: [s$n], run: 'seq ${n}00000 > $output'}
                index: {outputs: [i], run: echo > i}
                read: {inputs: [s1, s2, i], outputs: [o], site: b, run: '{ %s s1 s2; cat s2 s1 i | wc -l; } > o'}
                """.formatted(KIND));

        here.run("--strategy", "random").succeeded();

        assertThat(here.read("o")).isEqualTo("fifo\nfifo\n300001\n");
    }

    @Test
    void aReaderMayStopEarly() throws Exception {
        pair("seq 1000000 > s", "head -n 1 s > o");

        here.run().succeeded();

        assertThat(here.read("o")).isEqualTo("1\n");
        assertThat(takeRan()).containsExactlyInAnyOrder("w", "r");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            echo 1 > s; echo 2 >> s      # cat s > o                    # write # opened the stream s more than once
            echo 0 > s; seq 2 > s        # cat s > o                    # write # opened the stream s more than once
            seq 2 > t; mv t s            # cat s > o                    # write # replaced or removed the stream s
            rm -f s; seq 2 > s           # cat s > o                    # write # replaced or removed the stream s
            test -e s || seq 2 > s       # cat s > o                    # write # did not open the stream s
            seq 2 > s                    # cat s > /dev/null; cat s > o # read  # opened the stream s more than once
            seq 2 > s                    # mv s t; cat t > o            # read  # did not open the stream s
            seq 2 > s                    # find s -type f | xargs cat >o # read # did not open the stream s
            """)
    void commandsThatDoNotUseAStreamAsOneRunAgainWithAFile(String writer, String reader, String task, String cause)
            throws Exception {
        pair(writer, reader);

        assertThat(here.run().succeeded().err()).contains("task " + task + " did not succeed with a pipe: it " + cause);

        assertThat(here.read("o")).isEqualTo("1\n2\n");
    }

    @Test
    void aWriterThatFailsAfterItsReaderHasEndedLeavesNoResult() throws Exception {
        pair("seq 1000000 > s; exit 3", "head -n 1 s > o");

        Workspace.Result failed = here.run("--keep-going");

        assertThat(failed.exit()).isEqualTo(1);
        assertThat(failed.err()).contains("task write failed", "exit code 3").doesNotContain("task read failed");
        assertThat(here.path("o")).doesNotExist();
    }

    @Test
    void aReaderThatFailsStopsItsWriterAndBothAreRetried() throws Exception {
        here.workflow("""
                write: {outputs: [s], streams: [s], run: 'if [ -e $here/failed ]; then seq 2; else yes; fi > s'}
                read:
                  inputs: [s]
                  outputs: [o]
                  retries: 1
                  run: exec < s; read line; [ $line = 1 ] || { touch $here/failed; exit 4; }; { %s s; cat; } > o
                """.formatted(KIND));

        assertThat(here.run().succeeded().err()).contains("task read failed", "retry 1 of 1");

        assertThat(here.read("o")).isEqualTo("fifo\n2\n");
    }

    @Test
    void aTimeoutThatComesOfWaitingForTheWriterIsNoFailure() throws Exception {
        here.workflow("""
                write: {outputs: [s], streams: [s], run: 'if [ -p s ]; then sleep 600; fi; seq 2 > s'}
                read: {inputs: [s], outputs: [o], timeout: 5s, run: cat s > o}
                """);

        assertThat(here.run().succeeded().err()).contains("task read did not succeed with a pipe", "timeout");

        assertThat(here.read("o")).isEqualTo("1\n2\n");
    }

    @ParameterizedTest
    @CsvSource({"t, is not among the task's outputs", "d/, is a directory"})
    void aStreamMustBeAPlainOutput(String stream, String complaint) throws Exception {
        here.workflow("write: {outputs: [s, d/], streams: [%s], run: 'true'}".formatted(stream));

        Workspace.Result refused = here.run();

        assertThat(refused.exit()).isEqualTo(2);
        assertThat(refused.err()).contains("the stream " + stream + " " + complaint);
    }

    @ParameterizedTest
    @CsvSource({"true, true, fifo", "true, false, regular file", "false, true, regular file"})
    void aCwlFileIsPipedIfBothSidesSaySo(boolean output, boolean input, String kind) throws Exception {
        here.write("flow.cwl", """
                cwlVersion: v1.2
                class: Workflow
                inputs: {name: {type: string, default: lines}}
                outputs: {out: {type: File, outputSource: read/out}}
                steps:
                  write:
                    in: {name: name}
                    out: [out]
                    run:
                      class: CommandLineTool
                      baseCommand: [seq, '2']
                      inputs: {name: string}
                      stdout: $(inputs.name).txt
                      outputs: {out: {type: stdout, streamable: %s}}
                  read:
                    in: {data: write/out}
                    out: [out]
                    run:
                      class: CommandLineTool
                      baseCommand: [sh, -c, '%s "$0"; cat "$0"']
                      inputs: {data: {type: File, streamable: %s, inputBinding: {}}}
                      stdout: $(inputs.data.nameroot).out
                      outputs: {out: stdout}
                """.formatted(output, KIND, input));

        here.farflow("cwl", "--sites", "sites.yaml", "--outdir", "out", "flow.cwl")
                .succeeded();

        assertThat(here.read("out/lines.out")).isEqualTo(kind + "\n1\n2\n");
    }

    @Test
    @Tag("servers")
    void snakemakesPipeIsAStream() throws Exception {
        here.write("study/Snakefile", """
                rule all:
                    input: "o"
                rule read:
                    input: "mid/t"
                    output: "o"
                    shell: "(%1$s {input}; cat {input}) > {output}"
                rule turn:
                    input: "mid/s"
                    output: pipe("mid/t")
                    shell: "(%1$s {input}; tac {input}) > {output}"
                rule write:
                    output: pipe("mid/s")
                    log: "write.log"
                    shell: "seq 2 > {output} 2> {log}"
                """.formatted(KIND));

        here.farflow("run", "study/Snakefile", "--sites", "sites.yaml").succeeded();

        assertThat(here.read("study/o")).isEqualTo("fifo\nfifo\n2\n1\n");
        assertThat(here.path("study/write.log")).exists();
    }
}
