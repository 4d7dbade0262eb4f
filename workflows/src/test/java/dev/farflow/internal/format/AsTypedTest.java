package dev.farflow.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spellings that people bring from the shell and from other tools. */
class AsTypedTest extends WorkflowFolder {
    /** Each {@code ~} starts a new line of the value. */
    private static String running(String run) {
        return "tasks:\n  t:\n    run: " + run.replace("~", "\n      ") + "\n";
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo a~touch b",
                "~echo a~touch b",
                "'echo a~touch b'",
                "\"echo a~touch b\"",
                ">~echo a~touch b",
                ">-~sort a \\~-o b",
                ">~echo a # why~> b",
                "&name echo a~touch b",
                "find . -exec rm {} \\;~touch b"
            })
    void linesThatYamlWouldJoinIntoAnotherCommandAreRefused(String run) {
        assertThatThrownBy(() -> read(running(run))).hasMessageContainingAll("flow.yaml:3", "write run: |");
        assertThatThrownBy(() -> read(running(run).replace("\n", "\r\n"))).hasMessageContaining("write run: |");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '`', textBlock = """
            >-~sort~-r~"$input"~> "$output"  @ sort -r "$input" > "$output"
            cat a |~sort &&~touch b          @ cat a | sort && touch b
            ~echo a                          @ echo a
            echo a~~touch b                  @ echo a~touch b
            >-~if a; then~  b~  c~fi         @ if a; then~  b~  c~fi
            "echo a \\~b"                    @ echo a b
            |-~echo a~touch b                @ echo a~touch b
            """)
    void aCommandThatPlainlyGoesOnMayBeFolded(String run, String script) throws IOException {
        assertThat(read(running(run)).task(0).command().script()).isEqualTo(script.replace('~', '\n'));
    }

    @Test
    void joinedLinesAreFoundAcrossTheParsersBuffers() {
        String padding = "#" + "x".repeat((1 << 20) - 35) + "\n";

        assertThatThrownBy(() -> read(padding + running("echo the first line~touch b")))
                .hasMessageContaining("'echo the first line' and 'touch b'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '`', textBlock = """
            outputs: a, b                  @ write [a, b]
            inputs: a, b                   @ write [a, b]
            files: *.py, b                 @ quotes
            files: a*.py, b                @ write [a*.py, b]
            after: a, b                    @ write [a, b]
            inputs: in/?.txt               @ ? is taken literally, since * is the only wildcard
            inputs: [in/?.txt]             @ * is the only wildcard
            inputs: in/*[ab].txt           @ [ab] is taken literally
            inputs: [in/[ab].txt]          @ * is the only wildcard
            inputs: in/{a,b}.txt           @ {a,b} is taken literally
            inputs: [in/{a,b}.txt]         @ * is the only wildcard
            inputs: in/{1..3}.txt          @ {1..3} is taken literally
            inputs: in/{sample}.txt        @ is written ${sample}
            inputs: in/**/a.txt            @ * is the only wildcard
            foreach: in/$n.tx?             @ ? is taken literally
            inputs: ~someone/a             @ only ~/ stands for
            env: {PATH: "/opt/bin:$PATH"}  @ export PATH="/opt/bin:$PATH"
            env: {PATH: '${PATH}:/opt'}    @ $PATH in PATH would not be replaced
            env: {THREADS: $cores}         @ export THREADS="$cores"
            env: {REF: $SCRATCH/ref}       @ $SCRATCH in REF
            estimate: {time: 1, 5}         @ a comma ends the value of time
            """)
    void aSlipGetsAMessageThatNamesItsCause(String setting, String message) throws IOException {
        create("a", "b", "in/a.txt");

        assertThatThrownBy(() -> read(tasks("t:", "  " + setting, "  run: x")))
                .hasMessageContainingAll("flow.yaml:3", message);
    }

    @Test
    void resultsWithoutBracketsAreExplained() {
        assertThatThrownBy(() -> read("results: a, b\n" + tasks("t: {outputs: [a, b], run: x}")))
                .hasMessageContaining("write [a, b]");
    }

    @Test
    void realNamesAndValuesWithSuchCharactersWork() throws IOException {
        create("a, b", "why?", "x[ab]", "{a,b}");

        Task task = read(tasks(
                        "t:",
                        "  inputs: ['why?', 'x[ab]', '{a,b}']",
                        "  files: a, b",
                        "  outputs: 'c, d'",
                        "  env: {WORD: pa$word, FORMAT: '$HOME'}",
                        "  run: x"))
                .task(0);

        assertThat(task.inputs()).containsExactly("why?", "x[ab]", "{a,b}");
        assertThat(task.helpers()).containsExactly("a, b");
        assertThat(task.outputs()).containsExactly("c, d");
        assertThat(task.command().environment()).isEqualTo(Map.of("WORD", "pa$word", "FORMAT", "$HOME"));
    }

    @Test
    void aTildeIsTheHomeFolderButACapturedOneIsNot() throws IOException {
        create("~/a");
        String home = PathText.normalize(System.getenv().getOrDefault("HOME", System.getProperty("user.home")) + "/");

        Workflow workflow = read(
                "params: {ref: ~/ref.fa}\n"
                        + tasks(
                                "t: {inputs: [~/reads, $ref], files: ~/tool, run: x}",
                                "u: {foreach: $d/a, inputs: $d/a, run: x}"),
                ReadOptions.DEFAULT.withSites(Map.of(), true));

        assertThat(task(workflow, "t").inputs()).containsExactly(home + "reads", home + "ref.fa");
        assertThat(task(workflow, "t").helpers()).containsExactly(home + "tool");
        assertThat(task(workflow, "u[~]").inputs()).containsExactly("~/a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', textBlock = """
            main.nf    @ params.x = 1                        @ Nextflow
            pipeline   @ process align {~  cpus 2~}          @ Nextflow
            main.wdl   @ import "tasks.wdl"                  @ WDL
            pipeline   @ version 1.0~workflow main {~}       @ WDL
            """)
    void anotherLanguageIsNamed(String name, String content, String language) throws IOException {
        Path file = Files.writeString(folder().resolve(name), content.replace('~', '\n'));

        assertThatThrownBy(() -> WorkflowFile.read(file, ReadOptions.DEFAULT))
                .hasMessageContaining("this is a " + language + " file");
    }
}
