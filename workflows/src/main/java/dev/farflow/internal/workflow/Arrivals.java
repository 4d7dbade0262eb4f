package dev.farflow.internal.workflow;

import dev.farflow.internal.content.NameList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * What the {@link Builtins} have brought to the coordinator so far in a run.
 *
 * @param files by the path of such a task's output, where it lies on this machine
 */
public record Arrivals(Map<String, Path> files) {
    public static final Arrivals NONE = new Arrivals(Map.of());

    /** A copy of an output, which must not be written to. */
    public Optional<Path> content(String path) {
        return Optional.ofNullable(files.get(Builtins.copyOf(path)));
    }

    /** All that a directory output holds, as {@link NameList#read} gives it. It is read again at each call. */
    public Optional<Map<String, Long>> names(String directory) {
        Path list = files.get(Builtins.namesOf(directory));
        try {
            return list == null ? Optional.empty() : Optional.of(NameList.read(list));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
