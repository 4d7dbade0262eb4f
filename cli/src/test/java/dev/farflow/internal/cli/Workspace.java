package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.farflow.internal.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A user's folder, and the means to run farflow in it. */
final class Workspace {
    static final Path CHECKOUT = Path.of("").toAbsolutePath().getParent();
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    record Result(int exit, String out, String err) {
        JsonNode json() throws IOException {
            return new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(out);
        }

        Result succeeded() {
            assertThat(exit).as(err).isZero();
            return this;
        }
    }

    /** The real program, in a process of its own. */
    record Running(Process process, Path out, Path err) {
        Result finish() throws Exception {
            assertThat(process.waitFor(4, TimeUnit.MINUTES)).as("farflow ended").isTrue();
            return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
        }

        void signal(String name) throws Exception {
            new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                    .start()
                    .waitFor();
        }
    }

    final Path folder;

    Workspace(Path folder) {
        this.folder = folder;
    }

    Path path(String name) {
        return folder.resolve(name);
    }

    Path write(String name, String text) throws IOException {
        Files.createDirectories(path(name).getParent());
        return Files.writeString(path(name), text);
    }

    String read(String name) throws IOException {
        return Files.readString(path(name));
    }

    /** Writes flow.yaml. Its tasks can leave marks outside their sandboxes, under {@code $here}. */
    void workflow(String tasks) throws IOException {
        write("flow.yaml", "params: {here: '" + folder + "'}\ntasks:\n" + tasks.indent(2));
    }

    /** Writes sites.yaml, which {@link #run} then uses. */
    void sites(String text) throws IOException {
        write("sites.yaml", text);
    }

    Result run(String... options) {
        return farflow(runArguments(options));
    }

    String[] runArguments(String... options) {
        List<String> arguments = new ArrayList<>(List.of("run", "flow.yaml"));
        if (Files.exists(path("sites.yaml"))) {
            arguments.addAll(List.of("--sites", "sites.yaml"));
        }
        arguments.addAll(List.of(options));
        return arguments.toArray(String[]::new);
    }

    /** Runs a command inside this JVM, which is far quicker than starting one. */
    Result farflow(String... arguments) {
        return farflow(false, arguments);
    }

    Result farflow(boolean terminal, String... arguments) {
        return farflow(terminal, System.getenv(), arguments);
    }

    /** The workflow takes its variables from this environment. */
    Result farflow(Map<String, String> environment, String... arguments) {
        return farflow(false, environment, arguments);
    }

    private Result farflow(boolean terminal, Map<String, String> environment, String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exit = Main.run(
                new Invocation(folder, new Console(out, err, terminal), new Interrupts(), environment), arguments);
        return new Result(exit, out.toString(UTF_8), err.toString(UTF_8));
    }

    Running start(Map<String, String> environment, String... arguments) throws IOException {
        return start(List.of(), environment, arguments);
    }

    /** Starts the program through a command that becomes it, such as {@link WideArea#atHome}. */
    Running start(List<String> prefix, Map<String, String> environment, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(prefix);
        // A test run in the background inherits an ignored SIGINT, which a terminal would not pass on.
        command.addAll(List.of(
                "env",
                "--default-signal=INT",
                CHECKOUT.resolve("cli/target/farflow/bin/farflow").toString()));
        command.addAll(List.of(arguments));
        Path out = Files.createTempFile(folder, ".out", "");
        Path err = Files.createTempFile(folder, ".err", "");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().remove("LC_ALL");
        builder.environment().putAll(environment);
        return new Running(builder.start(), out, err);
    }

    /** Waits for a task to write a line to the file, and returns it. */
    String awaitLine(String name) throws Exception {
        await(name + " is written", () -> Files.exists(path(name)) && read(name).endsWith("\n"));
        return read(name).strip();
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.call()) {
            assertThat(System.nanoTime() - deadline).as("waiting until " + what).isNegative();
            Thread.sleep(20);
        }
    }

    static boolean hasProgram(String name) {
        return Stream.of(System.getenv("PATH").split(":"))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, name)));
    }

    /** A process that has ended counts as gone even if nothing has reaped it. */
    static boolean isGone(String pid) {
        try {
            return Files.readString(Path.of("/proc", pid, "stat")).contains(") Z ");
        } catch (IOException e) {
            return true;
        }
    }
}
