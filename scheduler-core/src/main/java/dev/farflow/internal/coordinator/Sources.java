package dev.farflow.internal.coordinator;

import dev.farflow.internal.journal.FileQueries;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that a command reads, or that runs have read, and that must not be written by any name or link. */
public final class Sources {
    /** What each is, such as "the workflow", by the path that it was given. */
    private final Map<Path, String> roles = new LinkedHashMap<>();

    public Sources add(@Nullable Path path, String role) {
        if (path != null) {
            roles.putIfAbsent(path.toAbsolutePath(), role);
        }
        return this;
    }

    public Sources addInputs(Workflow workflow) {
        for (int file = 0; file < workflow.fileCount() && !workflow.isTrace(); file++) {
            if (workflow.producer(file) == Workflow.NO_TASK && !workflow.isUri(file)) {
                add(workflow.folder().resolve(workflow.path(file)), "the input " + workflow.path(file));
            }
        }
        return this;
    }

    /** Adds the state itself, and all that its runs have read in the workflow's folder. */
    public Sources addRecorded(StateFolder state, Path folder) throws IOException {
        add(state.journal(), "the journal");
        // A folder that --state names may be one in which the user keeps other things.
        add(StateFolder.in(state.path().resolveSibling("")).path(), "Farflow's state");
        for (String path : Journal.consult(state, journal -> new FileQueries(journal).pathsRead())
                .orElse(List.of())) {
            add(folder.resolve(path), "the input " + path);
            add(state.path().resolveSibling(path), "the input " + path);
        }
        return add(state.lock(), "Farflow's state");
    }

    /** The role of the source that this existing file is, or lies in. */
    public Optional<String> roleOf(Path file) throws IOException {
        Path real = file.toRealPath();
        for (Map.Entry<Path, String> source : roles.entrySet()) {
            Path path = source.getKey();
            if (Files.isDirectory(path)
                    ? real.startsWith(path.toRealPath())
                    : Files.exists(path) && Files.isSameFile(path, real)) {
                return Optional.of(source.getValue());
            }
        }
        return Optional.empty();
    }

    /** A test of whether a path is a source, holds one or lies in one. */
    public Predicate<Path> overlapping() throws IOException {
        Set<Path> real = new HashSet<>();
        for (Path path : roles.keySet()) {
            if (Files.exists(path)) {
                real.add(path.toRealPath());
                real.add(entryOf(path, new HashMap<>()));
            }
        }
        Set<Path> holders = real.stream().flatMap(Sources::withAncestors).collect(Collectors.toSet());
        Map<Path, Path> folders = new HashMap<>();
        return path -> {
            try {
                Path entry = entryOf(path, folders);
                return holders.contains(entry) || withAncestors(entry).anyMatch(real::contains);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    private static Stream<Path> withAncestors(Path path) {
        return Stream.iterate(path, Objects::nonNull, Path::getParent);
    }

    /** Refuses a workflow that would deliver a result in place of a source, around one, or inside one. */
    void checkResults(Workflow workflow) throws IOException {
        Map<Path, String> real = new HashMap<>();
        Map<Path, String> holders = new HashMap<>();
        Map<Path, Path> folders = new HashMap<>();
        for (Map.Entry<Path, String> source : roles.entrySet()) {
            Path entry = entryOf(source.getKey(), folders);
            for (Path place : Files.isSymbolicLink(entry) && Files.exists(entry)
                    ? List.of(entry, entry.toRealPath())
                    : List.of(entry)) {
                real.put(place, source.getValue());
                Path holder = place.getParent();
                while (holder != null && holders.putIfAbsent(holder, source.getValue()) == null) {
                    holder = holder.getParent();
                }
            }
        }
        // An input that holds the whole folder, such as /data/, cannot help holding the results too.
        Path home = entryOf(workflow.folder().resolve("any"), folders);
        real.keySet().removeIf(home::startsWith);
        for (int result : workflow.results()) {
            Path entry = entryOf(workflow.folder().resolve(workflow.path(result)), folders);
            String role = holders.get(entry);
            for (Path place = entry; role == null && place != null; place = place.getParent()) {
                role = real.get(place);
            }
            if (role != null) {
                Task producer = workflow.task(workflow.producer(result));
                throw new BadInputException(
                        producer.location(),
                        "the output " + workflow.path(result) + " of " + producer.id() + " would overwrite " + role
                                + "; choose another path");
            }
        }
    }

    /** The path with the links in its folders followed, but not one in its last name, which a delivery would replace. */
    private static Path entryOf(Path path, Map<Path, Path> folders) throws IOException {
        Path parent = path.getParent();
        if (parent == null) {
            return path;
        }
        Path folder = folders.get(parent);
        if (folder == null) {
            folder = Files.exists(parent) ? parent.toRealPath() : entryOf(parent, folders);
            folders.put(parent, folder);
        }
        return folder.resolve(path.getFileName());
    }
}
