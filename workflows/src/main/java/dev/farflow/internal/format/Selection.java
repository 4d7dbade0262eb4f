package dev.farflow.internal.format;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Uris;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The results that were asked for, and the tasks that they need. */
final class Selection {
    private final DeclaredOutputs outputs;
    private final TaskNames names;
    private final SourceFiles sources;
    private final MadeDirectories directories;
    private final Unknowns unknowns;
    private final Set<String> results = new LinkedHashSet<>();
    private final Set<UnlinkedTask> needed = new HashSet<>();
    private final Deque<UnlinkedTask> unlinked = new ArrayDeque<>();

    /** The outputs of which the names or rows are needed, whether or not they have arrived. */
    private final Set<Awaited> consulted = new LinkedHashSet<>();

    /** By a result as it was asked for, what must arrive before it can be told which files it means. */
    private final SetMultimap<String, Awaited> openResults = LinkedHashMultimap.create();

    private final Set<UnlinkedTask> sourcesOfTasks = new HashSet<>();
    private final List<PathTemplate> emptyResults = new ArrayList<>();
    private boolean selective;

    Selection(
            DeclaredOutputs outputs,
            TaskNames names,
            SourceFiles sources,
            MadeDirectories directories,
            Unknowns unknowns) {
        this.outputs = outputs;
        this.names = names;
        this.sources = sources;
        this.directories = directories;
        this.unknowns = unknowns;
    }

    /** Adds a target from the command line: a path, a key or an id, taken literally. */
    void addTarget(String target, Location workflowFile) {
        selective = true;
        if (!add(PathText.normalize(target), target)) {
            throw new BadInputException(workflowFile, "the target " + explainUnknown(target));
        }
    }

    /** Adds the entries of {@code results}. Unlike targets, they may use parameters and {@code *}. */
    void addResults(List<Value> entries, Map<String, String> params) {
        selective |= !entries.isEmpty();
        Map<String, PathTemplate> patterns = new LinkedHashMap<>();
        for (Value entry : entries) {
            PathTemplate template = PathTemplate.parse(entry, params.keySet());
            String path = template.path(params);
            if (Uris.isUri(path)) {
                throw entry.error("the result " + template + " " + UriRules.NOT_AN_OUTPUT);
            } else if (template.hasStar()) {
                patterns.put(path, template);
            } else if (!add(path, template.fill(params, UnlinkedTask::escape))) {
                throw entry.error("the result " + explainUnknown(path));
            }
        }
        if (!patterns.isEmpty()) {
            addMatches(patterns);
        }
    }

    private boolean add(String path, String name) {
        String inner = sources.withinFolder(path);
        return addOutput(inner)
                || addTasks(name)
                || addMember(inner)
                || await(path, Sets.union(unknowns.awaitedFor(inner), unknowns.awaitedFor(inner + "/")));
    }

    private void addMatches(Map<String, PathTemplate> patterns) {
        PatternSet set = new PatternSet(patterns.keySet());
        Set<String> matched = new HashSet<>();
        for (String output : outputs.paths()) {
            set.match(output, pattern -> {
                matched.add(pattern);
                addOutput(output);
            });
        }
        patterns.forEach((pattern, template) -> {
            boolean open = await(template.toString(), unknowns.awaitedFor(pattern));
            if (!matched.contains(pattern) && !open && !unknowns.mayBeEmpty(pattern)) {
                throw template.error("the result " + template + " matches no task's output"
                        + outputs.directoryAround(pattern)
                                .map(directory -> "; ask for " + directory)
                                .orElse(PathAdvice.about(template.toString())));
            } else if (!matched.contains(pattern) && !open) {
                emptyResults.add(template);
            }
        });
    }

    private boolean addOutput(String typed) {
        for (String path : List.of(typed, typed + "/")) {
            UnlinkedTask producer = outputs.producer(path);
            if (producer != null) {
                results.add(path);
                need(producer);
                return true;
            }
        }
        return false;
    }

    private boolean addMember(String path) {
        Awaited directory = outputs.awaitedAround(path).orElse(null);
        if (directory == null) {
            return false;
        }
        consult(directory);
        if (directories.entries(directory.path()).isEmpty()) {
            return await(path, Set.of(directory));
        }
        Optional<String> member = Stream.of(path, path + "/")
                .filter(directories.members(directory.path())::containsKey)
                .findFirst();
        member.ifPresent(results::add);
        return member.isPresent();
    }

