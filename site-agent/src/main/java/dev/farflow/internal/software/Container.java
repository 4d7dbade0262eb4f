package dev.farflow.internal.software;

import dev.farflow.internal.shell.ShellQuote;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The command that runs one attempt's script in a container.
 *
 * @param image as the runtime names it
 * @param isFolder the image is a root file system on this node
 * @param options those that this node's runtime needs
 * @param gpus the devices that the attempt has
 */
record Container(String runtime, String image, boolean isFolder, List<String> options, List<String> gpus, String name) {
    /**
     * A daemon's container is out of reach of signals, so it ends itself when its standard input does. That happens
     * when the client is killed, however it is.
     */
    private static final String ENDS_WITH_ITS_CLIENT =
            "bash \"$0\" </dev/null & task=$!; { read -r; kill -KILL -1; } <&0 & wait $task";

    private static final Duration REMOVAL_TIMEOUT = Duration.ofSeconds(10);

    /** Whether the runtime keeps images and containers of its own, as podman and docker do. */
    static boolean isEngine(String runtime) {
        return runtime.equals("podman") || runtime.equals("docker");
    }

    /** Bash that becomes the runtime. */
    String command(Path script, Path workingFolder, List<TaskSoftware.Mount> mounts) {
        List<String> words = new ArrayList<>(List.of(runtime));
        if (isEngine(runtime)) {
            words.addAll(List.of(
                    "run",
                    "--rm",
                    "--interactive",
                    "--name",
                    name,
                    "--network=host",
                    "--security-opt",
                    "label=disable"));
            words.addAll(List.of("--workdir", workingFolder.toString(), "--entrypoint", "bash"));
            words.addAll(gpuOptions());
        } else {
            words.addAll(List.of("--silent", "exec", "--cleanenv", "--no-home", "--pwd", workingFolder.toString()));
            words.addAll(gpus.isEmpty() ? List.of() : List.of("--nv"));
        }
        words.addAll(options);
        for (TaskSoftware.Mount mount : mounts) {
            words.add("--mount");
            words.add("type=bind," + field("source", mount.source()) + "," + field("destination", mount.target())
                    + (mount.writable() ? "" : ",readonly"));
        }
        if (!isEngine(runtime)) {
            words.addAll(List.of(image, "bash", script.toString()));
            return "exec " + join(words);
        }
        // The overlay keeps podman from making its mount points in the image.
        words.addAll(isFolder ? List.of("--rootfs", image + ":O") : List.of(image));
        words.addAll(List.of("-c", ENDS_WITH_ITS_CLIENT, script.toString()));
        // A pipe that is open both ways never ends.
        return "exec " + join(words) + " 0<> <(:)";
    }

    private List<String> gpuOptions() {
        if (runtime.equals("docker")) {
            return gpus.isEmpty() ? List.of() : List.of("--gpus", "\"device=" + String.join(",", gpus) + "\"");
        }
        return gpus.stream().map(device -> "--device=nvidia.com/gpu=" + device).toList();
    }

    /** An engine shows a container only its own devices, which are then numbered from 0. */
    List<String> gpusInside() {
        return isEngine(runtime)
                ? IntStream.range(0, gpus.size()).mapToObj(String::valueOf).toList()
                : gpus;
    }

    /** The option's value is a line of CSV. */
    private static String field(String key, Path path) {
        return "\"" + key + "=" + path.toString().replace("\"", "\"\"") + "\"";
    }

    private static String join(List<String> words) {
        return words.stream().map(ShellQuote::quoteOnOneLine).collect(Collectors.joining(" "));
    }

    /** After a stop, waits until an engine's container is gone, so that nothing writes to the sandbox any more. */
    void remove(Map<String, String> environment) {
        if (isEngine(runtime)) {
            RuntimeOptions.run(environment, REMOVAL_TIMEOUT, List.of(runtime, "rm", "--force", name));
        }
    }
}
