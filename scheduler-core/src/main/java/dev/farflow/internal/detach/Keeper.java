package dev.farflow.internal.detach;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.provider.CoordinatorInstaller;
import dev.farflow.internal.shell.Hosts;
import dev.farflow.internal.shell.UserEnvironment;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.ssh.Logins;
import dev.farflow.internal.state.StateFolder;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The process of {@code keeper.sh}, which outlasts the command that starts it.
 *
 * @param command the coordinator's
 * @param variables kept, so that local tasks see the same ones whoever starts it again
 */
record Keeper(List<String> command, Map<String, String> variables, String host, long pid) {
    static final String SQLITE_FOLDER = "org.sqlite.tmpdir";

    /** Starts the run's first keeper. The coordinator gets this process's Java, options and variables. */
    static void start(StateFolder state, long heapMegabytes, Map<String, String> variables) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms64m",
                "-Xmx" + heapMegabytes + "m"));
        // Options that came from variables may be secrets, and must not go on a command line.
        Splitter.on('\0')
                .splitToStream(new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), UTF_8))
                .takeWhile(word -> !word.equals("-cp"))
                .filter(word -> word.startsWith("-D") || word.startsWith("-X"))
                .forEach(command::add);
        Optional.ofNullable(System.getProperty(SQLITE_FOLDER))
                .ifPresent(folder -> command.add("-D" + SQLITE_FOLDER + "=" + folder));
        command.addAll(List.of(
                "-cp",
                classPath(),
                CoordinatorMain.class.getName(),
                state.path().toString()));
        Map<String, String> all = new HashMap<>(System.getenv());
        variables.forEach(all::putIfAbsent);
        spawn(state, command, all);
    }

    private static String classPath() {
        return Splitter.on(File.pathSeparatorChar)
                .splitToStream(System.getProperty("java.class.path"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** Starts another like the last, unless that is alive. */
    static void restart(StateFolder state) throws IOException {
        Keeper last = read(state)
                .orElseThrow(() ->
                        new IOException("the run's coordinator was never started; the same run command carries on"));
        if (!last.isAlive(state)) {
            spawn(state, last.command, last.variables);
        }
    }

    static boolean isAliveIn(StateFolder state) throws IOException {
        Optional<Keeper> last = read(state);
        return last.isPresent() && last.get().isAlive(state);
    }

    private static Optional<Keeper> read(StateFolder state) throws IOException {
        return RecordJson.read(new DetachedFiles(state).keeper(), Keeper.class);
    }

    /** One on another host counts as dead, and is known only by its coordinator's lock. */
    private boolean isAlive(StateFolder state) throws IOException {
        if (!host.equals(Hosts.ownName())) {
            return false;
        }
        Path process = Path.of("/proc", String.valueOf(pid));
        try {
            String commandLine = new String(Files.readAllBytes(process.resolve("cmdline")), UTF_8);
            // A new keeper goes through several execs, and has no command line during each.
            return commandLine.isEmpty()
                    ? Files.isSameFile(process.resolve("cwd"), state.path())
                    : commandLine.contains(state.detachedRun().toString());
        } catch (IOException e) {
            return false;
        }
    }

    private static void spawn(StateFolder state, List<String> command, Map<String, String> variables)
            throws IOException {
        DetachedFiles files = new DetachedFiles(state);
        Path script = state.detached().resolve("keeper.sh");
        Files.move(
                Files.write(
                        Files.createTempFile(state.detached(), "draft", ""),
                        Resources.toByteArray(Resources.getResource(Keeper.class, "keeper.sh"))),
                script,
                StandardCopyOption.ATOMIC_MOVE);
        List<String> words = new ArrayList<>(List.of("setsid"));
        words.addAll(outlastLogout());
        words.addAll(List.of(
                "bash", "--norc", "-p", script.toString(), state.detachedRun().toString()));
        words.addAll(command);
        Process keeper = UserEnvironment.command(words, variables)
                .directory(state.path().toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(files.output().toFile()))
                .start();
        RecordJson.write(files.keeper(), new Keeper(command, variables, Hosts.ownName(), keeper.pid()));
    }

    /** Fails if this host would end any process at logout. */
    static List<String> outlastLogout() throws IOException {
        try (Login here = Logins.local()) {
            return Splitter.on(CharMatcher.whitespace())
                    .omitEmptyStrings()
                    .splitToList(new String(
                            here.run(CoordinatorInstaller.outlastLogout(), InputStream.nullInputStream()), UTF_8));
        }
    }
}
