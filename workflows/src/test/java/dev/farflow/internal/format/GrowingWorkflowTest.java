package dev.farflow.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.content.NameList;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.Growth;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a reading gives, before and after the outputs on which it depends have arrived. */
class GrowingWorkflowTest extends WorkflowFolder {
    private static final String SPLIT = "split: {outputs: parts/, run: x}";
    private static final String COUNT = "count: {foreach: parts/$p, inputs: parts/$p, outputs: n/$p, run: x}";
    private static final String TOTAL = "total: {inputs: n/*, outputs: o, run: x}";

    private final Map<String, Path> arrived = new HashMap<>();

    private void list(String directory, String... names) throws IOException {
        Path made = Files.createTempDirectory(root, "made");
        for (String name : names) {
            Files.createDirectories(made.resolve(name).getParent());
            Files.writeString(made.resolve(name), name);
        }
        Path list = Files.createTempFile(root, "names", "");
        NameList.write(made, list);
        arrived.put(Builtins.list(directory, new Location("", 0)).outputs().get(0), list);
    }

    private Workflow now(String yaml, String... targets) throws IOException {
        return read(yaml, targets(targets).withArrivals(new Arrivals(arrived)));
    }

    private static List<String> pending(Workflow workflow) {
        return workflow.pending().stream().map(Pending::name).toList();
    }

    @Test
    void staleFilesInTheFolderDecideNothing() throws IOException {
        create("parts/old", "n/old");
        String yaml = tasks(TOTAL, COUNT, SPLIT);

        Workflow first = now(yaml);
        list("parts/", "b", "a", ".hidden");
        Workflow grown = Growth.merge(first, now(yaml));

        assertThat(ids(first)).containsExactly("split", "farflow:list[parts/]");
        assertThat(pending(first)).containsExactly("count", "total");
        assertThat(results(first)).isEmpty();
        assertThat(ids(grown))
                .startsWith("split", "farflow:list[parts/]")
                .contains("count[a]", "count[b]")
                .hasSize(6);
        assertThat(task(grown, "total").inputs()).containsExactly("n/a", "n/b");
        assertThat(results(grown)).containsExactly("o");
        assertThat(grown.findFile("parts/")).isEqualTo(first.findFile("parts/"));
    }

    @Test
    void aTargetRunsOnlyWhatItNeeds() throws IOException {
        String yaml = tasks(SPLIT, COUNT, TOTAL, "other: {outputs: z, run: x}");

        assertThat(ids(now(yaml, "z"))).containsExactly("other");
        assertThat(ids(now(yaml, "parts"))).containsExactly("split");
        assertThat(pending(now(yaml, "n/a"))).containsExactly("count");
        list("parts/", "a", "b");
        assertThat(ids(now(yaml, "n/a")))
                .containsExactly("split", "count[a]", "farflow:list[parts/]", "farflow:unpack[parts/]");
        assertThat(results(now(yaml, "parts/b"))).containsExactly("parts/b");
        assertThatThrownBy(() -> now(yaml, "n/c")).hasMessageContaining("'n/c' is neither");
        assertThatThrownBy(() -> now(tasks(SPLIT, "b: {inputs: parts/c, run: x}")))
                .hasMessageContaining("split did not put that in parts/");
    }

    @Test
    void aPatternDoesNotLookIntoADirectoryThatIsMadeFromItsOwnWork() throws IOException {
        create("a/data.csv");

        Workflow workflow = now(tasks(
                "clean: {foreach: $d/data.csv, inputs: $d/data.csv, outputs: $d.clean, run: x}",
                "merge: {inputs: ['*.clean', '*/data.csv'], outputs: all, run: x}",
                "report: {inputs: all, outputs: report/, run: x}"));

        assertThat(ids(workflow)).containsExactly("clean[a]", "merge", "report");
        assertThat(workflow.pending()).isEmpty();
    }

    @Test
    void aPatternForAnyFolderPassesOverAnUnrelatedDirectory() throws IOException {
        create("a/a.txt", "out/a/x");

        Workflow workflow = now(tasks(
                "sum: {inputs: ['*/*.txt', out/*/x], outputs: o, run: x}",
                "rep: {outputs: report/, run: x}",
                "late: {after: sum, outputs: out/late/, run: x}"));

        assertThat(task(workflow, "sum").inputs()).containsExactly("a/a.txt", "out/a/x");
        assertThat(results(workflow)).containsExactly("report/", "out/late/");
    }

    @Test
    void aDirectoryThatWasLookedIntoInVainIsStillAResult() throws IOException {
        create("out/a/x");
        list("out/plots/", "p.png");

        Workflow workflow =
                now(tasks("sum: {inputs: out/*/x, outputs: o, run: x}", "plot: {outputs: out/plots/, run: x}"));

        assertThat(results(workflow)).containsExactly("o", "out/plots/");
    }

    @Test
    void aTaskReadsTheDirectoryOfAnotherOfItsRule() throws IOException {
        create("base/src/x", "lib/src/x");
        Files.writeString(folder().resolve("s.csv"), "n,from\nlib,base\napp,lib\n");
        list("lib/gen/", "x");

        Workflow workflow = now(tasks("build: {rows: s.csv, inputs: $from/*/x, outputs: $n/gen/, run: x}"));

        assertThat(task(workflow, "build[app]").inputs()).containsExactly("lib/gen/x", "lib/src/x");
    }

    @Test
    void aPatternThatMatchesNothingMadeDrawsAWarning() throws IOException {
        list("parts/", "a");
        List<String> warnings = new ArrayList<>();

        read(
                tasks(SPLIT, COUNT, "total: {inputs: n/*.cvs, run: x}"),
                ReadOptions.DEFAULT.withArrivals(new Arrivals(arrived)).withWarnings(warnings::add));

        assertThat(warnings)
                .containsExactly("the pattern n/*.cvs matches nothing that was made, so total gets no file from it");
    }

