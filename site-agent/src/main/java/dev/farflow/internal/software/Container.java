package dev.farflow.internal.software;

import dev.farflow.internal.shell.ShellQuote;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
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
        List<String> words = opening(workingFolder);
        words.addAll(isEngine(runtime) ? List.of("--name", name) : List.of());
        words.addAll(gpuOptions());
        mounts.forEach(mount -> words.addAll(mountOptions(mount)));
        words.addAll(bashInImage());
        if (!isEngine(runtime)) {
            words.add(script.toString());
            return "exec " + join(words);
        }
        words.addAll(List.of("-c", ENDS_WITH_ITS_CLIENT, script.toString()));
        // A pipe that is open both ways never ends.
        return "exec " + join(words) + " 0<> <(:)";
    }

    /**
     * Bash that fills an array with the words that start a Bash in the container. It may run on a login host, which
     * lacks the node's GPUs and temporary folders.
     */
    String wordsForUser(String array, Path workingFolder, List<TaskSoftware.Mount> mounts) {
        StringJoiner lines = new StringJoiner("\n", "", "\n");
        lines.add(array + "=(" + join(opening(workingFolder)) + ")");
        if (isEngine(runtime)) {
            lines.add("[[ -t 0 && -t 1 ]] && " + array + "+=(--tty)");
        }
        lines.add("[[ -e /dev/nvidiactl ]] && " + array + "+=(" + join(gpuOptions()) + ")");
        for (TaskSoftware.Mount mount : mounts) {
            lines.add("[[ -e " + ShellQuote.quoteOnOneLine(mount.source().toString()) + " ]] && " + array + "+=("
                    + join(mountOptions(mount)) + ")");
        }
        return lines.add(array + "+=(" + join(bashInImage()) + ")").toString();
    }

    private List<String> opening(Path workingFolder) {
        List<String> words = new ArrayList<>(List.of(runtime));
        if (isEngine(runtime)) {
            words.addAll(List.of("run", "--rm", "--interactive", "--network=host", "--security-opt", "label=disable"));
            words.addAll(List.of("--workdir", workingFolder.toString(), "--entrypoint", "bash"));
        } else {
            words.addAll(List.of("--silent", "exec", "--cleanenv", "--no-home", "--pwd", workingFolder.toString()));
        }
        words.addAll(options);
        return words;
    }

    private static List<String> mountOptions(TaskSoftware.Mount mount) {
        return List.of(
                "--mount",
                "type=bind," + field("source", mount.source()) + "," + field("destination", mount.target())
                        + (mount.writable() ? "" : ",readonly"));
    }

    /** The last words before Bash's own arguments. */
    private List<String> bashInImage() {
        if (!isEngine(runtime)) {
            return List.of(image, "bash");
        }
        // The overlay keeps podman from making its mount points in the image.
        return isFolder ? List.of("--rootfs", image + ":O") : List.of(image);
    }

    private List<String> gpuOptions() {
        if (!isEngine(runtime)) {
            return gpus.isEmpty() ? List.of() : List.of("--nv");
        } else if (runtime.equals("docker")) {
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
