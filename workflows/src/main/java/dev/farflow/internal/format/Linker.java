package dev.farflow.internal.format;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns an {@link UnlinkedTask} into a {@link Task} by resolving its inputs and its {@code after} list. */
final class Linker {
    /**
     * A task with all of its inputs that are known.
     *
     * @param awaited what must arrive before the rest are known
     * @param consulted the directory outputs in which it has looked
     */
    record Linked(Task task, Set<Awaited> awaited, Set<Awaited> consulted) {}

    /** What a path, a pattern or a name under {@code after} stands for. */
    private record Found(List<String> items, Set<Awaited> awaited, Set<Awaited> consulted) {
        Found(List<String> items) {
            this(items, Set.of(), Set.of());
        }
    }

    private final DeclaredOutputs outputs;
    private final InputMatches matches;
    private final SourceFiles sources;
    private final TaskNames names;
    private final MadeDirectories directories;
    private final Unknowns unknowns;
    private final SizeLimit sizeLimit;

    /** Patterns whose matches have been checked. Checking each only once lets a huge workflow hit its size limit quickly. */
    private final Set<String> checkedPatterns = new HashSet<>();

    /** By pattern as written, the tasks for which it matches nothing in what other tasks have made. */
    private final ListMultimap<PathTemplate, String> emptyPatterns = LinkedListMultimap.create();

    private final Map<String, List<String>> idsByName = new HashMap<>();

    /** By pattern and by a rule's key, the matches inside directory outputs. */
    private final Table<String, String, Found> inner = HashBasedTable.create();

    Linker(
            DeclaredOutputs outputs,
            InputMatches matches,
            SourceFiles sources,
            TaskNames names,
            MadeDirectories directories,
            Unknowns unknowns,
            SizeLimit sizeLimit) {
        this.outputs = outputs;
        this.matches = matches;
        this.sources = sources;
        this.names = names;
        this.directories = directories;
        this.unknowns = unknowns;
        this.sizeLimit = sizeLimit;
    }

    Linked link(UnlinkedTask task) {
        Rule rule = task.rule();
        TaskSettings.Filled settings = rule.settings().fill(task.variables());
        List<PathTemplate> templates = settings.image().isEmpty()
                ? rule.helpers()
                : Stream.concat(rule.helpers().stream(), settings.image().stream())
                        .toList();
        Found inputs = concat(rule.inputs(), input -> reads(input, task));
        Found helpers = concat(templates, helper -> reads(helper, task));
        Found after = concat(rule.after(), wait -> after(wait, task));
        return new Linked(
                task.complete(inputs.items(), helpers.items(), after.items(), settings),
                union(union(inputs.awaited(), helpers.awaited()), after.awaited()),
                union(inputs.consulted(), helpers.consulted()));
    }

    /** Such a pattern may well be misspelt. */
    void warnOfEmptyPatterns(Consumer<String> warnings) {
        emptyPatterns
                .asMap()
                .forEach((pattern, readers) ->
                        warnings.accept("the pattern " + pattern + " matches nothing that was made, so "
                                + readers.iterator().next()
                                + (readers.size() > 1 ? " and " + (readers.size() - 1) + " more get" : " gets")
                                + " no file from it"));
    }

    /** Joins the lists for several entries. The list for a single entry is not copied, so that tasks can share it. */
    private static <T> Found concat(List<T> entries, Function<T, Found> resolve) {
        if (entries.size() <= 1) {
            return entries.isEmpty() ? new Found(List.of()) : resolve.apply(entries.get(0));
        }
        List<String> items = new ArrayList<>();
        Set<Awaited> awaited = Set.of();
        Set<Awaited> consulted = Set.of();
        for (T entry : entries) {
            Found found = resolve.apply(entry);
            items.addAll(found.items());
            awaited = adding(awaited, found.awaited());
            consulted = adding(consulted, found.consulted());
        }
        return new Found(List.copyOf(items), awaited, consulted);
    }

    /** Most tasks await nothing, so a set is made only for its first members. */
    private static Set<Awaited> adding(Set<Awaited> own, Set<Awaited> more) {
        if (more.isEmpty()) {
            return own;
        }
        Set<Awaited> all = own.isEmpty() ? new LinkedHashSet<>() : own;
        all.addAll(more);
        return all;
    }

    private static Set<Awaited> union(Set<Awaited> some, Set<Awaited> more) {
        return more.isEmpty()
                ? some
                : some.isEmpty() ? more : Sets.union(some, more).immutableCopy();
    }

