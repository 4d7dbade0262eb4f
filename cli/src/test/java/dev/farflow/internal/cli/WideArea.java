package dev.farflow.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A testbed (docs/testbed.md) that stays up until it is closed. A test that uses one is tagged {@code servers}. */
final class WideArea implements AutoCloseable {
    static final Path SCRIPT = Workspace.CHECKOUT.resolve("scripts/testbed");

    /** One direction between two sites, either of which may be {@code home}. */
    record Direction(String from, String to) {}

    private final Process testbed;
    private final Path folder;

    /** Takes the options of scripts/testbed. */
    WideArea(String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(SCRIPT.toString()));
        command.addAll(List.of(options));
        // It lasts as long as its standard input, and so never outlives this JVM. It waits on the router,
        // where it is no site's process.
        command.addAll(List.of("--", "sh", "-c", "echo \"$TESTBED\" && exec nsenter --net --target 1 cat"));
        testbed = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        String line = testbed.inputReader().readLine();
        assertThat(line)
                .as("the testbed's folder; standard error says why there is none")
                .isNotNull();
        folder = Path.of(line);
    }

    Path folder() {
        return folder;
    }

    Path sitesFile() {
        return folder.resolve("sites.yaml");
    }

    /** The text of {@link #sitesFile}, with slots that do not give way to the load of other tests. */
    String dedicatedSites() throws IOException {
        return Files.readString(sitesFile()).replace("    scratch:", "    dedicated: true\n    scratch:");
    }

    /** What the host has in its scratch folder, as seen from outside. */
    Path scratchOf(String host) {
        return folder.resolve("hosts").resolve(host).resolve("scratch");
    }

    /** Put before a command, this runs it at home. The process that is started is the command's own. */
    List<String> atHome() {
        return controlCommand("on", "home");
    }

    /** Runs testbed-ctl, which must succeed, and returns its standard output. */
    String control(String... arguments) throws IOException {
        Process process = new ProcessBuilder(controlCommand(arguments))
                .redirectError(Redirect.INHERIT)
                .start();
        process.getOutputStream().close();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue())
                .as("the exit code of testbed-ctl %s", List.of(arguments))
                .isZero();
        return out;
    }

    /** Returns a new folder, on which only this host has a tmpfs with the option. */
    Path mountTmpfs(String host, String option) throws IOException {
        Path point = Files.createTempDirectory(folder, "tmpfs");
        control("mount", host, "-t", "tmpfs", "-o", option, "tmpfs", point.toString());
        assertThat(control("on", host, "findmnt", "--mountpoint", point.toString()))
                .contains(option);
        return point;
    }

    /** Sends SIGTERM to one of a site's processes, by the id that it has inside the testbed, and waits for its end. */
    void terminate(String site, String innerId) throws Exception {
        List<Long> found = new ArrayList<>();
        for (String line : control("ps", site)
                .lines()
                .filter(process -> process.contains("java"))
                .toList()) {
            String id = line.strip().split(" ")[0];
            if (Files.readAllLines(Path.of("/proc", id, "status")).stream()
                    .anyMatch(field -> field.matches("NSpid:.*\\s" + innerId))) {
                found.add(Long.valueOf(id));
            }
        }
        assertThat(found).as("process %s of site %s", innerId, site).hasSize(1);
        ProcessHandle.of(found.get(0)).orElseThrow().destroy();
        Workspace.await(
                "process " + innerId + " ends",
                () -> control("ps", site).lines().noneMatch(line -> line.strip().startsWith(found.get(0) + " ")));
    }

    /** Sends SIGKILL to the agent on one of a site's nodes. */
    void killAgent(String site, String node) throws IOException {
        List<ProcessHandle> agents = new ArrayList<>();
        for (String line : control("ps", site)
                .lines()
                .filter(process -> process.contains("java"))
                .toList()) {
            String id = line.strip().split(" ")[0];
            if (node.equals(new ProcessBuilder("nsenter", "--uts", "--target", id, "hostname")
                    .start()
                    .inputReader()
                    .readLine())) {
                ProcessHandle.of(Long.parseLong(id)).ifPresent(agents::add);
            }
        }
        assertThat(agents).as("the agents on %s", node).isNotEmpty();
        agents.forEach(ProcessHandle::destroyForcibly);
    }

    /** The bytes that the router has passed since the start or the last {@code reset}, headers included. */
    Map<Direction, Long> counters() throws IOException {
        return control("counters")
                .lines()
                .map(line -> line.split(" "))
                .collect(toMap(words -> new Direction(words[0], words[1]), words -> Long.valueOf(words[2])));
    }

    private List<String> controlCommand(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(folder.resolve("bin/testbed-ctl").toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    @Override
    public void close() throws IOException {
        // What a test started at home is this JVM's child, and would not end with the testbed.
        control("kill", "home");
        testbed.getOutputStream().close();
        testbed.onExit().orTimeout(1, TimeUnit.MINUTES).join();
    }
}