    private boolean addTasks(String name) {
        List<UnlinkedTask> tasks = names.find(name);
        for (UnlinkedTask task : tasks) {
            results.addAll(task.outputs());
            need(task);
        }
        boolean isId = tasks.size() == 1 && tasks.get(0).id().equals(name);
        return (!isId && await(name, unknowns.awaitedForTasks(name)))
                || !tasks.isEmpty()
                || unknowns.mayHaveNoTasks(name);
    }

    private boolean await(String result, Set<Awaited> awaited) {
        openResults.putAll(result, awaited);
        awaited.forEach(this::consult);
        return !awaited.isEmpty();
    }

    private String explainUnknown(String target) {
        Optional<Awaited> directory = outputs.awaitedAround(PathText.normalize(target));
        if (directory.isPresent()) {
            return target + " is not among the files that "
                    + directory.get().producer().id() + " has put in "
                    + directory.get().path();
        }
        List<String> choices = new ArrayList<>(names.all());
        choices.addAll(outputs.paths());
        // In key[value], the brackets belong to a task id, so advice about wildcards would mislead.
        String advice = names.find(Task.keyOf(target)).isEmpty() ? PathAdvice.about(target) : "";
        return Spelling.quote(target) + " is neither a task nor a task's output"
                + (advice.isEmpty() ? Spelling.suggest(target, choices) : advice);
    }

    void need(UnlinkedTask task) {
        if (needed.add(task)) {
            unlinked.add(task);
        }
    }

    private void consult(Awaited awaited) {
        if (consulted.add(awaited)) {
            need(awaited.producer());
        }
    }

    /** Whether anything was asked for. If not, every task runs, and the last ones make the results. */
    boolean isSelective() {
        return selective;
    }

    /** A file inside a directory is left out if all of that is asked for too. */
    List<String> results() {
        return results.stream()
                .filter(path ->
                        outputs.directoryAround(path).filter(results::contains).isEmpty())
                .toList();
    }

    SetMultimap<String, Awaited> openResults() {
        return openResults;
    }

    /** Whether any task was expanded from this one's directory or sheet. */
    boolean isSource(UnlinkedTask task) {
        return sourcesOfTasks.contains(task);
    }

    /** The patterns under {@code results} that might have matched what tasks made, and do not. */
    List<PathTemplate> emptyResults() {
        return emptyResults;
    }

    Set<Awaited> consulted() {
        return consulted;
    }

    /**
     * The tasks that the results need, in declared order; all of them, if nothing was asked for.
     *
     * @param arrived the directories and sheets from which rules were expanded
     */
    List<Linker.Linked> tasks(List<UnlinkedTask> unlinkedTasks, Linker linker, Stream<Awaited> arrived) {
        List<Linker.Linked> tasks = selective
                ? linkNeeded(unlinkedTasks, linker)
                : unlinkedTasks.stream().map(linker::link).toList();
        unlinkedTasks.forEach(task -> task.source().ifPresent(sourcesOfTasks::add));
        if (!selective) {
            consulted.addAll(unknowns.all());
            tasks.forEach(task -> consulted.addAll(task.consulted()));
        }
        arrived.filter(awaited -> !selective || needed.contains(awaited.producer()))
                .forEach(consulted::add);
        return tasks;
    }

    private List<Linker.Linked> linkNeeded(List<UnlinkedTask> unlinkedTasks, Linker linker) {
        Map<UnlinkedTask, Linker.Linked> linked = new HashMap<>();
        while (!unlinked.isEmpty()) {
            UnlinkedTask task = unlinked.remove();
            Linker.Linked complete = linker.link(task);
            linked.put(task, complete);
            needProducers(complete.task().inputs());
            needProducers(complete.task().helpers());
            complete.task().after().forEach(id -> names.find(id).forEach(this::need));
            complete.awaited().forEach(this::consult);
            complete.consulted().forEach(this::consult);
            task.source().ifPresent(this::need);
        }
        return unlinkedTasks.stream()
                .filter(linked::containsKey)
                .map(linked::get)
                .toList();
    }

    private void needProducers(List<String> paths) {
        for (String path : paths) {
            UnlinkedTask producer = outputs.producer(path);
            if (producer != null) {
                need(producer);
            }
        }
    }
}
