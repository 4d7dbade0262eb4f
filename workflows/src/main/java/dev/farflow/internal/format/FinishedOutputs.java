package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.listing.Remainder;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.SiteOnlyFiles;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The outputs on which another tool's further jobs depend, such as those of snakemake's checkpoints, through all readings of one
 * run. The tool is shown the names and sizes in those that are made. A file's content is fetched only once the tool has opened it,
 * and until that has arrived, its output counts as not made.
 */
final class FinishedOutputs {
    /** A directory of up to this size is fetched whole, since a tool that opens one of its files is likely to open more. */
    private static final long SMALL_BYTES = 16_000_000;

    /** When a tool opens one job's output, those of its kind's other jobs are fetched too, up to this size each. */
    private static final long TINY_BYTES = 1_000_000;

    /**
     * Where an awaited output comes from.
     *
     * @param kind that of its job
     * @param upstream the awaited outputs that it is made from
     */
    private record Origin(String kind, Set<String> upstream) {}

    private final Map<String, Origin> awaited = new LinkedHashMap<>();
    private final Set<String> fetched = new LinkedHashSet<>();

    /** By directory, the entries that travel alone. They are fixed by the reading that first needs any. */
    private final Map<String, Set<String>> members = new HashMap<>();

    /** By output, its entries' whole paths with their sizes. A file is its own only entry. */
    private final transient Map<String, Map<String, Long>> shown = new TreeMap<>();

    private transient Arrivals arrivals = Arrivals.NONE;

    /** Begins a reading. What it sets is left out of the {@linkplain Memo#getLasting lasting} form. */
    void update(Arrivals arrived) {
        arrivals = arrived;
        shown.clear();
        awaited.keySet()
                .forEach(output -> arrived.names(output).ifPresent(names -> shown.put(output, entries(output, names))));
        hide(fetched.stream().filter(path -> arrived.content(path).isEmpty()).toList());
    }

    private static Map<String, Long> entries(String output, Map<String, Long> names) {
        Map<String, Long> entries = new HashMap<>(Map.of(output, 0L));
        names.forEach((name, bytes) -> entries.put(output + name, name.endsWith("/") ? 0 : bytes));
        return entries;
    }

    /** The outputs that the tool is shown, without closing slashes. */
    Set<String> paths() {
        return shown.keySet().stream().map(PathText::withoutSlash).collect(Collectors.toSet());
    }

    /** The sites' files with these outputs, which also take the place of any old copy in the folder. */
    SiteOnlyFiles addedTo(SiteOnlyFiles siteFiles, Path folder) {
        NavigableMap<String, InputFile> all =
                new TreeMap<>(siteFiles.without(paths()).entries());
        shown.forEach((output, entries) -> {
            entries.forEach((path, bytes) -> all.put(path, new InputFile(bytes, false, Set.of())));
            andParents(PathText.parent(output))
                    .takeWhile(parent -> !Files.isDirectory(folder.resolve(parent)))
                    .forEach(parent -> all.putIfAbsent(parent, new InputFile(0, false, Set.of())));
        });
        return new SiteOnlyFiles(all, siteFiles.ambiguous(), siteFiles.excluded());
    }

    /** Where the content of each shown file is, if it has arrived. */
    Map<String, Path> copies() {
        Map<String, Path> copies = new HashMap<>();
        for (String path : fetched) {
            arrivals.content(path)
                    .ifPresent(copy -> shown.getOrDefault(path, Map.of(path, 0L)).keySet().stream()
                            .filter(entry -> !entry.endsWith("/"))
                            .forEach(entry -> copies.put(entry, copy.resolve(entry.substring(path.length())))));
        }
        return copies;
    }

    boolean holds(String path) {
        return outputAround(path).isPresent();
    }

    private Optional<String> outputAround(String path) {
        return andParents(path).filter(shown::containsKey).findFirst();
    }

    private static Stream<String> andParents(String path) {
        return Stream.iterate(path, at -> !at.isEmpty() && !at.equals("/"), PathText::parent);
    }

    /** Asks for the files that the tool has opened, and hides their outputs until they have arrived. */
    void fetch(List<String> opened) {
        Set<String> wanted = new TreeSet<>();
        Set<String> kinds = new HashSet<>();
        for (String path : opened) {
            String output = outputAround(path).orElseThrow();
            wanted.add(bytes(output) <= SMALL_BYTES ? output : travelling(path));
            kinds.add(origin(output).kind());
        }
        shown.keySet().stream()
                .filter(output -> kinds.contains(origin(output).kind())
                        && bytes(output) <= TINY_BYTES
                        && !fetched.contains(output))
                .forEach(wanted::add);
        fetched.addAll(wanted);
        hide(wanted);
    }

    private long bytes(String output) {
        return requireNonNull(shown.get(output)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private Origin origin(String output) {
        return requireNonNull(awaited.get(output));
    }

    /** Hides the outputs around these paths, and those made from them, which the tool could no longer account for. */
    private void hide(Collection<String> paths) {
        Set<String> hidden =
                paths.stream().flatMap(path -> outputAround(path).stream()).collect(Collectors.toSet());
        shown.keySet()
                .removeIf(output -> hidden.contains(output)
                        || !Collections.disjoint(hidden, origin(output).upstream()));
    }

    /** The file in which an input travels: itself, unless it lies in a directory that was unpacked without it. */
    String travelling(String input) {
        return andParents(input)
                .filter(members::containsKey)
                .findFirst()
                .map(directory -> andParents(input)
                        .filter(requireNonNull(members.get(directory))::contains)
                        .findFirst()
                        .orElse(directory))
                .orElse(input);
    }

    /** The files that the tool has opened, and that a task can fetch in this reading. */
    List<String> toFetch(Set<String> made) {
        return fetched.stream()
                .filter(path -> andParents(path).anyMatch(made::contains))
                .toList();
    }

    /** Ends a reading, and returns the tasks that the workflow lacks to bring what the tool awaits or has opened. */
    List<Task> builtinsFor(Workflow workflow, Remainder remainder, Location location) {
        for (int number = 0; number < workflow.taskCount(); number++) {
            Task task = workflow.task(number);
            if (task.command().interpreter() == Interpreter.UNPACK) {
                members.putIfAbsent(task.inputs().get(0), Set.copyOf(task.outputs()));
            }
        }
        for (Remainder.Output output : remainder.outputs()) {
            if (!awaited.containsKey(output.path())) {
                awaited.put(output.path(), originOf(output.path(), workflow));
            }
        }
        return Stream.concat(
                        awaited.keySet().stream().map(output -> Builtins.list(output, location)),
                        fetched.stream().map(path -> Builtins.fetch(path, location)))
                .filter(task -> workflow.findTask(task.id()).isEmpty()
                        && workflow.findFile(task.inputs().get(0)).isPresent())
                .toList();
    }

    private Origin originOf(String output, Workflow workflow) {
        int producer = workflow.producer(workflow.findFile(output).orElseThrow());
        return new Origin(
                workflow.task(producer).kind(),
                workflow.ancestors(producer).stream()
                        .mapToObj(workflow::task)
                        .flatMap(task -> task.outputs().stream())
                        .filter(awaited::containsKey)
                        .collect(Collectors.toSet()));
    }
}
