package dev.farflow.internal.format;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.farflow.internal.workflow.Addition;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What an open run has been given so far. With it among the {@link ReadOptions}, a workflow is read as a <i>part</i> of that run:
 * earlier outputs are its inputs, and an empty task stands in for each earlier one that it runs after. So reading and checking a
 * part take time in proportion to the part alone. Not safe for use by several threads.
 */
public final class EarlierTasks {
    private static final String STAND_IN = "farflow:earlier";

    final EarlierOutputs outputs = new EarlierOutputs();

    private final Path folder;
    private final EarlierSources sources;
    private final Set<String> ids = new HashSet<>();
    private final ListMultimap<String, String> idsByKey = ArrayListMultimap.create();
    private long links;

    public EarlierTasks(Path folder) {
        this.folder = folder;
        sources = new EarlierSources(folder);
    }

    /** The ids that a key or an id stands for. */
    List<String> named(String name) {
        return name.contains("[") && ids.contains(name) ? List.of(name) : idsByKey.get(name);
    }

    /** The tasks, and a stand-in for each earlier one that they run after. */
    List<Task> withStandIns(List<Task> tasks) {
        Set<String> present = tasks.stream().map(Task::id).collect(Collectors.toCollection(HashSet::new));
        List<Task> all = new ArrayList<>(tasks);
        for (Task task : tasks) {
            task.after().stream()
                    .filter(present::add)
                    .forEach(id -> all.add(new Task(
                            id,
                            STAND_IN,
                            Command.of("true"),
                            List.of(),
                            List.of(),
                            List.of(),
                            List.of(),
                            Demand.ONE_CORE,
                            Policy.DEFAULT,
                            Estimate.UNKNOWN,
                            task.location())));
        }
        return all;
    }

    /**
     * Checks a part against the earlier ones, and gives it the tasks that unpack what it reads inside their directories.
     *
     * @param maxTasks how many the whole run may have
     */
    Workflow complete(Workflow part, long maxTasks) {
        if (!part.folder().equals(folder)) {
            throw new BadInputException(
                    "the new tasks are for the folder " + part.folder() + ", but the run's is " + folder);
        } else if (!part.pending().isEmpty()) {
            Pending first = part.pending().get(0);
            throw new BadInputException("task " + first.name() + " depends on " + first.awaits()
                    + ", and an open run takes only tasks that are known at once; first add the task that makes that, with it"
                    + " among the results, and add " + first.name() + " once that task has ended");
        }
        ownTasks(part).forEach(this::checkIsNew);
        sourcesOf(part).forEach(file -> sources.check(part.path(file), part.input(file), firstReader(part, file)));
        Workflow whole = withUnpacking(part);
        SizeLimit limit = new SizeLimit(maxTasks, ids.size(), links);
        ownTasks(whole).forEach(task -> limit.add(task, linksOf(task)));
        return whole;
    }

    private void checkIsNew(Task task) {
        if (ids.contains(task.id())) {
            throw new BadInputException(
                    task.location(), "the run has a task " + task.id() + " already; give the new one another key");
        }
        for (String output : task.outputs()) {
            outputs.clash(output).or(() -> sources.clash(output)).ifPresent(clash -> {
                throw new BadInputException(
                        task.location(), "task " + task.id() + " makes " + output + ", but " + clash);
            });
        }
    }

    private Workflow withUnpacking(Workflow part) {
        Map<String, SortedMap<String, Long>> members = new LinkedHashMap<>();
        inputsOf(part)
                .filter(file -> outputs.isPacked(part.path(file)))
                .forEach(file -> members.computeIfAbsent(
                                outputs.around(part.path(file)).orElseThrow(), unused -> new TreeMap<>())
                        .put(part.path(file), part.input(file).bytes()));
        if (members.isEmpty()) {
            return part;
        }
        Workflow.Definition before = part.definition();
        List<Task> tasks = new ArrayList<>(before.tasks());
        Map<String, InputFile> inputs = new HashMap<>(before.inputs());
        members.forEach((directory, sizes) -> {
            Task reader = firstReader(part, part.findFile(sizes.firstKey()).orElseThrow());
            tasks.add(Builtins.unpackPart(directory, sizes, reader.location()));
            inputs.put(directory, new InputFile(0, true, Set.of()));
        });
        return new Workflow(part.name(), folder, tasks, List.of(), path -> Optional.ofNullable(inputs.get(path)))
                .withResults(before.results());
    }

    /** What the part adds to the run. */
    public Addition additionOf(Workflow part) {
        return new Addition(
                ownTasks(part).toList(),
                sourcesOf(part).boxed().collect(Collectors.toMap(part::path, part::input)),
                part.resultPaths(),
                Arrays.stream(part.results())
                        .filter(part::isTarget)
                        .mapToObj(part::path)
                        .toList());
    }

    /** Call it once the run has accepted the part. */
    public void add(Workflow part) {
        sourcesOf(part).forEach(file -> sources.add(part.path(file), part.input(file), firstReader(part, file)));
        ownTasks(part).forEach(task -> {
            ids.add(task.id());
            idsByKey.put(Task.keyOf(task.id()), task.id());
            links += linksOf(task);
            outputs.add(task);
        });
    }

    /** Notes that this run's version of an output lies in the folder. Any thread may call it. */
    public void setDelivered(String output) {
        outputs.setDelivered(output);
    }

    private static Stream<Task> ownTasks(Workflow part) {
        return IntStream.range(0, part.taskCount())
                .mapToObj(part::task)
                .filter(task -> !task.kind().equals(STAND_IN));
    }

    private static IntStream inputsOf(Workflow part) {
        return IntStream.range(0, part.fileCount()).filter(file -> part.producer(file) == Workflow.NO_TASK);
    }

    private IntStream sourcesOf(Workflow part) {
        return inputsOf(part).filter(file -> !outputs.covers(part.path(file)));
    }

    private static Task firstReader(Workflow part, int file) {
        return part.task(part.readers(file)[0]);
    }

    private static long linksOf(Task task) {
        return (long) task.inputs().size()
                + task.helpers().size()
                + task.outputs().size()
                + task.after().size();
    }
}
