package dev.farflow.internal.format;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Task;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The outputs of an open run's tasks so far. To the reader of an addition they are existing files, whatever the folder holds at
 * their paths. What is in one can be known only once it has been delivered.
 */
final class EarlierOutputs {
    /** By path, the id of the task that makes it. */
    private final Map<String, String> makers = new HashMap<>();

    /** By directory, the names in it that are outputs or lead to one. */
    private final SetMultimap<String, String> names = LinkedHashMultimap.create();

    private final Set<String> unpacked = new HashSet<>();
    private final Set<String> delivered = ConcurrentHashMap.newKeySet();

    void add(Task task) {
        if (task.command().interpreter() == Interpreter.UNPACK) {
            unpacked.addAll(task.outputs());
            return;
        }
        for (String output : task.outputs()) {
            makers.put(output, task.id());
            String path = output;
            while (!path.isEmpty()
                    && names.put(
                            PathText.parent(path),
                            path.substring(PathText.parent(path).length()))) {
                path = PathText.parent(path);
            }
        }
    }

    /** Unlike the other methods, any thread may call it. */
    void setDelivered(String output) {
        delivered.add(output);
    }

    /** The output that is the path, or else the directory output that holds it. */
    Optional<String> around(String path) {
        for (String place = path; !makers.isEmpty() && !place.isEmpty(); place = PathText.parent(place)) {
            if (makers.containsKey(place)) {
                return Optional.of(place);
            }
        }
        return Optional.empty();
    }

    boolean covers(String path) {
        return around(path).isPresent();
    }

    /** Whether the path lies inside a directory output, and is not yet a file of its own. */
    boolean isPacked(String path) {
        return covers(path) && !makers.containsKey(path) && !unpacked.contains(path);
    }

    Set<String> namesIn(String directory) {
        return names.get(directory);
    }

    /** For a path that an output {@link #covers}. A member of a directory that has not been delivered is taken on trust. */
    Optional<InputFile> find(String path, FileTree folder) {
        boolean isHere = around(path).filter(delivered::contains).isPresent();
        OptionalLong bytes = isHere && (isPacked(path) || !path.endsWith("/")) ? folder.size(path) : OptionalLong.of(0);
        return bytes.isEmpty() && isPacked(path)
                ? Optional.empty()
                : Optional.of(new InputFile(bytes.orElse(0), true, Set.of()));
    }

    /** Call it before looking into a path in the folder, which may hold an earlier run's version of an output. */
    void requireDelivered(String path) {
        around(path).filter(output -> !delivered.contains(output)).ifPresent(output -> {
            throw new BadInputException("the new tasks depend on what is in " + output + ", which task "
                    + makers.get(output) + " makes and which has not been delivered; have it among that task's results,"
                    + " and add these tasks once that one has ended");
        });
    }

    /** Why a path that an addition would take for a source cannot be one. {@code inner} is its path within the folder. */
    void checkSource(String path, String inner) {
        if (!inner.equals(path) && covers(inner)) {
            throw new BadInputException("a task makes that file; write it as " + inner);
        } else if (makers.containsKey(PathText.otherKind(inner))) {
            throw new BadInputException(SourceFiles.explainOtherKind(inner));
        } else if (names.containsKey(inner)) {
            throw new BadInputException("the output " + outputInside(inner)
                    + " lies inside that directory; read its files with a pattern such as " + inner + "*");
        }
    }

    /** In words, the earlier output that leaves no room for a new one at this path. */
    Optional<String> clash(String output) {
        String directory = output.endsWith("/") ? output : output + "/";
        return PathText.placesAround(output).stream()
                .filter(makers::containsKey)
                .findFirst()
                .or(() -> names.containsKey(directory) ? Optional.of(outputInside(directory)) : Optional.empty())
                .map(other -> "the earlier task " + makers.get(other) + " makes "
                        + (other.equals(output)
                                ? "that too; a file has one producer"
                                : other + "; give them separate paths"));
    }

    private String outputInside(String directory) {
        String path = directory;
        while (names.containsKey(path)) {
            path += names.get(path).iterator().next();
        }
        return path;
    }
}
