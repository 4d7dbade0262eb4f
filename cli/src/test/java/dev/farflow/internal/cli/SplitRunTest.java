package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitRunTest extends WorkspaceTest {
    /** Lines of five bytes each, from 1000 up. */
    private static String numbers(int count) {
        return IntStream.range(1000, 1000 + count).mapToObj(n -> n + "\n").collect(Collectors.joining());
    }

    private List<String> takeRuns() throws IOException {
        List<String> runs = here.read("ran").lines().sorted().toList();
        here.write("ran", "");
        return runs;
    }

    @Test
    void piecesStandAtTheWholeFilesPathsAndOnlyChangedOnesRunAgain() throws IOException {
        here.sites(TWO_SITES);
        here.write("in/reads", numbers(10));
        here.write("tag", "T\n");
        here.workflow("""
                copy:
                  inputs: [in/reads, tag]
                  outputs: [out/copy, counts]
                  split: {size: 15, lines: 2}
                  run: |
                    head -1 "$input" >>$here/ran
                    cat in/reads >out/copy
                    echo $(cat tag) $(wc -l <in/reads) >"${outputs[1]}"
                later: {after: [copy], run: 'echo later >>$here/ran'}
                """);

        here.run("copy", "later").succeeded();
        assertThat(here.read("out/copy")).isEqualTo(numbers(10));
        assertThat(here.read("counts")).isEqualTo("T 4\nT 2\nT 4\n");
        assertThat(takeRuns()).containsExactly("1000", "1004", "1006", "later");

        here.write("in/reads", numbers(13) + "end");
        here.run("copy", "later").succeeded();
        assertThat(here.read("out/copy")).isEqualTo(numbers(13) + "end");
        assertThat(takeRuns()).containsExactly("1010", "1012", "later");

        assertThat(here.run("--dry-run").succeeded().out()).contains("0 would run");
        here.run("--force", "copy").succeeded();
        assertThat(takeRuns()).containsExactly("1000", "1004", "1006", "1010", "1012", "later");

        here.write("in/reads", numbers(6));
        here.run("copy").succeeded();
        assertThat(here.read("out/copy")).isEqualTo(numbers(6));
        assertThat(takeRuns()).isEmpty();
    }

    @Test
    void aCommandRunsOnNothingOnlyIfTheWholeInputIsEmpty() throws IOException {
        here.write("in/empty", "");
        here.write("in/long", "x".repeat(35) + "\ny\n");
        here.workflow("""
                size: {foreach: in/$n, inputs: [in/$n], outputs: [out/$n], split: {size: 10}, run: 'wc -c <$input >$output'}
                """);

        here.run().succeeded();

        assertThat(here.read("out/empty")).isEqualTo("0\n");
        assertThat(here.read("out/long")).isEqualTo("36\n2\n");
    }

    @Test
    void anOutputIsSplitOnceItsSizeIsKnown() throws IOException {
        here.sites(TWO_SITES);
        here.workflow("""
                make: {outputs: [a], run: 'seq 1000 1007 >a'}
                firsts: {inputs: [a], outputs: [b], split: {size: 10}, run: 'echo x >>$here/ran; head -1 a >b'}
                again: {inputs: [b], outputs: [c], split: {size: 10}, run: 'head -1 b >c'}
                last: {inputs: [c], outputs: [d], run: 'cp c d'}
                """);

        assertThat(here.run("--dry-run").succeeded().out()).contains("firsts", "the size of a");
        here.run().succeeded();
        assertThat(here.read("d")).isEqualTo("1000\n1004\n");
        assertThat(List.of(here.path("a"), here.path("b"), here.path("c"))).noneMatch(Files::exists);
        assertThat(takeRuns()).hasSize(4);

        here.run().succeeded();
        assertThat(takeRuns()).isEmpty();
    }

    @Test
    void piecesOfAConfinedInputOrOutputStayAtItsSite() throws IOException {
        here.write("clinic/raw/reads", numbers(8));
        here.write("open", numbers(8));
        here.sites("""
                sites:
                  a: {slots: 4}
                  b: {slots: 1, data: %s, confine: ["raw/*", "secret/*"], release: ["stats/*"]}
                """.formatted(here.path("clinic")));
        here.workflow("""
                count: &count
                  inputs: [raw/reads]
                  outputs: [stats/n]
                  split: {size: 10}
                  run: pwd | grep -o '/./.-1/' >>$here/ran; wc -l <$input >$output
                hide: {<<: *count, inputs: [open], outputs: [secret/n]}
                show: {inputs: [secret/n], outputs: [stats/m], run: 'cp $input $output'}
                """);

        here.run().succeeded();

        assertThat(here.read("stats/n")).isEqualTo("2\n".repeat(4)).isEqualTo(here.read("stats/m"));
        assertThat(takeRuns()).hasSize(8).containsOnly("/b/b-1/");
    }

    @Test
    void theCutStaysWithTheInputWhateverThePlanSays() throws IOException {
        here.sites(TWO_SITES);
        for (int n = 0; n < 8; n++) {
            here.write("in/" + n, numbers(4));
        }
        here.workflow(
                "t: {foreach: in/$n, inputs: [in/$n], outputs: [o/$n], split: {size: 10}, run: 'cp $input $output'}");

        here.run("--strategy", "random").succeeded();

        for (int n = 0; n < 8; n++) {
            assertThat(here.farflow("lineage", "o/" + n).out()).containsPattern("cut=in/.]\\s+ran +on a-1 ");
        }
    }

    @Test
    void compressedBytesAreNotCutWhateverTheFileIsCalled() throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(here.path("reads")))) {
            out.write(numbers(100).getBytes(UTF_8));
        }
        here.workflow("copy: {inputs: [reads], outputs: [o], split: {size: 50}, run: 'cp reads o'}");

        Workspace.Result result = here.run();

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).contains("task copy[cut=reads] failed", "reads is compressed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            inputs: [d/a], split: 1MB                           | split must be a mapping
            inputs: [d/a], split: {size: 0}                     | from 1 byte to 1TB
            split: {size: 1MB}                                  | it has none
            inputs: [d/*], split: {size: 1MB}                   | is a pattern
            inputs: [d/], split: {size: 1MB}                    | d/ is a directory
            inputs: [a.gz], split: {size: 1MB}                  | a.gz is compressed
            inputs: [$here/a.txt], split: {size: 1MB}           | absolute path
            inputs: [d/a], files: [d/], split: {size: 1MB}      | also reads the whole of d/a, in d/
            inputs: [d/a], outputs: [o/], split: {size: 1MB}    | its output o/ is a directory
            inputs: [huge], split: {size: 1}                    | limit of 5,000,000 tasks
            """)
    void whatCannotBeSplitIsRefusedBeforeTheRun(String settings, String cause) throws IOException {
        for (String name : List.of("d/a", "a.gz", "a.txt")) {
            here.write(name, "a\n");
        }
        try (RandomAccessFile huge = new RandomAccessFile(here.path("huge").toFile(), "rw")) {
            huge.setLength(10_000_000);
        }
        here.workflow("t: {run: 'true', " + settings + "}");

        Workspace.Result result = here.run();

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("flow.yaml:3: ", cause);
    }
}
