package dev.farflow.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkflowFileTest extends WorkflowFolder {
    static final String WORDS = """
            name: words
            params: {top: 10}
            tasks:
              total:
                inputs: [counts/*.txt]
                outputs: [top.txt]
                run: sort -rn "${inputs[@]}" | sed -n "1,${top}p" > "$output"
              count:
                foreach: texts/$book.txt
                inputs: [texts/$book.txt]
                outputs: ["counts/${book}_n.txt"]
                run: wc -w < "$input" > "$output"
              sweep:
                foreach: {row: [0, 1], col: [no, 007]}
                outputs: [grid/$row-$col.dat]
                run: echo "$row $col" > "$output"
            """;

    @BeforeEach
    void createTexts() throws IOException {
        create("texts/moby.txt", "texts/emma.txt");
    }

    @Test
    void rulesExpandInDeclaredOrderAndNothingIsSubstitutedIntoCommands() throws IOException {
        Workflow workflow = read(WORDS);

        assertThat(workflow.name()).isEqualTo("words");
        assertThat(ids(workflow))
                .containsExactly(
                        "total",
                        "count[emma]",
                        "count[moby]",
                        "sweep[0,no]",
                        "sweep[0,007]",
                        "sweep[1,no]",
                        "sweep[1,007]");
        assertThat(task(workflow, "total").inputs()).containsExactly("counts/emma_n.txt", "counts/moby_n.txt");
        assertThat(task(workflow, "sweep[1,007]").command())
                .isEqualTo(new Command(
                        "echo \"$row $col\" > \"$output\"", Map.of("top", "10", "row", "1", "col", "007"), Map.of()));
        assertThat(task(workflow, "count[moby]").kind()).isEqualTo("count");
        assertThat(task(workflow, "count[moby]").location().line()).isEqualTo(8);
        assertThat(results(workflow)).hasSize(5).contains("top.txt", "grid/0-no.dat");
    }

    @Test
    void everyOptionReachesTheTask() throws IOException {
        create("tool.sh");
        Task task = task(read("""
                x-big: &big {cores: 4, memory: 2GB, resources: {gpu: 1}}
                tasks:
                  first: {foreach: {n: [1, 2]}, run: "true"}
                  t:
                    <<: *big
                    kind: heavy
                    inputs: ./texts//moby.txt
                    files: [tool.sh]
                    outputs: [a, sub/../b/]
                    after: [first]
                    env: {PATH: /opt/bin, V: 1.10}
                    site: tsukuba
                    retries: 2
                    timeout: 1m30s
                    repeatable: true
                    estimate: {time: 30s, size: [8MB, 1kB]}
                    run: sh tool.sh
                """), "t");

        assertThat(task)
                .isEqualTo(new Task(
                        "t",
                        "heavy",
                        new Command("sh tool.sh", Map.of(), Map.of("PATH", "/opt/bin", "V", "1.10")),
                        List.of("texts/moby.txt"),
                        List.of("tool.sh"),
                        List.of("a", "b/"),
                        List.of("first[1]", "first[2]"),
                        new Demand(4, 2_000_000_000, Map.of("gpu", 1L)),
                        new Policy(List.of("tsukuba"), 2, Duration.ofSeconds(90), true),
                        new Estimate(OptionalDouble.of(30), List.of(8_000_000L, 1000L)),
                        task.location()));
    }

    @Test
    void jsonMayUseNumbersAndNulls() throws IOException {
        Path file = Files.writeString(folder().resolve("made.json"), """
                {"tasks": {"t": {"run": "x", "outputs": ["a", "b"], "site": null, "cores": 2.0,
                                 "estimate": {"time": 1.5, "size": 1000}}}}""");

        Workflow workflow = WorkflowFile.read(file, ReadOptions.DEFAULT);

        assertThat(workflow.name()).isEqualTo("made");
        assertThat(workflow.task(0).policy().sites()).isEmpty();
        assertThat(workflow.task(0).demand().cores()).isEqualTo(2);
        assertThat(workflow.task(0).estimate()).isEqualTo(new Estimate(OptionalDouble.of(1.5), List.of(1000L, 1000L)));
    }

    @Test
    void idsEscapeTheirValuesAndAfterMayNameOne() throws IOException {
        Workflow workflow = read(tasks(
                "a: {foreach: {x: ['p,q]\\', r]}, run: x}",
                "b: {foreach: {x: ['p,q]\\']}, after: ['a[$x]', 'a[r]'], run: x}"));

        assertThat(workflow.task(2).after()).containsExactly("a[p\\,q\\]\\\\]", "a[r]");
    }

    @Test
    void aParameterIsReplacedLiterally() throws IOException {
        create("in/*$a.txt", "in/other$a.txt");
        String yaml = "params: {p: x}\n" + tasks("t: {inputs: [in/$p.*], outputs: [$$$p], run: x}");

        Task task = read(yaml, new ReadOptions(Map.of("p", "*$a"), List.of(), Map.of(), Set.of(), false))
                .task(0);

        assertThat(task.inputs()).containsExactly("in/*$a.txt");
        assertThat(task.outputs()).containsExactly("$*$a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"counts/moby_n.txt", "./counts/moby_n.txt", "../work/counts/moby_n.txt", "count[moby]"})
    void aTargetIsAPathOrAnId(String target) throws IOException {
        Workflow workflow = read(WORDS, targets(target));

        assertThat(ids(workflow)).containsExactly("count[moby]");
        assertThat(results(workflow)).containsExactly("counts/moby_n.txt");
    }

    @Test
    void targetsReplaceResultsAndKeepOnlyWhatTheyNeed() throws IOException {
        String yaml = WORDS + "  broken: {inputs: [absent, absent*], run: x}\nresults: [top.txt, grid/1-*]";

        assertThat(ids(read(yaml)))
                .containsExactly("total", "count[emma]", "count[moby]", "sweep[1,no]", "sweep[1,007]");
        assertThat(results(read(yaml))).containsExactly("top.txt", "grid/1-no.dat", "grid/1-007.dat");
        assertThat(ids(read(yaml, targets("count")))).containsExactly("count[emma]", "count[moby]");
    }

    @Test
    void aTargetWithoutOutputsNeedsWhatItWaitsForAndDeliversNothing() throws IOException {
        Workflow workflow = read(WORDS + "  mail: {after: 'count[moby]', run: x}", targets("mail"));

        assertThat(ids(workflow)).containsExactly("count[moby]", "mail");
        assertThat(results(workflow)).isEmpty();
    }

    @Test
    void aMisspeltTargetOrParameterGetsASuggestion() {
        ReadOptions misspelt = new ReadOptions(Map.of("tops", "3"), List.of(), Map.of(), Set.of(), false);

        assertThatThrownBy(() -> read(WORDS, targets("top.text"))).hasMessageContaining("did you mean 'top.txt'?");
        assertThatThrownBy(() -> read(WORDS, misspelt)).hasMessageContaining("did you mean 'top'?");
    }

    @Test
    void inputsMayBeDirectoriesOrLieOutsideTheFolder() throws IOException {
        create("../raw/a.dat", "texts/.farflow/journal");
        Workflow workflow = read(tasks("t: {inputs: [texts/, x/../../raw/*.dat, " + root + "/raw/a.dat], run: x}"));

        assertThat(workflow.task(0).inputs()).containsExactly("texts/", "../raw/a.dat", root + "/raw/a.dat");
        assertThat(input(workflow, "texts/").bytes()).isEqualTo(28);
    }

    @Test
    void anAbsoluteInputMayBeMissingHereOnlyIfSomeSiteIsRemote() throws IOException {
        String yaml = tasks("t: {inputs: [" + root + "/absent], run: x}");

        Workflow workflow = read(yaml, new ReadOptions(Map.of(), List.of(), Map.of(), Set.of(), true));

        assertThat(input(workflow, root + "/absent").atHome()).isFalse();
        assertThatThrownBy(() -> read(yaml)).hasMessageContaining("does not exist");
    }

    @Test
    void siteDataSuppliesInputsButNotACopyOfAnotherSize() throws IOException {
        create("../a/texts/moby.txt", "../a/texts/odes.txt", "../bb/texts/odes.txt");
        Files.copy(folder().resolve("texts/emma.txt"), root.resolve("a/texts/emma.txt"));
        FileTree a = FileTree.local(root.resolve("a"));
        Map<String, FileTree> both = Map.of("a", a, "b", FileTree.local(root.resolve("bb")));

        Workflow workflow = read(WORDS, new ReadOptions(Map.of(), List.of(), Map.of("a", a), Set.of(), false));

        assertThat(input(workflow, "texts/emma.txt")).isEqualTo(new InputFile(14, true, Set.of("a")));
        assertThat(input(workflow, "texts/moby.txt")).isEqualTo(new InputFile(14, true, Set.of()));
        assertThat(input(workflow, "texts/odes.txt")).isEqualTo(new InputFile(19, false, Set.of("a")));
        assertThatThrownBy(() -> read(WORDS, new ReadOptions(Map.of(), List.of(), both, Set.of(), false)))
                .hasMessageContaining("at a and b differ in size");
    }
}
