package dev.farflow.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

class DiagnosticLogTest extends WorkspaceTest {
    private static final String FOLDER = ".farflow/logs/runs";

    private List<Path> logs() throws IOException {
        try (Stream<Path> files = Files.list(here.path(FOLDER))) {
            return files.sorted().toList();
        }
    }

    @Test
    void aFailedRunLeavesAPrivateLogWithoutItsTasksOutput() throws IOException {
        here.workflow("bad: {run: echo printed by the task; exit 3}");
        here.run("--dry-run").succeeded();
        assertThat(here.path(".farflow")).doesNotExist();

        assertThat(here.run().exit()).isEqualTo(1);

        assertThat(logs()).hasSize(1);
        assertThat(Files.getPosixFilePermissions(logs().get(0)))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(logs().get(0))
                .content()
                .contains("starting flow (auto)", "exit code 3", "run 1 FAILED")
                .doesNotContain("printed by the task");
    }

    @Test
    void aRunSucceedsThoughItsLogCannotBeWritten() throws IOException {
        here.workflow("t: {run: 'true'}");
        here.write(FOLDER, "a file where the folder should be");

        // A slow run prints its progress.
        assertThat(here.run().succeeded().err().replaceAll("flow: ./1 tasks, .* running\n", ""))
                .isEmpty();
    }

    /** A plugged-in strategy stands in for a bug. It is in Farflow's package, so that its lines are logged. */
    @Test
    void anInternalErrorIsShownWholeAndLoggedWithItsStackTraceButNoSecrets() throws Exception {
        Path source = here.write("plugin/Buggy.java", """
                package dev.farflow.plugin;
                import dev.farflow.api.strategy.*;
                import org.slf4j.LoggerFactory;
                public class Buggy implements PlacementStrategy {
                    public String name() { return "buggy"; }
                    public java.util.Map<String, String> place(Dag dag, long seed) {
                        LoggerFactory.getLogger(Buggy.class).debug("sees {} and {}", System.getenv("WORD"), "open sesame");
                        LoggerFactory.getLogger("org.library").warn("chatter");
                        throw new IllegalStateException("first line\\nsecond line");
                    }
                }""");
        here.write("plugin/META-INF/services/dev.farflow.api.strategy.PlacementStrategy", "dev.farflow.plugin.Buggy\n");
        String plugin = here.path("plugin").toString();
        String classPath =
                Workspace.CHECKOUT.resolve("cli/target/farflow/lib/farflow.jar").toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classPath, "-d", plugin, source.toString()))
                .isZero();
        here.workflow("t: {env: {PHRASE: open sesame}, run: echo $WORD}");

        Workspace.Result result = here.start(
                        Map.of("FARFLOW_CLASSPATH", plugin, "WORD", "swordfish"),
                        here.runArguments("--strategy", "buggy"))
                .finish();

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).isEqualTo("""
                farflow: internal error: java.lang.IllegalStateException: first line
                  second line
                  Please report it, with the log %s
                """.formatted(logs().get(0)));
        assertThat(logs().get(0))
                .content()
                .contains("Buggy: sees *** and ***", "second line", "at dev.farflow.plugin.Buggy.place")
                .doesNotContain("chatter");
    }
}
