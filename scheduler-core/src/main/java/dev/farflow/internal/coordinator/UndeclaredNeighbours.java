package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Explains the commonest failure of a task in our own format: its program looks for an index beside an input, such as
 * {@code a.bam.bai}, and the task has not declared it.
 */
final class UndeclaredNeighbours {
    private static final int MOST_FAILURES = 20;
    private static final int MOST_INPUTS = 100;
    private static final int MOST_NAMES = 5;

    /** Companions that take the place of a file's extension, as {@code a.bai} does beside {@code a.bam}. */
    private static final Set<String> COMPANIONS = Set.of(
            "bai", "crai", "csi", "tbi", "fai", "gzi", "dict", "idx", "index", "bim", "fam", "pvar", "psam", "shx",
            "dbf", "prj", "hdr");

    private final Workflow workflow;
    private final List<String> otherOutputs;
    private final SiteData data;
    private final Map<String, NavigableSet<String>> listings = new HashMap<>();

    /** The other outputs are those of the tasks that a partial run leaves out. */
    UndeclaredNeighbours(Workflow workflow, List<String> otherOutputs, SiteData data) {
        this.otherOutputs = otherOutputs;
        this.workflow = workflow;
        this.data = data;
    }

    /** The same outcome, with a further line in the message of each failure that this may explain. */
    Outcome explain(Outcome outcome) throws InterruptedException {
        List<Failure> failures = new ArrayList<>();
        for (Failure failure : outcome.failures()) {
            boolean commandsFault = failure.kind() == Failure.Kind.COMMAND || failure.kind() == Failure.Kind.TASK;
            failures.add(
                    commandsFault
                                    && failures.size() < MOST_FAILURES
                                    && workflow.toolRules().isEmpty()
                            ? explain(failure)
                            : failure);
        }
        return outcome.withFailures(failures);
    }

    private Failure explain(Failure failure) throws InterruptedException {
        if (failure.task() == null) {
            return failure;
        }
        int number = workflow.findTask(failure.task()).orElseThrow();
        Set<String> found = new TreeSet<>();
        for (int file : Arrays.stream(workflow.reads(number)).limit(MOST_INPUTS).toArray()) {
            if (!workflow.isAbsoluteInput(file)
                    && !workflow.isUri(file)
                    && !workflow.path(file).endsWith("/")) {
                found.addAll(neighbours(workflow.path(file), failure.logTail()));
            }
        }
        Task task = workflow.task(number);
        List.of(task.inputs(), task.helpers(), task.outputs()).forEach(paths -> paths.forEach(found::remove));
        if (found.isEmpty()) {
            return failure;
        }
        return new Failure(
                failure.kind(),
                failure.message() + "\nIt could not see "
                        + String.join(", ", found.stream().limit(MOST_NAMES).toList())
                        + (found.size() > MOST_NAMES ? " and " + (found.size() - MOST_NAMES) + " more" : "")
                        + " beside its input, which it does not declare. If it needs that, add it to its "
                        + (task.command().interpreter() == Interpreter.CWL ? "secondaryFiles." : "inputs or files."),
                failure.task(),
                failure.exitCode(),
                failure.logTail());
    }

    private List<String> neighbours(String path, String log) throws InterruptedException {
        String directory = path.substring(0, path.lastIndexOf('/') + 1);
        String name = path.substring(directory.length());
        String stem = name.replaceFirst("(?<=.)\\.[^.]+(\\.(gz|bgz))?$", "") + ".";
        return list(directory).subSet(stem, stem + Character.MAX_VALUE).stream()
                .filter(other -> other.startsWith(name + ".")
                        || COMPANIONS.contains(other.substring(stem.length()))
                        || log.contains(other))
                .map(other -> directory + other)
                .toList();
    }

    /** What lies there at home or under a site's data, or is made there by a task. */
    private NavigableSet<String> list(String directory) throws InterruptedException {
        NavigableSet<String> names = listings.get(directory);
        if (names != null) {
            return names;
        }
        names = new TreeSet<>();
        String[] atHome = workflow.folder().resolve(directory).toFile().list();
        names.addAll(atHome == null ? List.of() : Arrays.asList(atHome));
        Stream.concat(IntStream.range(0, workflow.fileCount()).mapToObj(workflow::path), otherOutputs.stream())
                .filter(path -> path.startsWith(directory))
                .map(path -> path.substring(directory.length()))
                .forEach(names::add);
        for (Site site : data.sites()) {
            try {
                names.addAll(data.list(site, directory));
            } catch (IOException e) {
                // The failure is reported without this hint.
            }
        }
        listings.put(directory, names);
        return names;
    }
}
