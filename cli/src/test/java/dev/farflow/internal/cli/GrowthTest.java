package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.farflow.internal.content.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workflows whose tasks are known only once others have run. */
class GrowthTest extends WorkspaceTest {
    private static final String SPLIT = """
            split: {inputs: [all], outputs: [parts/], run: 'mkdir -p parts; split -l 10 all parts/'}
            count: {foreach: parts/$p, inputs: [parts/$p], outputs: [n/$p], run: 'echo $p >>$here/ran; wc -l <$input >$output'}
            total: {inputs: [n/*], outputs: [o], run: 'echo $(cat /dev/null "${inputs[@]}") >o'}
            """;

    private void lines(int count) throws IOException {
        here.write("all", IntStream.range(0, count).mapToObj(n -> n + "\n").collect(Collectors.joining()));
        here.write("ran", "");
    }

    @Test
    void onlyChangedPartsRunAgainAndVanishedOnesLeaveNoTrace() throws Exception {
        here.sites(TWO_SITES);
        here.workflow(SPLIT);
        lines(30);
        assertThat(here.run("-n").succeeded().out())
                .contains("count, which needs the names in parts/", "total, which needs");
        assertThat(here.farflow("plan", "flow.yaml", "--json").json().get("pending"))
                .hasSize(2);
        assertThat(here.run().succeeded().out()).contains("Results: o");
        assertThat(here.read("o")).isEqualTo("10 10 10\n");
        assertThat(here.path("parts")).doesNotExist();
        assertThat(here.farflow("lineage", "o").succeeded().out()).contains("count[ab]", "parts/ab", "split", "all");

        assertThat(here.run("-n").succeeded().out())
                .isEqualTo("Of 7 tasks, 0 would run, 0 might, and 7 would be reused.\n");
        assertThat(here.run("--json").succeeded().json().at("/tasks/ran").asInt())
                .isZero();

        lines(34);
        here.run("o", "count").succeeded();
        assertThat(here.read("o")).isEqualTo("10 10 10 4\n");
        assertThat(here.read("ran")).isEqualTo("ad\n");

        lines(12);
        assertThat(here.run().succeeded().err()).contains("n/ac, n/ad");
        assertThat(here.read("o")).isEqualTo("10 2\n");
        assertThat(here.read("ran")).isEqualTo("ab\n");

        here.run("--force", "count[aa]").succeeded();
        assertThat(here.read("ran")).isEqualTo("ab\naa\n");
        assertThat(here.run("--force", "count[zz]").err()).contains("this run has no task 'count[zz]'");

        lines(0);
        assertThat(here.run().succeeded().err()).contains("count has no tasks");
        assertThat(here.read("o")).isEqualTo("\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "random", "locality", "strip-metis"})
    void onlyTheFileThatIsReadTravels(String strategy) throws Exception {
        here.sites(TWO_SITES);
        here.workflow("""
                make: {site: b, outputs: [d/], run: 'mkdir -p d; head -c 1000000 /dev/zero >d/large; head -c 5000 /dev/zero >d/x.small'}
                use: {site: a, foreach: d/$n.small, inputs: [d/$n.small], outputs: [o/$n], run: 'wc -c <$input >$output'}
                """);

        JsonNode report = here.run("--strategy", strategy, "--json").succeeded().json();

        assertThat(here.read("o/x")).isEqualTo("5000\n");
        assertThat(report.get("crossSiteBytes").asInt()).isBetween(5000, 5100);
    }

    @Test
    void sheetsAndDirectoriesNestToAnyDepth() throws Exception {
        here.sites(TWO_SITES);
        here.write("batches.csv", "batch,size\nb1,2\nb2,1\n");
        here.workflow("""
                sheet: {rows: batches.csv, outputs: [sheets/$batch.tsv], run: '(printf "id\\tdose\\n"; seq $size | sed "s/.*/s&\\t00&/") >$output'}
                dose: {rows: sheets/$batch.tsv, outputs: [doses/$batch/$id/], run: 'mkdir -p $output/deep; echo $dose >$output/deep/x; echo $id >$output/y'}
                deep: {foreach: doses/$b/$id/deep/, inputs: [doses/$b/$id/deep/, doses/$b/$id/y], outputs: [mid/$b/$id], run: 'cat $input/x ${inputs[1]} >$output'}
                join: {rows: batches.csv, inputs: [mid/$batch/*], outputs: [out/$batch], run: 'echo $(cat "${inputs[@]}") >$output'}
                last: {after: deep, inputs: [doses/*/*/y], outputs: [ids], run: 'echo $(cat "${inputs[@]}") >ids'}
                """);

        here.run().succeeded();

        assertThat(here.read("out/b1") + here.read("out/b2") + here.read("ids"))
                .isEqualTo("001 s1 002 s2\n001 s1\ns1 s2 s1\n");
        assertThat(here.farflow("lineage", "out/b2").succeeded().out()).contains("sheets/b2.tsv", "sheet[b2]");
        here.farflow("clean", "--all").succeeded();
        assertThat(here.run("--json").succeeded().json().at("/tasks/ran").asInt())
                .isZero();
    }

    @Test
    void aFailureLeavesOtherSamplesToFinishAndTheNextRunGoesOn() throws Exception {
        here.workflow("""
                cut: {foreach: {s: [good, bad]}, outputs: [parts/$s/], run: '[[ $s == good || -e $here/mended ]]; mkdir -p $output; echo $s >$output/p'}
                up: {foreach: parts/$s/$p, inputs: [parts/$s/$p], outputs: [up/$s/$p], run: 'echo $s >>$here/ran; tr a-z A-Z <$input >$output'}
                join: {foreach: {s: [good, bad]}, inputs: [up/$s/*], outputs: [out/$s], run: 'cat $input >$output'}
                """);

        assertThat(here.run("-k").exit()).isEqualTo(Main.FAILED);
        assertThat(here.read("out/good")).isEqualTo("GOOD\n");

        here.write("mended", "");
        here.run().succeeded();
        assertThat(here.read("out/bad")).isEqualTo("BAD\n");
        assertThat(here.read("ran")).isEqualTo("good\nbad\n");
    }

    @Test
    void anOutputThatNoTaskCameToReadIsAResult() throws Exception {
        here.workflow("""
                index: {outputs: [index], run: 'echo i >index'}
                none: {outputs: [d/], run: mkdir -p d}
                use: {foreach: d/$f, inputs: [d/$f, index], outputs: [o/$f], run: 'touch $output'}
                """);

        here.run().succeeded();

        assertThat(here.read("index")).isEqualTo("i\n");
        here.write("index", "edited");
        here.run().succeeded();
        assertThat(here.read("index")).isEqualTo("edited");
    }

    @Test
    void aBadSheetFailsTheRunAndNamesItsLine() throws Exception {
        here.workflow("""
                sheet: {outputs: [s.csv], run: 'printf "id,x\\na,1\\na,2\\n" >s.csv'}
                use: {rows: s.csv, outputs: [o/$id], run: 'touch $output'}
                """);

        Workspace.Result result = here.run();

        assertThat(result.exit()).isEqualTo(Main.FAILED);
        assertThat(result.err()).contains("cannot be expanded: s.csv:3");
    }

    @Test
    void tasksFromADirectoryThatComesOutDifferentAreNeverTakenForRight() throws Exception {
        here.workflow("""
                make: {outputs: [d/], run: 'mkdir -p d; for f in $(<$here/names); do echo $f >d/$f; done'}
                use: {foreach: d/$f, inputs: [d/$f], outputs: [n/$f], run: 'cp $input $output'}
                total: {inputs: [n/*], outputs: [o], run: 'echo $(cat n/*) >o'}
                """);
        here.write("names", "a b");
        here.run().succeeded();
        Trees.delete(here.path(".farflow/nodes"));
        Files.delete(here.path("o"));
        here.write("names", "a b c");

        Workspace.Result result = here.run();
        if (result.exit() != 0) {
            assertThat(result.err()).contains("run again");
            here.run().succeeded();
        }

        assertThat(here.read("o")).isEqualTo("a b c\n");
    }

    @Test
    void namesLeaveAConfinedSiteButNoContentDoes() throws Exception {
        Workspace outer = here;
        here = new Workspace(outer.path("work"));
        outer.write("study/raw", "id\nsecret\n");
        here.sites(
                "sites: {near: {slots: 8}, clinic: {slots: 1, scratch: ../clinic, data: ../study, confine: [raw], release: [n]}}");
        here.workflow("""
                cut: {inputs: [raw], outputs: [d/], run: 'mkdir -p d; split -l 1 raw d/'}
                count: {foreach: d/$f, inputs: [d/$f], outputs: [n/$f], run: 'wc -c <$input >$output'}
                """);

        here.run("--strategy", "random").succeeded();

        assertThat(here.read("n/ab")).isEqualTo("7\n");
        try (Stream<Path> files = Files.walk(here.folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1)).as("%s", file).doesNotContain("secret");
            }
        }
        here.workflow("""
                sheet: {inputs: [raw], outputs: [s.csv], run: cp raw s.csv}
                use: {rows: s.csv, outputs: [n/$id], run: 'touch $output'}
                """);
        assertThat(here.run().err()).contains("depend on what is in s.csv, which is made from raw and so confined");
    }
}
