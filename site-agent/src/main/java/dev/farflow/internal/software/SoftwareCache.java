package dev.farflow.internal.software;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.EvictingQueue;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.shell.UserEnvironment;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A site's fetched images and built environments, each in a folder that is named by the digest of its specification.
 * Any process of the site may install one, under a lock, so the first does it for all that share the folder.
 */
public final class SoftwareCache implements AutoCloseable {
    /** Relative to the home directory. */
    public static final String DEFAULT_FOLDER = ".cache/farflow/software";

    private static final String DOCKER_SCHEME = "docker://";
    private static final int ERROR_LINES = 12;

    private final Path folder;
    private final Map<String, String> environment;
    private final Set<List<String>> installed = ConcurrentHashMap.newKeySet();
    private final Set<Process> running = ConcurrentHashMap.newKeySet();

    public SoftwareCache(Path folder, Map<String, String> environment) {
        this.folder = folder;
        this.environment = environment;
    }

    /**
     * Returns when all of the software is there.
     *
     * @param forOtherHosts also leave an archive of an image that podman or docker keeps on this host alone
     * @throws IOException with the end of what the installing program said
     */
    public void install(Wire.Software software, boolean forOtherHosts) throws IOException {
        if (software.hasReference()) {
            boolean engine = Container.isEngine(software.getRuntime());
            install(
                    !engine ? "sif" : forOtherHosts ? "engine-archive" : "engine",
                    software.getRuntime(),
                    imageFolder(software),
                    engine ? imageName(software) : software.getReference(),
                    "fetch the image " + software.getReference());
        }
        if (!software.getCondaProgram().isEmpty()) {
            install(
                    software.getCondaForm().name(),
                    software.getCondaProgram(),
                    condaFolder(software),
                    software.getConda(),
                    software.getCondaForm() == Wire.Software.CondaForm.NAME
                            ? "find the conda environment " + software.getConda()
                            : "build its conda environment");
        }
    }

    /** An image that has been fetched, as its runtime names it. */
    String image(Wire.Software software) {
        return Container.isEngine(software.getRuntime())
                ? imageName(software)
                : imageFolder(software).resolve("image.sif").toString();
    }

    Path condaPrefix(Wire.Software software) throws IOException {
        return condaFolder(software).resolve("env").toRealPath();
    }

    private static String imageName(Wire.Software software) {
        return software.getReference().substring(DOCKER_SCHEME.length());
    }

    private Path imageFolder(Wire.Software software) {
        return folderOf(Container.isEngine(software.getRuntime()) ? "oci" : "sif", software.getReference());
    }

    private Path condaFolder(Wire.Software software) {
        return folderOf("conda", software.getCondaForm().name() + "\n" + software.getConda());
    }

    /** Nodes of several architectures may share a home directory. */
    private Path folderOf(String kind, String specification) {
        return folder.resolve(kind + "-"
                + Hashing.sha256()
                        .hashString(System.getProperty("os.arch") + "\n" + specification, UTF_8)
                        .toString()
                        .substring(0, 16));
    }

    private void install(String what, String program, Path target, String specification, String purpose)
            throws IOException {
        List<String> arguments = List.of(what, program, target.toString());
        if (installed.contains(arguments) || (!what.startsWith("engine") && Files.exists(target.resolve("ready")))) {
            return;
        }
        String script = Resources.toString(Resources.getResource(SoftwareCache.class, "install.sh"), UTF_8);
        Process bash = UserEnvironment.command(
                        Stream.concat(Stream.of("bash", "--norc", "-p", "-c", script, "install"), arguments.stream())
                                .toList(),
                        environment)
                .redirectErrorStream(true)
                .start();
        running.add(bash);
        try (BufferedReader output = bash.inputReader(UTF_8)) {
            try (OutputStream input = bash.getOutputStream()) {
                input.write(specification.getBytes(UTF_8));
            }
            Queue<String> last = EvictingQueue.create(ERROR_LINES);
            output.lines().filter(line -> !line.isBlank()).forEach(last::add);
            if (bash.onExit().join().exitValue() != 0) {
                throw new IOException(program + " could not " + purpose + ":\n" + String.join("\n", last));
            }
            installed.add(arguments);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } finally {
            running.remove(bash);
        }
    }

    /** Ends the installations that are under way. The next one starts afresh. */
    @Override
    public void close() {
        for (Process bash : running) {
            List<ProcessHandle> tree = Stream.concat(Stream.of(bash.toHandle()), bash.descendants())
                    .toList();
            tree.forEach(ProcessHandle::destroy);
        }
    }
}
