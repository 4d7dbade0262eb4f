package dev.farflow.internal.software;

import static dev.farflow.internal.shell.ShellQuote.quoteOnOneLine;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.protocol.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One attempt's software and devices, from just before its command until it is closed. */
public final class TaskSoftware implements AutoCloseable {
    /** A file or folder of the node that a container sees. */
    public record Mount(Path source, Path target, boolean writable) {}

    private static final Pattern VARIABLE = Pattern.compile("\\$\\{?([A-Za-z_]\\w*)");
    /** These describe the node's own programs, or are Bash's. */
    private static final Pattern NOT_FOR_CONTAINERS = Pattern.compile(
            ".*PATH|(JAVA_|PYTHON|R_|GEM_|CUDA_)?HOME|(OLD)?PWD|SHELL(OPTS)?|SHLVL|E?UID|PPID|IFS|_|(LD_|BASH|CONDA_|R_LIBS|PERL5).*");

    private static final Duration POLL = Duration.ofMillis(100);

    private final NodeSoftware node;
    private final Wire.Start start;
    private final Wire.Software software;
    private final List<String> gpus;
    private final @Nullable Path condaPrefix;
    private final @Nullable Container container;

    /**
     * Installs what this node cannot see of the site's software, and waits for the GPUs.
     *
     * @param imageFile where the node has the image, if that is one of the task's files
     */
    public TaskSoftware(NodeSoftware node, Wire.Start start, @Nullable Path imageFile, BooleanSupplier stopped)
            throws IOException {
        this.node = node;
        this.start = start;
        software = start.getSoftware();
        if (software.hasReference() || !software.getCondaProgram().isEmpty()) {
            install(stopped);
        }
        condaPrefix = software.getCondaProgram().isEmpty() ? null : node.cache.condaPrefix(software);
        String image =
                imageFile != null ? imageFile.toString() : software.hasReference() ? node.cache.image(software) : null;
        boolean isFolder = imageFile != null && Files.isDirectory(imageFile);
        List<String> options = image == null ? List.of() : node.options.of(software.getRuntime(), image, isFolder);
        gpus = node.gpus.take(start.getGpus(), stopped);
        container = image == null
                ? null
                : new Container(software.getRuntime(), image, isFolder, options, gpus, "farflow-" + UUID.randomUUID());
    }

    /** An attempt that is stopped leaves the installation to go on, since others may be waiting for it. */
    private void install(BooleanSupplier stopped) throws IOException {
        FutureTask<Boolean> installation = new FutureTask<>(() -> {
            node.cache.install(software, false);
            return true;
        });
        new ThreadFactoryBuilder()
                .setDaemon(true)
                .setNameFormat("install")
                .build()
                .newThread(installation)
                .start();
        while (!stopped.getAsBoolean()) {
            try {
                Uninterruptibles.getUninterruptibly(installation, POLL);
                return;
            } catch (ExecutionException e) {
                throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
            } catch (TimeoutException e) {
                // It is still under way.
            }
        }
        throw new IOException("it was stopped while its software was being installed");
    }

    public boolean hasContainer() {
        return container != null;
    }

    /** Whether the command's processes descend from its shell. Those of podman and docker do not. */
    public boolean isInSight() {
        return container == null || !Container.isEngine(container.runtime());
    }

    /** Commands for the task's own shell, before its variables are set. Each ends with a semicolon. */
    public String activation(Path scratch) throws IOException {
        return (container == null ? modules(" || exit") : "") + homeAndConda(scratch);
    }

    /**
     * The same for the user's shell in a kept folder. A module that cannot be loaded does not end it. The node's
     * variables that the command names get the values that they had.
     */
    public String activationForUser(Path scratch) throws IOException {
        return (container == null
                        ? exports(Maps.filterKeys(namedVariables(), name -> !name.equals("TMPDIR"))) + modules("")
                        : "")
                + homeAndConda(scratch);
    }

    private static String exports(Map<String, String> variables) {
        return variables.entrySet().stream()
                .map(variable -> "export " + quoteOnOneLine(variable.getKey() + "=" + variable.getValue()) + "; ")
                .collect(Collectors.joining());
    }

