package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Replaces each task that has {@code split} by the tasks that cut its input, run on the pieces, and join the outputs.
 *
 * <p>The number of pieces follows from the input's size. If a task makes the input, the split task and all that descends
 * from it are held back until that size has arrived.
 */
final class SplitExpansion {
    /** An input's size and, if it lies in HDFS, its ranges. */
    private record Extent(long bytes, Map<String, InputFile> ranges) {}

    private final Workflow whole;
    private final ReadOptions options;
    private final Map<String, InputFile> inputs;
    private final Set<String> measured = new HashSet<>();

    /** By the number of a split task, what stands for it so far. */
    private final ListMultimap<Integer, Task> replacements = ArrayListMultimap.create();

    /** By the number of a task that is held back, the file whose size it waits for. */
    private final Map<Integer, String> held = new TreeMap<>();

    /** By a rule's key and an input; empty for an input that is a single piece. */
    private final Map<List<String>, Optional<Pieces>> cuts = new HashMap<>();

    private long spareTasks;

    private SplitExpansion(Workflow whole, ReadOptions options) {
        this.whole = whole;
        this.options = options;
        inputs = new HashMap<>(whole.definition().inputs());
        spareTasks = options.maxTasks() - whole.taskCount();
    }

    /** The splits go by task id. */
    static Workflow of(Workflow whole, Map<String, Split> splits, ReadOptions options) {
        return splits.isEmpty() ? whole : new SplitExpansion(whole, options).expand(splits);
    }

    private Workflow expand(Map<String, Split> splits) {
        for (int task : whole.topologicalOrder()) {
            Arrays.stream(whole.parents(task))
                    .filter(held::containsKey)
                    .findFirst()
                    .ifPresent(parent -> held.put(task, requireNonNull(held.get(parent))));
            Split split = splits.get(whole.task(task).id());
            if (split != null) {
                split.check(whole.task(task));
                if (!held.containsKey(task)) {
                    replace(task, split);
                }
            }
        }
        List<Task> tasks = new ArrayList<>();
        for (int task = 0; task < whole.taskCount(); task++) {
            if (replacements.containsKey(task)) {
                tasks.addAll(replacements.get(task));
            } else if (!held.containsKey(task)) {
                tasks.add(whole.task(task));
            }
        }
        List<String> results = Arrays.stream(whole.results())
                .filter(file -> !held.containsKey(whole.producer(file)))
                .mapToObj(whole::path)
                .toList();
        return new Workflow(
                        whole.name(), whole.folder(), tasks, List.of(), path -> Optional.ofNullable(inputs.get(path)))
                .withResults(results)
                .withPending(pending());
    }

    private void replace(int number, Split split) {
        Task task = whole.task(number);
        String input = task.inputs().get(0);
        List<Task> replacement = replacements.get(number);
        int producer = whole.producer(whole.findFile(input).orElseThrow());
        if (producer != Workflow.NO_TASK && measured.add(input)) {
            replacement.add(Builtins.list(input, whole.task(producer).location()));
        }
        Optional<Extent> extent = producer == Workflow.NO_TASK
                ? Optional.of(ofSource(task, split))
                : options.arrivals().names(input).map(sizes -> new Extent(requireNonNull(sizes.get("")), Map.of()));
        if (extent.isEmpty()) {
            held.put(number, input);
            return;
        }
        Optional<Pieces> pieces = cuts.computeIfAbsent(List.of(split.key(), input), unused -> {
            Optional<Pieces> cut = cut(task, split, extent.get());
            cut.ifPresent(made -> replacement.addAll(made.cutters()));
            return cut;
        });
        replacement.addAll(pieces.map(cut -> cut.tasksFor(task)).orElse(List.of(task)));
        requireRoom(replacement.size() - 1L, task, split);
        spareTasks -= replacement.size() - 1L;
    }

    /** As first read, since a later reading must give the same pieces even if the file has changed. */
    private Extent ofSource(Task task, Split split) {
        String input = task.inputs().get(0);
        InputFile source = requireNonNull(inputs.get(input));
        requireRoom(source.bytes() / split.size(), task, split);
        return options.memo()
                .getLasting(
                        "extent " + split.size() + " " + input,
                        Extent.class,
                        () -> new Extent(
                                source.bytes(),
                                new BlockRanges(options.uris(), options.siteData()).of(input, source, split.size())));
    }

    private Optional<Pieces> cut(Task task, Split split, Extent extent) {
        String input = task.inputs().get(0);
        requireRoom(extent.bytes() / split.size(), task, split);
        if (extent.ranges().size() > 1) {
            inputs.putAll(extent.ranges());
            return Optional.of(Pieces.ofRanges(split, input, extent.ranges()));
        }
        return extent.bytes() > split.size()
                ? Optional.of(Pieces.ofFile(split, input, extent.bytes()))
                : Optional.empty();
    }

    private void requireRoom(long count, Task task, Split split) {
        if (count > spareTasks) {
            throw split.error(
                    task,
                    String.format(
                            Locale.ROOT,
                            "with its pieces, the workflow passes the limit of %,d tasks; give a larger size",
                            options.maxTasks()));
        }
    }

    /** What was pending already, and each rule that has a task held back. */
    private List<Pending> pending() {
        ListMultimap<String, Integer> byKey =
                MultimapBuilder.linkedHashKeys().arrayListValues().build();
        for (int task : held.keySet()) {
            if (whole.task(task).command().interpreter() == Interpreter.BASH) {
                byKey.put(Task.keyOf(whole.task(task).id()), task);
            }
        }
        List<Pending> pending = new ArrayList<>(whole.pending());
        Multimaps.asMap(byKey)
                .forEach((key, tasks) -> pending.add(new Pending(
                        key,
                        "the size of " + held.get(tasks.get(0)),
                        tasks.stream().map(whole::task).toList())));
        return pending;
    }
}