    private Found reads(PathTemplate template, UnlinkedTask reader) {
        String path = template.path(reader.variables());
        if (!PathText.isPattern(path)) {
            return outputs.producer(path) != null ? new Found(List.of(path)) : literal(path, template, reader);
        }
        List<String> paths = matches.of(path, reader);
        Found inside = matches.directoriesUnder(path).isEmpty()
                ? new Found(List.of())
                : inner.row(path).computeIfAbsent(reader.rule().key(), key -> matchInside(path, reader));
        Set<Awaited> awaited = union(inside.awaited(), unknowns.awaitedFor(path, reader));
        if (paths.isEmpty() && inside.consulted().isEmpty() && awaited.isEmpty() && !unknowns.mayBeEmpty(path)) {
            throw template.error("the pattern " + PathText.show(path) + " of " + reader.id()
                    + " matches no existing file and no other task's output" + matches.explainEmpty(path, template));
        }
        if (paths.isEmpty() && inside.items().isEmpty() && awaited.isEmpty()) {
            emptyPatterns.put(template, reader.id());
        }
        sizeLimit.addLinks(Math.max(0, paths.size() + inside.items().size() - 1L), reader.rule());
        if (checkedPatterns.add(path)) {
            paths.forEach(match -> sources.require(match, reader, template));
        }
        return new Found(
                inside.items().isEmpty()
                        ? paths
                        : paths.isEmpty()
                                ? inside.items()
                                : Stream.concat(paths.stream(), inside.items().stream())
                                        .sorted(PathText::compare)
                                        .toList(),
                awaited,
                inside.consulted());
    }

    private Found matchInside(String pattern, UnlinkedTask reader) {
        PatternSet patterns = new PatternSet(List.of(pattern));
        Found found = new Found(new ArrayList<>(), new LinkedHashSet<>(), new LinkedHashSet<>());
        for (Awaited directory :
                Sets.filter(matches.directoriesUnder(pattern), one -> unknowns.enters(reader, pattern, one))) {
            found.consulted().add(directory);
            directories
                    .entries(directory.path())
                    .ifPresentOrElse(
                            entries -> entries.keySet()
                                    .forEach(path -> patterns.match(
                                            path, unused -> found.items().add(path))),
                            () -> found.awaited().add(directory));
        }
        return new Found(found.items().stream().sorted(PathText::compare).toList(), found.awaited(), found.consulted());
    }

    private Found literal(String path, PathTemplate template, UnlinkedTask reader) {
        Awaited directory = outputs.awaitedAround(path)
                .filter(around -> !around.producer().equals(reader))
                .orElse(null);
        if (directory == null) {
            Set<Awaited> awaited = unknowns.awaitedFor(path, reader);
            if (awaited.isEmpty()) {
                sources.require(path, reader, template);
            }
            return new Found(awaited.isEmpty() ? List.of(path) : List.of(), awaited, Set.of());
        }
        Map<String, Long> entries = directories.entries(directory.path()).orElse(null);
        if (entries != null && !entries.containsKey(path)) {
            throw template.error("task " + reader.id() + " reads " + path + ", but "
                    + (entries.containsKey(PathText.otherKind(path))
                            ? SourceFiles.explainOtherKind(path)
                            : directory.producer().id() + " did not put that in " + directory.path()
                                    + Spelling.suggestNearest(path, List.copyOf(entries.keySet()))));
        }
        return entries == null
                ? new Found(List.of(), Set.of(directory), Set.of(directory))
                : new Found(List.of(path), Set.of(), Set.of(directory));
    }

    private Found after(Value wait, UnlinkedTask task) {
        String name = wait.text();
        if (name.contains("$") && names.ids(name).isEmpty()) {
            Map<String, String> variables = task.variables();
            name = PathText.show(PathTemplate.parse(wait, variables.keySet()).fill(variables, UnlinkedTask::escape));
        }
        List<String> ids = idsByName.computeIfAbsent(name, names::ids);
        Set<Awaited> awaited = ids.contains(name) ? Set.of() : unknowns.awaitedForTasks(name);
        if (ids.isEmpty() && awaited.isEmpty() && !unknowns.mayHaveNoTasks(name)) {
            throw wait.error(
                    "task " + task.id() + " is to run after " + Spelling.quote(name) + ", but there is no such task"
                            + (name.contains(",") && !name.contains("[")
                                    ? PathAdvice.asList(name)
                                    : Spelling.suggest(name, names.all())));
        }
        sizeLimit.addLinks(ids.size(), task.rule());
        return new Found(ids, awaited, Set.of());
    }
}
