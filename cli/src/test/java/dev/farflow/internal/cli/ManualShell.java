package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.farflow.internal.content.Trees;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The terminal of someone who follows a page: one Bash, with a home of its own. It starts in a stand-in for a built
 * checkout, which has the scripts and the examples, so that no example writes in the real one.
 */
final class ManualShell implements AutoCloseable {
    static final Path DISTRIBUTION = Workspace.CHECKOUT.resolve("cli/target/farflow");

    record Reply(int exit, String printed) {}

    private final Path folder;
    private final Process bash;
    private final Writer commands;
    private final BufferedReader replies;
    private Path current;

    /** One at a time, since a Bash that is being started holds this JVM's open files, and no such file can be run. */
    static synchronized ManualShell open(Path folder) throws IOException {
        return new ManualShell(folder);
    }

    private ManualShell(Path folder) throws IOException {
        this.folder = folder.toRealPath();
        current = layOutCheckout(this.folder.resolve("home/farflow"));
        ProcessBuilder builder =
                new ProcessBuilder("bash", "--norc").directory(current.toFile()).redirectErrorStream(true);
        builder.environment().put("HOME", current.getParent().toString());
        builder.environment().merge("PATH", DISTRIBUTION + "/bin:", (path, bin) -> bin + path);
        builder.environment().put("FARFLOW_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        builder.environment().remove("FARFLOW_TOKEN");
        bash = builder.start();
        commands = bash.outputWriter(UTF_8);
        replies = bash.inputReader(UTF_8);
    }

    private static Path layOutCheckout(Path checkout) throws IOException {
        Workspace files = new Workspace(checkout);
        // scripts/farflow builds unless cli/target/built is newer than these.
        files.write("pom.xml", "");
        files.write("cli/pom.xml", "");
        Files.createDirectories(files.path("cli/src/main"));
        Files.createDirectories(files.path("workflows"));
        Path built = Files.createDirectories(files.path("cli/target/farflow"));
        Trees.copy(Workspace.CHECKOUT.resolve("scripts"), files.path("scripts"));
        Trees.copy(DISTRIBUTION.resolve("share/workflows/examples"), files.path("workflows/examples"));
        Trees.copy(DISTRIBUTION.resolve("bin"), built.resolve("bin"));
        for (String part : List.of("lib", "share")) {
            Files.createSymbolicLink(built.resolve(part), DISTRIBUTION.resolve(part));
        }
        files.write("cli/target/built", "");
        return checkout;
    }

    /** Writes a file in the shell's current folder. */
    Path write(String name, String text) throws IOException {
        return new Workspace(current).write(name, text);
    }

    /** Runs Bash code. The exit code is the first that is not 0, and the home folder is printed as /home/me. */
    Reply run(String code) throws IOException {
        Path script = Files.writeString(folder.resolve("script"), code);
        Path printed = Files.createTempFile(folder, "printed", "");
        commands.write("""
                set -o pipefail; failed=; trap 'failed=${failed:-$?}' ERR
                source '%s' </dev/null >'%s' 2>&1
                echo "${failed:-0} $PWD"
                """.formatted(script, printed));
        commands.flush();
        String reply = replies.readLine();
        assertThat(reply).as("the shell's reply to: " + code).matches("\\d+ /.*");
        String[] words = reply.split(" ", 2);
        current = Path.of(words[1]);
        return new Reply(Integer.parseInt(words[0]), Files.readString(printed).replace(folder + "/home", "/home/me"));
    }

    @Override
    public void close() throws IOException {
        bash.descendants().forEach(ProcessHandle::destroyForcibly);
        bash.destroyForcibly().onExit().join();
        // JUnit would warn of each link that leads out of the folder.
        Trees.delete(folder.resolve("home"));
    }
}
