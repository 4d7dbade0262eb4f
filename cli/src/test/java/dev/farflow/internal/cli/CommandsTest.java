package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.farflow.internal.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest extends WorkspaceTest {
    private void writeTasks(int count) throws IOException {
        here.workflow("t: {foreach: {n: " + IntStream.range(0, count).boxed().toList()
                + "}, outputs: [out/$n], run: 'echo $n > \"$output\"'}");
    }

    @Test
    void twoThousandTasksPrintOnlyAFewLines() throws Exception {
        writeTasks(2000);

        var result = here.run().succeeded();

        assertThat(result.out()).contains("2,000 tasks ran");
        assertThat((result.out() + result.err()).lines().count()).isLessThan(12);
        assertThat(result.err()).doesNotContain("\033");
    }

    @Test
    void aRunSaysWhenItsSlotsOutnumberTheCores() throws Exception {
        int cores = Runtime.getRuntime().availableProcessors();
        here.write("enough.yaml", "sites: {a: {slots: " + cores + "}}");
        here.write("more.yaml", "sites: {a: {slots: " + cores + "}, b: {slots: 1}}");

        writeTasks(1);
        assertThat(here.run("--sites", "enough.yaml").succeeded().out()).doesNotContain("slots shared");
        writeTasks(2);
        assertThat(here.run("--sites", "more.yaml").succeeded().out())
                .contains((cores + 1) + " slots shared this machine's " + cores + " core");
    }

    @Test
    void onATerminalOneLineShowsTasksBytesAndTimeLeft() throws Exception {
        here.workflow("""
                first: {outputs: [x], run: touch x}
                second:
                  inputs: [x]
                  outputs: [y]
                  timeout: 90s
                  run: until [[ -e $here/shown ]]; do sleep 0.05; done; touch y
                """);
        Pattern progress = Pattern.compile("1/2 tasks, about .* left, 0 B across sites, 1 running");
        ByteArrayOutputStream err = new ByteArrayOutputStream() {
            @Override
            public void flush() throws IOException {
                if (progress.matcher(toString(UTF_8)).find()) {
                    here.write("shown", "");
                }
            }
        };
        Console terminal = new Console(OutputStream.nullOutputStream(), err, true);

        int exit =
                Main.run(new Invocation(here.folder, terminal, new Interrupts(), System.getenv()), here.runArguments());

        assertThat(exit).as(err.toString(UTF_8)).isZero();
        assertThat(err.toString(UTF_8)).containsPattern(progress).doesNotContain("\n");
    }

    @Test
    void planChangesNothingAndLabelsItsFiguresAsPredictions() throws Exception {
        writeTasks(4);
        here.sites(TWO_SITES);

        assertThat(here.farflow("plan", "flow.yaml", "--sites", "sites.yaml")
                        .succeeded()
                        .out())
                .contains("Predicted:", "Edges:");
        JsonNode plan = here.farflow("plan", "flow.yaml", "--sites", "sites.yaml", "--json")
                .json();

        assertThat(plan.fieldNames())
                .toIterable()
                .contains("version", "strategy", "placement", "nodes", "repeats", "crossSiteBytes", "makespanSeconds");
        assertThat(plan.get("placement")).hasSize(4);
        assertThat(here.folder.toFile().list()).containsExactlyInAnyOrder("flow.yaml", "sites.yaml");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run --json",
                "run absent.yaml --json",
                "rnu --json",
                "plan flow.yaml --strategy best --json",
                "bench montage --out x --json",
                "run flow.yaml --seed many --json"
            })
    void badUsageGivesExitTwoAndStillOneJsonObject(String command) throws Exception {
        writeTasks(1);

        var result = here.farflow(command.split(" "));

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.json().at("/error/message").asText()).isNotBlank();
        assertThat(result.err()).startsWith("farflow: ").doesNotContain("\tat ");
    }

    @Test
    void logsSuggestsATaskThatExists() throws Exception {
        here.workflow("project: {outputs: [x], run: touch x}");
        here.run().succeeded();

        var result = here.farflow("logs", "porject");

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("project");
    }

    @Test
    void aLogCannotSteerTheTerminal() throws Exception {
        here.workflow("t:\n  outputs: [x]\n  run: printf '\\033[2Jgone'; exit 1");

        assertThat(here.run().err()).contains("gone").doesNotContain("\033");
    }
}
