package dev.farflow.internal.format;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class BadWorkflowTest extends WorkflowFolder {
    @BeforeEach
    void createInputs() throws IOException {
        create("in/x-y-z.txt", ".farflow/journal");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ouputs: a                            | unknown key 'ouputs' in t; did you mean 'outputs'?
            inputs: in/x-y-z.text                | no task makes it; did you mean 'in/x-y-z.txt'?
            inputs: in/*.csv                     | the pattern in/*.csv of t matches no existing file
            inputs: in                           | that is a directory; write in/
            inputs: in/x-y-z.txt/                | that is a file; write in/x-y-z.txt
            inputs: ./                           | whole of the workflow's folder
            inputs: ../                          | whole of the workflow's folder
            inputs: .farflow/journal             | where Farflow keeps its state
            inputs: in/**/a                      | * is the only wildcard
            inputs: in/*/../a                    | .. after a wildcard
            inputs: ''                           | inputs must be a path
            inputs: [[a]]                        | inputs must be a single value, not a list
            inputs: in/, outputs: in/new         | the output in/new lies inside that directory
            inputs: ../work/a, outputs: a        | a task makes that file; write it as a
            inputs: a, outputs: a                | cycle: t -> t
            outputs: a/../../b                   | outside the workflow's folder
            outputs: /tmp/a                      | outside the workflow's folder
            outputs: ~/a                         | outside the workflow's folder
            outputs: .                           | the workflow's folder itself
            outputs: ./.farflow/a                | where Farflow keeps its state
            outputs: flow.yaml                   | would overwrite the workflow file
            outputs: a*                          | outputs must be known before the run
            outputs: [a, ./a]                    | lists the output a twice
            outputs: [a/b/c, a/]                 | lies inside the directory a/
            outputs: [a, a/b]                    | in place of the file a
            outputs: [a, a/]                     | in place of the file a
            outputs: cost$                       | $$ for a dollar sign
            foreach: {book: [a]}, outputs: $bok  | did you mean 'book'?
            foreach: {b: [a]}, outputs: $b_n.txt | write "${b}_n.txt"
            foreach: {n: [1, 2]}, outputs: a     | a is made by both t[2] and t[1]; use every foreach name
            foreach: {n: ['..']}, outputs: $n/a  | outside the workflow's folder
            foreach: {n: [1, 1]}                 | lists '1' twice
            foreach: {n: []}                     | lists no value
            foreach: {n: 1..9}                   | must be a list
            foreach: [1, 2]                      | needs a name for its values
            foreach: in/*.txt                    | captures nothing
            foreach: in/$n.csv                   | matches no existing file
            foreach: in/$a-$b.txt                | ambiguous: it could give {a=x, b=y-z} or {a=x-y, b=z}
            foreach: in/$input.txt               | input is reserved
            foreach: {PATH: [a]}                 | PATH belongs to the shell
            foreach: {__farflow_x: [a]}          | is reserved
            foreach: {my-name: [a]}              | cannot name a shell variable
            env: {UID: 1}                        | UID belongs to the shell
            after: tt                            | no such task; did you mean 't'?
            cores: 0                             | cores must be a whole number from 1
            cores: 1.5                           | cores must be a whole number from 1
            cores: 1e999999999                   | cores must be a whole number from 1
            memory: 4 parsecs                    | memory: '4 parsecs' is not a size
            resources: {cores: 2}                | beside resources
            timeout: 0s                          | at least 1ms
            repeatable: maybe                    | true or false
            outputs: a, estimate: {size: [1, 2]} | 2 sizes for 1 outputs
            """)
    void aBadTaskIsRefusedOnItsLine(String keys, String message) {
        assertThatThrownBy(() -> read(tasks("t: {run: x, " + keys + "}")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("flow.yaml:2: ", message);
    }

    static Stream<Arguments> badWorkflows() {
        String makesDirectory = "a: {outputs: d/, run: x}";
        String thousand = IntStream.range(0, 1000).boxed().toList().toString();
        String manyReaders = "{foreach: {i: " + thousand + ", j: [0, 1, 2, 3, 4, 5, 6, 7]}, run: x, ";
        return Stream.of(
                Arguments.of("name: x", "needs 'tasks'"),
                Arguments.of("tasks: {}", "has no tasks"),
                Arguments.of("tasks: [a]", "not a list"),
                Arguments.of("- a", "the file must be a mapping"),
                Arguments.of("params: {IFS: x}", "IFS belongs to the shell"),
                Arguments.of(tasks("a: {outputs: b}"), ":2: a needs 'run'"),
                Arguments.of(tasks("a: {outputs: b, run: x}") + "results: [c]", ":3: the result 'c' is neither"),
                Arguments.of(
                        tasks("a: {outputs: f, run: x}", "b: {outputs: f, run: x}"), ":3: f is made by both b and a"),
                Arguments.of(
                        tasks("a: {inputs: g, outputs: f, run: x}", "b: {inputs: f, outputs: g, run: x}"),
                        "a -> b -> a"),
                Arguments.of(tasks(makesDirectory, "b: {inputs: d, run: x}"), "write d/"),
                Arguments.of(
                        tasks("b: {foreach: b/$n, run: x}", "a: {foreach: a/$n, outputs: b/$n, run: x}"),
                        ":3: the foreach pattern a/$n"),
                Arguments.of(
                        tasks(
                                "a: {foreach: in/$n.txt, outputs: $n.csv, run: x}",
                                "b: {foreach: $n.csv, outputs: in/$n.b.txt, run: x}"),
                        "feed each other in a cycle"),
                Arguments.of(tasks("a: {outputs: " + "é".repeat(128) + ", run: x}"), "255 bytes"),
                Arguments.of(
                        tasks("a: {foreach: {a: &v " + thousand
                                + ", b: *v, c: *v, d: *v, e: *v, f: *v, g: *v}, run: x}"),
                        "limit of 5 million tasks"),
                Arguments.of(
                        tasks("a: " + manyReaders + "outputs: a/$i-$j}", "b: " + manyReaders + "inputs: a/*}"),
                        "limit of 50 million"),
                Arguments.of(
                        tasks("a: " + manyReaders + "}", "b: " + manyReaders + "after: a}"), "limit of 50 million"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badWorkflows")
    void aBadWorkflowIsRefusedWithItsCause(String yaml, String message) {
        assertThatThrownBy(() -> read(yaml))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }
}
