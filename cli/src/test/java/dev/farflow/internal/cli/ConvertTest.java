package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConvertTest {
    private static final String FLOW = """
            name: odd
            params: {greeting: "it's $HOME\\n*"}
            tasks:
              copy:
                foreach: in/$n.txt
                inputs: [in/$n.txt]
                files: [say.sh]
                outputs: [mid/$n/]
                env: {A: "~", B: "null", C: "", D: "007"}
                memory: 1kB
                retries: 2
                timeout: 1m
                repeatable: true
                estimate: {time: 100us, size: 3kB}
                run: |
                  mkdir -p "$output"
                  { . ./say.sh; cat "$input"; } > "$output/f"
              check: {after: [copy], run: "true"}
              all: {inputs: [mid/*/], outputs: [all.txt], run: 'for d in "${inputs[@]}"; do cat "$d/f"; done > "$output"'}
              unwanted: {outputs: [no.txt], run: "false"}
            results: [all.txt, check, mid/*/]
            """;

    @TempDir
    Path folder;

    private Workspace here;

    @BeforeEach
    void writeAWorkflowWithOddNames() throws IOException {
        here = new Workspace(folder);
        here.write("flow.yaml", FLOW);
        here.write("say.sh", "echo \"$greeting $n $A$B$C$D\"");
        here.write("in/$x**.txt", "1\n");
        here.write("in/é, 'b'].txt", "2\n");
    }

    private Workflow read(String name) {
        return WorkflowFile.read(here.path(name), ReadOptions.DEFAULT);
    }

    private static List<Task> tasks(Workflow workflow) {
        return IntStream.range(0, workflow.taskCount()).mapToObj(workflow::task).toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.yaml", "out.json"})
    void ourFormatReadsBackToTheSameTasksAndResults(String name) {
        here.farflow("convert", "flow.yaml", "--to", "farflow", "-o", name).succeeded();

        assertThat(tasks(read(name)))
                .hasSize(4)
                .usingRecursiveComparison()
                .ignoringFields("location", "command.script", "command.variables")
                .isEqualTo(tasks(read("flow.yaml")));
        assertThat(read(name).results()).containsExactly(read("flow.yaml").results());
    }

    @Test
    void aConvertedWorkflowRunsAndItsRunsExportWithReusedTasks() throws IOException {
        here.write(
                "flow.yaml",
                here.farflow("convert", "flow.yaml", "--to", "farflow")
                        .succeeded()
                        .out());
        here.run().succeeded();
        assertThat(here.read("all.txt"))
                .isEqualTo("it's $HOME\n* $x** ~null007\n1\nit's $HOME\n* é, 'b'] ~null007\n2\n");
        here.write("in/$x**.txt", "longer\n");
        here.run().succeeded();

        assertThat(here.farflow("export", "-o", "trace.json").succeeded().err()).isEmpty();

        Workflow trace = read("trace.json");
        assertThat(tasks(trace)).extracting(Task::kind).containsExactlyInAnyOrder("copy", "copy", "check", "all");
        int all = trace.findTask("all").orElseThrow();
        assertThat(trace.parents(all)).hasSize(2);
        assertThat(trace.task(all).estimate().outputBytes()).containsExactly(Files.size(here.path("all.txt")));
        assertThat(here.read("trace.json")).contains("Measured by Farflow", "1 were reused", "local-1.local");
        here.farflow("replay", "trace.json").succeeded();
    }

    @Test
    void aFailedRunExportsWhatSucceededAndSaysSo() throws IOException {
        assertThat(here.farflow("export").err()).contains("no run is recorded");
        here.workflow("a: {outputs: [a], run: touch a}\nb: {inputs: [a], run: 'false'}");
        here.run();

        assertThat(here.farflow("export").succeeded().err()).contains("(failed) had 2 tasks, and the trace has 1");
    }

    @Test
    void wfFormatKeepsTheGraphAndLabelsItsFiguresAsEstimates() throws IOException {
        here.farflow("convert", "flow.yaml", "--to", "wfformat", "-o", "trace.json")
                .succeeded();

        Workflow trace = read("trace.json");
        assertThat(here.read("trace.json")).contains("are estimates, and for 2 of 4 tasks they are guesses");
        assertThat(tasks(trace)).extracting(Task::id).allMatch(id -> id.matches("[\\w.-]+"));
        assertThat(trace.task(0).estimate()).isEqualTo(read("flow.yaml").task(0).estimate());
        assertThat(trace.parents(trace.findTask("check").orElseThrow())).containsExactly(0, 1);
    }

    @Test
    void tasksNeedNotFitThisMachineToBeConverted() throws IOException {
        here.workflow("a: {run: x, site: far, cores: 9999, resources: {gpu: 2}}");

        here.farflow("convert", "flow.yaml", "--to", "farflow", "-o", "out.yaml")
                .succeeded();
        assertThat(read("out.yaml").task(0).demand()).isEqualTo(new Demand(9999, 0, Map.of("gpu", 2L)));
        assertThat(read("out.yaml").task(0).policy().sites()).containsExactly("far");
        assertThat(here.farflow("convert", "flow.yaml", "--to", "wfformat")
                        .succeeded()
                        .out())
                .contains("9999");
    }

    @Test
    void aTracesFileIdsBecomePathsInsideTheFolder() throws IOException {
        here.write("trace.json", """
                {"schemaVersion": "1.5", "workflow": {"specification": {"tasks": [
                  {"id": "a", "outputFiles": ["/w/x", "_w_x", "../y", "d", "d/e", "f/g"]}]}}}""");

        assertThat(here.farflow("convert", "trace.json", "--to", "farflow", "-o", "out.yaml")
                        .succeeded()
                        .err())
                .contains("outline");
        assertThat(read("out.yaml").task(0).outputs()).containsExactly("_w_x-2", "_w_x", "_.._y", "d", "_d_e", "f/g");
    }

    @Test
    void neitherTheSourceNorAnInputIsOverwritten() throws IOException {
        Files.createSymbolicLink(here.path("link.yaml"), here.path("flow.yaml"));
        for (String name : List.of("./flow.yaml", "link.yaml", "say.sh")) {
            assertThat(here.farflow("convert", "flow.yaml", "--to", "farflow", "-o", name)
                            .err())
                    .contains("would overwrite");
        }
        assertThat(here.read("flow.yaml")).isEqualTo(FLOW);
    }
}