    @Test
    void patternsThatFeedEachOtherEndInAnError() throws IOException {
        String yaml = tasks(
                "mk: {outputs: a/s/, run: x}",
                "A: {foreach: a/$x/$p, outputs: ['b/${x}_t/$p'], run: x}",
                "B: {foreach: b/$x/$p, outputs: ['a/${x}_u/$p'], run: x}");

        assertThat(pending(now(yaml))).containsExactly("A", "B");
        list("a/s/", "f");
        assertThatThrownBy(() -> now(yaml)).hasMessageContaining("feed each other in a cycle");
    }

    @Test
    void manySamplesWaitOnlyForTheirOwnDirectories() throws IOException {
        String samples = "foreach: {s: " + IntStream.range(0, 40).boxed().toList() + "}";
        list("parts/1/", "f");

        Workflow workflow = now(tasks(
                "cut: {" + samples + ", outputs: parts/$s/, run: x}",
                "use: {foreach: parts/$s/$p, outputs: ['n/${p}_$s'], run: x}",
                "join: {" + samples + ", inputs: ['n/*_$s'], run: x}"));

        assertThat(ids(workflow)).filteredOn(id -> id.startsWith("join")).containsExactly("join[1]");
    }

    @Test
    void aLinkedSubdirectoryIsListed() throws IOException {
        Path made = Files.createDirectories(root.resolve("made/a"));
        Files.writeString(made.resolve("x"), "12");
        Files.createSymbolicLink(made.resolve("up"), Path.of(".."));
        Files.createSymbolicLink(made.resolveSibling("b"), Path.of("a"));

        NameList.write(made.getParent(), root.resolve("list"));

        assertThat(NameList.read(root.resolve("list"))).isEqualTo(Map.of("a/", 2L, "a/x", 2L, "b/", 2L, "b/x", 2L));
    }

    @Test
    void aSourceOfTheSheetIsNotTakenForAFutureOutput() throws IOException {
        create("raw.txt");

        Workflow workflow = now(tasks(
                "sheet: {inputs: raw.txt, outputs: s.csv, run: x}", "use: {rows: s.csv, outputs: $id.txt, run: x}"));

        assertThat(ids(workflow)).containsExactly("sheet", "farflow:fetch[s.csv]");
    }

    @Test
    void aRunawayExpansionMeetsTheLimit() throws IOException {
        list("parts/", "a", "b", "c");

        assertThatThrownBy(() -> read(
                        tasks(SPLIT, COUNT),
                        ReadOptions.DEFAULT.withArrivals(new Arrivals(arrived)).withMaxTasks(3)))
                .hasMessageContaining("passes the limit of 3 tasks");
    }

    @Test
    void anEditDuringTheRunDoesNotReachLaterReadings() throws IOException {
        ReadOptions run = ReadOptions.DEFAULT.withMemo(new Memo());
        create("raw/old");
        read(tasks(SPLIT, COUNT, "copy: {foreach: raw/$r, inputs: raw/$r, run: x}"), run);
        list("parts/", "a");
        Files.move(folder().resolve("raw/old"), folder().resolve("raw/new"));

        assertThat(ids(read("half saved: [", run.withArrivals(new Arrivals(arrived)))))
                .contains("count[a]", "copy[old]")
                .doesNotContain("copy[new]");
    }

    @Test
    void aValueThatWouldHideARowFromItsGathererIsRefused() throws IOException {
        Files.writeString(folder().resolve("s.csv"), "id\nA\nN/A\n");

        assertThatThrownBy(() ->
                        now(tasks("a: {rows: s.csv, outputs: o/$id.txt, run: x}", "all: {inputs: o/*.txt, run: x}")))
                .hasMessageContaining("o/*.txt would miss o/N/A.txt");
    }

    @Test
    void resultsOfPartsThatAreGoneDrawAWarning() throws IOException {
        create("n/a", "n/gone");
        list("parts/", "a");
        List<String> warnings = new ArrayList<>();

        read(
                tasks(SPLIT, COUNT),
                ReadOptions.DEFAULT.withArrivals(new Arrivals(arrived)).withWarnings(warnings::add));

        assertThat(warnings).singleElement().asString().contains("no task now makes: n/gone;");
    }

    @Test
    void columnsBecomeVariables() throws IOException {
        Files.writeString(folder().resolve("s.csv"), "Sample (ID);input;2nd\n007;x;\n");

        Task task = task(now(tasks("a: {rows: s.csv, outputs: o/$Sample_ID, run: echo $_2nd}")), "a[007]");

        assertThat(task.outputs()).containsExactly("o/007");
        assertThat(task.command().variables()).isEqualTo(Map.of("Sample_ID", "007", "_2nd", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a: {rows: s.csv, outputs: o/$idd, run: x}       | $idd, which is neither a parameter nor a column of s.csv:1; did you mean 'id'
            a: {rows: s.csv, run: cat $input}               | could mean the column 'input' or a variable that Farflow
            a: {rows: s.csv, inputs: $mate, run: x}         | s.csv:3: the column 'mate' is empty
            a: {rows: s.csv, outputs: o, run: x}            | use the sheet's first column
            a: {rows: t.csv, run: x}                        | rows names t.csv, but that does not exist
            a: {rows: s.csv, foreach: {n: [1]}, run: x}     | rows or foreach, not both
            """)
    void mistakesAreNamed(String entry, String message) throws IOException {
        Files.writeString(folder().resolve("s.csv"), "id,input,mate\na,x,s.csv\nb,y,\n");

        assertThatThrownBy(() -> now(tasks(entry)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }
}
