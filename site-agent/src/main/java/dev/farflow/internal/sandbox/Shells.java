package dev.farflow.internal.sandbox;

import com.google.common.collect.Maps;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.shell.UserEnvironment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;

/** A node's idle shells. A new one starts only when all the others are busy. */
public final class Shells implements AutoCloseable {

    private final Path folder;
    private final BashEnvironment environment;
    private final Set<String> siteVariables;
    private final OutsideFiles outsideFiles;
    private final String compressors;
    private final Deque<Shell> idle = new ConcurrentLinkedDeque<>();

    private final AtomicLong started = new AtomicLong();
    private final SpareFolders spareFolders;

    /** Apart from the others, since they keep two directories. */
    private final SpareFolders spareCwlFolders;

    private final UsageSampler sampler = new UsageSampler();
    private final Map<String, NamedPipe> pipes = new ConcurrentHashMap<>();

    public Shells(Path folder, Map<String, String> environment) {
        this.folder = folder;
        spareFolders = new SpareFolders(folder, "work-");
        spareCwlFolders = new SpareFolders(folder, "step-");
        this.environment = new BashEnvironment(environment);
        siteVariables = environment.keySet();
        outsideFiles = new OutsideFiles(folder, environment);
        compressors = Compressors.install(folder, environment.getOrDefault("PATH", ""));
    }

    Optional<ReadOnlyMounts> findMounts() throws IOException {
        return ReadOnlyMounts.find(folder, environment);
    }

    BashEnvironment environment() {
        return environment;
    }

    SpareFolders spareFolders() {
        return spareFolders;
    }

    SpareFolders spareCwlFolders() {
        return spareCwlFolders;
    }

    /** By id, the pipes between the tasks that the shells run. */
    Map<String, NamedPipe> pipes() {
        return pipes;
    }

    UsageSampler sampler() {
        return sampler;
    }

    public OutsideFiles outsideFiles() {
        return outsideFiles;
    }

    /** Adds the variables inherited from the user's shell to the task's environment, unless this node sets them itself. */
    Wire.Start withInherited(Wire.Start start) {
        return start.getInheritedCount() == 0
                ? start
                : start.toBuilder()
                        .putAllEnvironment(
                                Maps.filterKeys(start.getInheritedMap(), name -> !siteVariables.contains(name)))
                        .build();
    }

    Shell take() throws IOException {
        for (Shell shell = idle.poll(); shell != null; shell = idle.poll()) {
            if (shell.isUsable()) {
                return shell;
            }
            shell.close();
        }
        return new Shell(folder, started.incrementAndGet(), environment, compressors);
    }

    void giveBack(Shell shell) {
        idle.push(shell);
    }

    @Override
    public void close() {
        idle.forEach(Shell::close);
        sampler.close();
    }

    /** See {@link UserEnvironment#variables}. */
    public static Map<String, String> usersEnvironment() {
        return UserEnvironment.variables();
    }
}
