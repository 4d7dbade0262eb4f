package dev.farflow.internal.software;

import dev.farflow.internal.shell.UserEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds out, once on each node, which options a container runtime needs there. */
final class RuntimeOptions {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Map<String, String> environment;
    private final Map<List<String>, List<String>> known = new ConcurrentHashMap<>();

    RuntimeOptions(Map<String, String> environment) {
        this.environment = environment;
    }

    List<String> of(String runtime, String image, boolean isFolder) throws IOException {
        Path self = Path.of("/proc/self");
        String user = Files.getAttribute(self, "unix:uid") + ":" + Files.getAttribute(self, "unix:gid");
        return known.computeIfAbsent(
                List.of(runtime, Container.isEngine(runtime) ? "" : image),
                unused -> Container.isEngine(runtime)
                        ? ofEngine(runtime, user)
                        : ofApptainer(runtime, image, isFolder, user.startsWith("0:")));
    }

    /** The task's files must be the user's. In a rootless engine, the container's root is the user. */
    private List<String> ofEngine(String runtime, String user) {
        boolean rootless = runtime.equals("podman")
                || run(
                        environment,
                        PATIENCE,
                        List.of(
                                "bash",
                                "--norc",
                                "-p",
                                "-c",
                                "docker info --format '{{.SecurityOptions}}' | grep rootless"));
        return List.of("--user", rootless ? "0:0" : user);
    }

    /** A node that lets users mount nothing has to unpack a SIF file instead. */
    private List<String> ofApptainer(String runtime, String image, boolean isFolder, boolean isRoot) {
        List<String> usual = isRoot ? List.of("--no-privs") : List.of();
        List<String> unpacking =
                Stream.concat(usual.stream(), Stream.of("--unsquash")).toList();
        Predicate<List<String>> works = options -> run(
                environment,
                PATIENCE,
                Stream.of(List.of(runtime, "exec"), options, List.of(image, "bash", "-c", ":"))
                        .flatMap(List::stream)
                        .toList());
        return !isFolder && !works.test(usual) && works.test(unpacking) ? unpacking : usual;
    }

    /** Whether the command, which is looked for on the environment's PATH, succeeds in time. */
    static boolean run(Map<String, String> environment, Duration patience, List<String> command) {
        try {
            Process process = UserEnvironment.command(
                            Stream.concat(
                                            Stream.of("bash", "--norc", "-p", "-c", "exec \"$@\" </dev/null", "-"),
                                            command.stream())
                                    .toList(),
                            environment)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            if (!process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS)) {
                process.destroyForcibly();
                return false;
            }
            return process.exitValue() == 0;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
