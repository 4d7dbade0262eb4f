package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Uris;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The files that an open run's tasks have read and that no task makes. A run knows one version of each. */
final class EarlierSources {
    /** The time of change is known only for a plain file on this machine. */
    private record Source(String reader, long bytes, long changedMillis) {}

    private final Path folder;
    private final Map<String, Source> sources = new HashMap<>();

    /** Each directory that holds sources, mapped to one of them. */
    private final Map<String, String> holders = new HashMap<>();

    EarlierSources(Path folder) {
        this.folder = folder;
    }

    void add(String path, InputFile file, Task reader) {
        String inner = withinFolder(path);
        sources.putIfAbsent(inner, describe(path, file, reader));
        String parent = PathText.parent(inner);
        while (!parent.isEmpty() && holders.putIfAbsent(parent, inner) == null) {
            parent = PathText.parent(parent);
        }
    }

    /** Refuses a source that the run could not read, or of which it would give the task an old version. */
    void check(String path, InputFile file, Task reader) {
        Source now = describe(path, file, reader);
        Source before = sources.getOrDefault(withinFolder(path), now);
        String fault = null;
        if (isHere(path, file) && !Files.isReadable(folder.resolve(path))) {
            fault = "you have no permission to read that";
        } else if (now.bytes() != before.bytes() || now.changedMillis() != before.changedMillis()) {
            fault = "that has changed since task " + before.reader() + " was added; give the new content another path";
        }
        if (fault != null) {
            throw new BadInputException(reader.location(), "task " + reader.id() + " reads " + path + ", but " + fault);
        }
    }

    /** In words, the source that an output at this path would replace. */
    Optional<String> clash(String output) {
        return PathText.placesAround(output).stream()
                .filter(sources::containsKey)
                .findFirst()
                .or(() -> Optional.ofNullable(holders.get(output.endsWith("/") ? output : output + "/")))
                .map(source -> "the earlier task "
                        + requireNonNull(sources.get(source)).reader() + " has taken " + source
                        + " as a source; write the output elsewhere");
    }

    private Source describe(String path, InputFile file, Task reader) {
        boolean plain = isHere(path, file) && !path.endsWith("/");
        return new Source(
                reader.id(), file.bytes(), plain ? folder.resolve(path).toFile().lastModified() : 0);
    }

    private static boolean isHere(String path, InputFile file) {
        return file.atHome() && !Uris.isUri(path);
    }

    private String withinFolder(String path) {
        return PathText.within(PathText.normalize(folder + "/"), path);
    }
}
