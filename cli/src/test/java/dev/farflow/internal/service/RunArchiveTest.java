package dev.farflow.internal.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunArchiveTest {
    @Test
    void aRunWhoseServiceDiedIsRememberedAsFailed(@TempDir Path folder) throws IOException {
        RunState run = new RunState("a.state", "deep/é", 3, RunState.Phase.RUNNING, false, null);
        new RunArchive(folder).begin(run);

        RunArchive reopened = new RunArchive(folder);
        assertThat(reopened.states()).containsExactly(run.in(RunState.Phase.FAILED));
        assertThat(reopened.report("a.state")).asString(UTF_8).contains("submit it again");
    }
}
