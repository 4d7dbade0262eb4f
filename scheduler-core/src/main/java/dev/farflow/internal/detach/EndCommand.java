package dev.farflow.internal.detach;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.shell.UserEnvironment;
import dev.farflow.internal.ssh.StderrTail;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The user's command that is called when a run ends. It learns of the run from variables, so no text can become code. */
public record EndCommand(String script) {
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    /** A command that fails changes nothing about the run, and the consumer is told. */
    public void call(String workflow, Ending ending, Path folder, Consumer<String> warnings)
            throws InterruptedException {
        Map<String, String> variables = UserEnvironment.variables();
        variables.putAll(Map.of(
                "FARFLOW_WORKFLOW",
                workflow,
                "FARFLOW_STATUS",
                ending.status(),
                "FARFLOW_CAUSE",
                ending.cause().replace('\0', '?')));
        try {
            Process bash = UserEnvironment.command(List.of("bash", "-c", "exec >&2\n" + script), variables)
                    .directory(folder.toFile())
                    .redirectInput(new File("/dev/null"))
                    .start();
            StderrTail printed = new StderrTail(bash);
            if (!bash.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                Stream.concat(bash.descendants(), Stream.of(bash.toHandle()))
                        .toList()
                        .forEach(ProcessHandle::destroy);
                warnings.accept("the --on-end command was stopped after " + TIMEOUT.toMinutes() + " minutes");
            } else if (bash.exitValue() != 0) {
                warnings.accept("the --on-end command failed with exit code " + bash.exitValue()
                        + (printed.text().isEmpty() ? "" : ": " + printed.text()));
            }
        } catch (IOException e) {
            warnings.accept("the --on-end command could not be started: " + Trees.describe(e));
        }
    }
}
