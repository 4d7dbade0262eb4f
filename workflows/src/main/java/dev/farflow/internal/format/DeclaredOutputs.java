package dev.farflow.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.Uris;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every output of the workflow, with its producer. Refuses outputs that clash, nest or have a forbidden path. */
final class DeclaredOutputs {
    private static final int MAX_NAME_BYTES = 255;

    private final Map<String, UnlinkedTask> producers;
    /** Each directory that contains outputs, mapped to one of them. */
    private final Map<String, String> holders = new HashMap<>();

    DeclaredOutputs(List<UnlinkedTask> unlinkedTasks, String workflowFileName) {
        producers = new LinkedHashMap<>(2 * unlinkedTasks.size());
        for (UnlinkedTask task : unlinkedTasks) {
            for (String output : task.outputs()) {
                checkPlace(output, task, workflowFileName);
                UnlinkedTask other = producers.putIfAbsent(output, task);
                if (other != null) {
                    throw task.errorAt(output, clash(output, task, other));
                }
            }
        }
        producers.forEach(this::checkNesting);
    }

    private static void checkPlace(String output, UnlinkedTask task, String workflowFileName) {
        String fault = null;
        if (output.isEmpty()) {
            fault = "is the workflow's folder itself; name a file or directory in it";
        } else if (Uris.isUri(output)) {
            fault = UriRules.NOT_AN_OUTPUT;
        } else if (PathText.leavesFolder(output) || output.startsWith("~/")) {
            fault = "is outside the workflow's folder; write a relative path that stays inside it";
        } else if (PathText.isState(output)) {
            fault = "lies where Farflow keeps its state; choose another path";
        } else if (output.startsWith(workflowFileName)
                && (output.equals(workflowFileName) || output.startsWith("/", workflowFileName.length()))) {
            fault = "would overwrite the workflow file; choose another path";
        } else if (hasOverlongName(output)) {
            fault = "has a name longer than the " + MAX_NAME_BYTES + " bytes that file systems allow";
        }
        if (fault != null) {
            throw task.errorAt(output, "the output " + Spelling.quote(output) + " of " + task.id() + " " + fault);
        }
    }

    private static boolean hasOverlongName(String path) {
        return path.length() > MAX_NAME_BYTES / 3
                && Arrays.stream(path.split("/")).anyMatch(name -> name.getBytes(UTF_8).length > MAX_NAME_BYTES);
    }

    private static String clash(String output, UnlinkedTask task, UnlinkedTask other) {
        if (task.equals(other)) {
            return "task " + task.id() + " lists the output " + output + " twice";
        }
        return output + " is made by both " + task.id() + " and " + other.id()
                + (task.rule().key().equals(other.rule().key())
                        ? (task.rule().foreach() instanceof Rows
                                ? "; use the sheet's first column in the output's path"
                                : "; use every foreach name in the output's path")
                        : " (" + other.rule().location() + "); a file has one producer");
    }

    private void checkNesting(String output, UnlinkedTask task) {
        if (output.endsWith("/")) {
            refuseIfMade(PathText.otherKind(output), output, task);
        }
        String parent = PathText.parent(output);
        while (!parent.isEmpty() && holders.putIfAbsent(parent, output) == null) {
            refuseIfMade(parent, output, task);
            refuseIfMade(PathText.otherKind(parent), output, task);
            parent = PathText.parent(parent);
        }
    }

    private void refuseIfMade(String outer, String output, UnlinkedTask task) {
        UnlinkedTask other = producers.get(outer);
        if (other != null) {
            throw task.errorAt(
                    output,
                    "the output " + output + " of " + task.id()
                            + (outer.endsWith("/")
                                    ? " lies inside the directory "
                                    : " needs a directory in place of the file ")
                            + outer + ", which " + other.id() + " makes ("
                            + other.rule().location()
                            + "); give them separate paths");
        }
    }

    /** All outputs, in declared order. */
    Set<String> paths() {
        return producers.keySet();
    }

    @Nullable
    UnlinkedTask producer(String path) {
        return producers.get(path);
    }

    Optional<String> outputInside(String directory) {
        return Optional.ofNullable(holders.get(directory));
    }

    /** The directory output that contains the path or pattern, if any. */
    Optional<String> directoryAround(String path) {
        for (String parent = PathText.parent(path); !parent.isEmpty(); parent = PathText.parent(parent)) {
            if (producers.containsKey(parent)) {
                return Optional.of(parent);
            }
        }
        return Optional.empty();
    }

    /** The same, with the task that makes it. */
    Optional<Awaited> awaitedAround(String path) {
        return directoryAround(path).map(directory -> new Awaited(directory, requireNonNull(producers.get(directory))));
    }
}
