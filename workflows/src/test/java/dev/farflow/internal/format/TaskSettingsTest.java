package dev.farflow.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskSettingsTest {
    @TempDir
    Path folder;

    private Workflow read(String settings) throws IOException {
        return WorkflowFile.read(
                Files.writeString(
                        folder.resolve("flow.yaml"),
                        "params: {where: 'a, b'}\ntasks: {t: {foreach: {n: [2, 4]}, outputs: [o$n], run: x, " + settings
                                + "}}"),
                ReadOptions.DEFAULT);
    }

    @Test
    void settingsTakeVariablesAndSiteTakesAList() throws IOException {
        Task task = read("cores: $n, memory: '${n}GB', site: [$where, c], container: 'tool:$n', modules: gcc/$n mpi")
                .task(1);

        assertThat(task.demand()).isEqualTo(new Demand(4, 4_000_000_000L, Map.of()));
        assertThat(task.policy().sites()).containsExactly("a", "b", "c");
        assertThat(task.command().software().container().name()).isEqualTo("docker://tool:4");
        assertThat(task.command().software().modules()).containsExactly("gcc/4", "mpi");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cores: $m                 | $m in cores is neither a parameter nor a foreach name
            site: []                  | site names no site
            conda: numpy scipy        | put it in [brackets]
            conda: [--prefix=/usr]    | a list of packages
            conda: absent.yaml        | cannot be read on this machine
            container: --privileged   | an image such as debian:12
            modules: 'gcc; rm x'      | a list of modules
            """)
    void aMistakeIsNamed(String settings, String cause) {
        assertThatThrownBy(() -> read(settings))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }
}