    private String homeAndConda(Path scratch) throws IOException {
        StringBuilder commands = new StringBuilder();
        if (container != null) {
            Map<String, String> variables = new TreeMap<>(namedVariables());
            // The user's own would bring in their Python and R packages.
            variables.put(
                    "HOME", Files.createDirectories(scratch.resolve("home")).toString());
            commands.append(exports(variables));
        }
        if (condaPrefix != null) {
            commands.append(
                    "export CONDA_PREFIX=" + quoteOnOneLine(condaPrefix.toString())
                            + " PYTHONNOUSERSITE=1; PATH=$CONDA_PREFIX/bin:$PATH; "
                            + "for __farflow_file in \"$CONDA_PREFIX\"/etc/conda/activate.d/*.sh; do [[ ! -e $__farflow_file ]] || source \"$__farflow_file\"; done; ");
        }
        return commands.toString();
    }

    private String modules(String onFailure) {
        return software.getModulesList().stream()
                .map(name -> "module load " + quoteOnOneLine(name) + onFailure + "; ")
                .collect(Collectors.joining());
    }

    /** A container has none of the node's variables, but for those that its command names. */
    private Map<String, String> namedVariables() {
        Set<String> names = new HashSet<>(start.getInheritedMap().keySet());
        names.add("TMPDIR");
        VARIABLE.matcher(start.getScript()).results().forEach(reference -> names.add(reference.group(1)));
        return Maps.filterKeys(
                node.environment,
                name -> names.contains(name)
                        && !NOT_FOR_CONTAINERS.matcher(name).matches());
    }

    /** The task's exported variables, with its devices. A task that has none sees none, unless it sets that itself. */
    public Map<String, String> environment(Map<String, String> own) {
        if (!node.gpus.areAssigned() || (gpus.isEmpty() && own.containsKey(Gpus.VARIABLE))) {
            return own;
        }
        Map<String, String> all = new HashMap<>(own);
        all.put(Gpus.VARIABLE, String.join(",", container == null ? gpus : container.gpusInside()));
        return all;
    }

    /**
     * Bash that runs the script in the container. That sees the node's scratch folder, which has the script and the
     * sandbox, and these further files.
     */
    public String launcher(Path script, Path workingFolder, Path log, List<Mount> inputs) throws IOException {
        return "exec >>" + quoteOnOneLine(log.toString()) + " 2>&1; " + modules(" || exit")
                + requireNonNull(container)
                        .command(script, workingFolder, mounts(requireNonNull(script.getParent()), inputs))
                + "\n";
    }

    /** Bash that fills an array with the words that start a Bash in the container, for the user of a kept folder. */
    public String launcherForUser(String array, Path keptFolder, Path workingFolder, List<Mount> inputs) {
        return modules("") + "\n"
                + requireNonNull(container).wordsForUser(array, workingFolder, mounts(keptFolder, inputs));
    }

    private List<Mount> mounts(Path scratch, List<Mount> inputs) {
        List<Mount> mounts = new ArrayList<>();
        Optional.ofNullable(node.environment.get("TMPDIR"))
                .map(Path::of)
                .filter(Path::isAbsolute)
                .filter(Files::isDirectory)
                .ifPresent(folder -> mounts.add(new Mount(folder, folder, true)));
        start.getAbsoluteInputsList().stream()
                .map(input -> Path.of(input.getFile().getPath()))
                .filter(path -> Files.exists(path) && !path.equals(Path.of(software.getImagePath())))
                .forEach(path -> mounts.add(new Mount(path, path, false)));
        if (condaPrefix != null) {
            mounts.add(new Mount(condaPrefix, condaPrefix, false));
        }
        mounts.add(new Mount(scratch, scratch, true));
        mounts.addAll(inputs);
        // A mount hides those below it that were made before it.
        mounts.sort(Comparator.comparing(mount -> mount.target().getNameCount()));
        return mounts.stream().distinct().toList();
    }

    /** For an attempt that was stopped. */
    public void removeContainer() {
        if (container != null) {
            container.remove(node.environment);
        }
    }

    @Override
    public void close() {
        node.gpus.giveBack(gpus);
    }
}
