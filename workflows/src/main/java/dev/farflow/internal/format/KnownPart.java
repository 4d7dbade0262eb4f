package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Divides the selected tasks into those that can be given to a run now, with the built-in tasks for them, and the pending rest. */
final class KnownPart {
    private final Selection selection;
    private final DeclaredOutputs outputs;
    private final List<Task> tasks = new ArrayList<>();

    /** By id, the tasks that wait for an awaited output, or for a task that does, each with one such output. */
    private final Map<String, Awaited> deferred = new HashMap<>();

    private final List<Task> deferredTasks = new ArrayList<>();

    KnownPart(List<Linker.Linked> linked, Selection selection, DeclaredOutputs outputs, MadeDirectories directories) {
        this.selection = selection;
        this.outputs = outputs;
        linked.stream()
                .filter(one -> !one.awaited().isEmpty())
                .forEach(one ->
                        deferred.put(one.task().id(), one.awaited().iterator().next()));
        if (!deferred.isEmpty()) {
            deferDescendants(Lists.transform(linked, Linker.Linked::task));
        }
        linked.forEach(one -> (deferred.containsKey(one.task().id()) ? deferredTasks : tasks).add(one.task()));
        if (!selection.consulted().isEmpty()) {
            addBuiltins(directories);
        }
    }

    private void deferDescendants(List<Task> all) {
        SetMultimap<String, String> children = HashMultimap.create();
        for (Task task : all) {
            parents(task).forEach(parent -> children.put(parent, task.id()));
        }
        Deque<String> unvisited = new ArrayDeque<>(deferred.keySet());
        for (String id = unvisited.poll(); id != null; id = unvisited.poll()) {
            Awaited awaited = requireNonNull(deferred.get(id));
            children.get(id).stream()
                    .filter(child -> deferred.putIfAbsent(child, awaited) == null)
                    .forEach(unvisited::add);
        }
    }

    private Stream<String> parents(Task task) {
        return Stream.concat(
                task.after().stream(),
                reads(task)
                        .flatMap(path -> Stream.ofNullable(
                                outputs.producer(outputs.directoryAround(path).orElse(path))))
                        .map(UnlinkedTask::id));
    }

    private static Stream<String> reads(Task task) {
        return Stream.concat(task.inputs().stream(), task.helpers().stream());
    }

    private void addBuiltins(MadeDirectories directories) {
        Set<Awaited> consulted = new LinkedHashSet<>(selection.consulted());
        selection
                .consulted()
                .forEach(awaited -> outputs.awaitedAround(awaited.path()).ifPresent(consulted::add));
        consulted.stream().filter(this::canBeMade).map(Awaited::builtin).forEach(tasks::add);
        SetMultimap<String, String> read = LinkedHashMultimap.create();
        Stream.concat(tasks.stream().flatMap(KnownPart::reads), selection.results().stream())
                .forEach(path -> outputs.directoryAround(path).ifPresent(directory -> read.put(directory, path)));
        for (String directory : read.keySet()) {
            Map<String, Long> members = directories.members(directory);
            Location location =
                    requireNonNull(outputs.producer(directory)).rule().location();
            Set<String> missing = Sets.difference(read.get(directory), members.keySet());
            if (!missing.isEmpty()) {
                throw new BadInputException(
                        location,
                        missing.iterator().next()
                                + " cannot be read by itself, since no path under inputs spells out its folders; read "
                                + directory + " instead");
            }
            tasks.add(Builtins.unpack(directory, members, location));
        }
    }

    private boolean canBeMade(Awaited awaited) {
        return !deferred.containsKey(awaited.producer().id());
    }

    List<Task> tasks() {
        return tasks;
    }

    /** What cannot be given yet, by rule. The predicate tells whether what is needed of an output has arrived. */
    List<Pending> pending(List<Rule> rules, TaskNames names, Unknowns unknowns, Predicate<Awaited> hasArrived) {
        SetMultimap<String, Awaited> awaited = LinkedHashMultimap.create();
        ListMultimap<String, Task> examples = ArrayListMultimap.create();
        for (Rule rule : rules) {
            if (awaited.putAll(
                    rule.key(), Sets.intersection(unknowns.awaitedForTasks(rule.key()), selection.consulted()))) {
                examples.put(rule.key(), rule.example());
            }
        }
        for (Task task : deferredTasks) {
            String key = names.find(task.id()).get(0).rule().key();
            awaited.put(key, requireNonNull(deferred.get(task.id())));
            examples.put(key, task);
        }
        if (awaited.isEmpty()) {
            awaited.putAll(selection.openResults());
        }
        if (!awaited.isEmpty()
                && selection.consulted().stream().noneMatch(one -> canBeMade(one) && !hasArrived.test(one))) {
            Awaited stuck = awaited.values().iterator().next();
            throw new BadInputException(
                    stuck.producer().rule().location(),
                    "the tasks form a cycle: " + awaited.keySet().iterator().next() + " needs " + stuck.describe()
                            + ", but the inputs of " + stuck.producer().id()
                            + " depend on that too; write the outputs to separate directories");
        }
        return awaited.keySet().stream()
                .map(key -> new Pending(key, describe(awaited.get(key)), List.copyOf(examples.get(key))))
                .toList();
    }

    private static String describe(Set<Awaited> awaited) {
        return awaited.iterator().next().describe()
                + (awaited.size() > 1 ? " and " + (awaited.size() - 1) + " more" : "");
    }

    /** The outputs of the tasks that would be among the last, if no pattern had looked into their directories in vain. */
    private Stream<String> onlyListed(Workflow known) {
        return selection.consulted().stream()
                .map(Awaited::producer)
                .distinct()
                .filter(producer -> !selection.isSource(producer)
                        && Arrays.stream(known.children(
                                        known.findTask(producer.id()).orElseThrow()))
                                .allMatch(child -> known.task(child).command().interpreter() == Interpreter.LIST))
                .flatMap(producer -> producer.outputs().stream());
    }

    /** The results that are made by now. By default, those are the outputs of the tasks that nothing follows or is going to. */
    List<String> results(Workflow known, List<Pending> pending, List<Rule> rules) {
        if (selection.isSelective()) {
            return selection.results().stream()
                    .filter(path -> known.findFile(path).isPresent())
                    .toList();
        } else if (pending.isEmpty()) {
            return Stream.concat(known.resultPaths().stream(), onlyListed(known))
                    .toList();
        }
        Set<String> followed = deferredTasks.stream().flatMap(this::parents).collect(Collectors.toSet());
        Set<String> keys = pending.stream().map(Pending::name).collect(Collectors.toSet());
        Outlines<String> reads = new Outlines<>();
        for (Rule rule : Iterables.filter(rules, one -> keys.contains(one.key()))) {
            rule.reads().forEach(read -> reads.add(read.outline(rule.command().variables()), rule.key()));
            rule.after().forEach(wait -> followed.add(Task.keyOf(wait.text())));
        }
        return known.resultPaths().stream()
                .filter(path -> {
                    UnlinkedTask producer = requireNonNull(outputs.producer(path));
                    return !followed.contains(producer.id())
                            && !followed.contains(producer.rule().key())
                            && producer.outputs().stream()
                                    .allMatch(
                                            output -> reads.overlapping(output).isEmpty());
                })
                .toList();
    }
}
