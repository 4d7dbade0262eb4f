package dev.farflow.internal.format;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Uris;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes a workflow from the rules of a file in Farflow's own format, as far as it can be known by now. */
final class OwnWorkflow {
    private final Path file;
    private final Path folder;
    private final Home home;
    private final ReadOptions options;
    private final List<Rule> rules;
    private final Exclusions exclusions;
    private final UriInputs uris;
    private final ExistingFiles existing;
    private final MadeDirectories directories;
    private final Expansion expansion;
    private final List<UnlinkedTask> unlinkedTasks;
    private final DeclaredOutputs outputs;
    private final Unknowns unknowns;
    private final TaskNames names;
    private final SourceFiles sources;

    /** Expands the rules. */
    OwnWorkflow(Path file, List<Rule> rules, RuleReader reader, Home home, ReadOptions options) {
        this.home = home;
        this.file = file;
        this.rules = rules;
        this.options = options;
        folder = home.folder();
        exclusions = new Exclusions(folder, options.excluded());
        uris = new UriInputs(options.uris());
        existing = new ExistingFiles(home, options, uris, exclusions);
        directories = new MadeDirectories(options.arrivals(), rules);
        expansion = Expansion.of(
                rules,
                new Expansion.Sources(
                        existing, directories, new SheetTasks(reader, existing, options), options.maxTasks()));
        unlinkedTasks = expansion.unlinkedTasks();
        outputs = new DeclaredOutputs(unlinkedTasks, file.getFileName().toString());
        unknowns = new Unknowns(expansion, rules, unlinkedTasks);
        expansion.checkPatterns(unknowns);
        names = new TaskNames(unlinkedTasks, options.earlier());
        sources = new SourceFiles(folder, options.remoteSites(), existing, outputs);
    }

    /** Selects and links the tasks. The results are the file's, which any targets replace. */
    Workflow build(String name, List<Value> results, Map<String, String> params) {
        Selection selection = new Selection(outputs, names, sources, directories, unknowns);
        if (options.targets().isEmpty()) {
            selection.addResults(results, params);
        } else {
            options.targets().forEach(target -> selection.addTarget(target, new Location(file.toString(), 0)));
        }
        if (options.earlier().isPresent()) {
            // A later addition may need any of them.
            unlinkedTasks.forEach(selection::need);
        }
        InputMatches matches = new InputMatches(unlinkedTasks, outputs, existing, new SizeLimit(options.maxTasks()));
        Linker linker = new Linker(outputs, matches, sources, names, directories, unknowns, expansion.sizeLimit());
        KnownPart part = new KnownPart(
                selection.tasks(unlinkedTasks, linker, expansion.arrived()), selection, outputs, directories);
        List<Pending> pending = part.pending(rules, names, unknowns, this::hasArrived);
        if (pending.isEmpty()) {
            exclusions.checkAllUsed(existing, outputs);
            findOldOutputs();
            existing.reportLeftOut(outputs, options.warnings());
            warnOfEmptyRules();
            linker.warnOfEmptyPatterns(options.warnings());
            selection
                    .emptyResults()
                    .forEach(pattern ->
                            options.warnings().accept("the result " + pattern + " matches nothing that was made"));
        }

        List<Task> tasks = part.tasks().stream().map(this::withScripts).toList();
        Map<String, InputFile> atUris = uris.findWanted();
        Workflow known = new Workflow(
                name,
                folder,
                options.earlier().map(run -> run.withStandIns(tasks)).orElse(tasks),
                List.of(),
                path -> sources.find(path).or(() -> Optional.ofNullable(atUris.get(path))));
        List<String> wanted = part.results(known, pending, rules);
        // Tasks that were asked for and have no outputs leave the default results in force.
        Workflow whole =
                (wanted.isEmpty() && pending.isEmpty() ? known : known.withResults(wanted)).withPending(pending);
        Map<String, Split> splits = splits();
        // The number of pieces follows from the input's size.
        if (!splits.isEmpty()) {
            options.observations().ifPresent(Observations::spoil);
        }
        splits.keySet().stream()
                .flatMapToInt(id -> whole.findTask(id).stream())
                .forEach(task -> existing.earlier()
                        .requireDelivered(whole.task(task).inputs().get(0)));
        return SplitExpansion.of(whole, splits, options);
    }

    /** By task id. */
    private Map<String, Split> splits() {
        Map<String, Split> splits = new HashMap<>();
        for (UnlinkedTask task : unlinkedTasks) {
            Split split = task.rule().split();
            if (split != null) {
                splits.put(task.id(), split);
            }
        }
        return splits;
    }

    private boolean hasArrived(Awaited awaited) {
        return awaited.isDirectory()
                ? directories.entries(awaited.path()).isPresent()
                : options.arrivals().content(awaited.path()).isPresent();
    }

    private Task withScripts(Task task) {
        return task.helpers().isEmpty()
                ? task
                : task.running(home.withVariablesOf(
                        task.helpers().stream()
                                .filter(path ->
                                        !isMade(path) && !existing.earlier().covers(path) && !Uris.isUri(path))
                                .toList(),
                        task.command()));
    }

    private boolean isMade(String path) {
        return outputs.producer(path) != null || outputs.directoryAround(path).isPresent();
    }

    /** Looks up what the tasks that are still to come may need, and so completes the snapshot that is being recorded. */
    HomeSnapshot.Taken foresee(Workflow known, HomeSnapshot snapshot) {
        FutureReads future = new FutureReads(
                known,
                unlinkedTasks,
                rules.stream()
                        .filter(rule -> !unknowns.awaitedForTasks(rule.key()).isEmpty())
                        .toList());
        Map<String, InputFile> inputs = new HashMap<>();
        for (String pattern : future.patterns()) {
            if (!Uris.isUri(pattern)) {
                inputs.putAll(Maps.filterKeys(existing.candidates(pattern), path -> !isMade(path)));
            } else if (!PathText.isPattern(pattern)) {
                inputs.putAll(uris.findIfPossible(pattern));
            }
        }
        Command ofScripts = home.withVariablesOf(
                future.helpersAmong(Sets.filter(inputs.keySet(), path -> !Uris.isUri(path))), Command.of(""));
        Streams.concat(known.tasksAndExamples().map(Task::command), future.commands(), Stream.of(ofScripts))
                .forEach(command -> snapshot.environment().putAll(command.inherited()));
        snapshot.environment().put("HOME", home.userDirectory());
        return new HomeSnapshot.Taken(snapshot, inputs, future.outputsOf(known));
    }

    /** Has the warning about stale outputs cover those that are left from a run which expanded to more tasks. */
    private void findOldOutputs() {
        Set<String> outlines = rules.stream()
                .filter(rule -> unknowns.awaitedForTasks(rule.key()).isEmpty()
                        && rule.foreach().range().isPresent()
                        && unknowns.mayHaveNoTasks(rule.key()))
                .flatMap(rule -> rule.outputs().stream()
                        .map(output -> output.outline(rule.command().variables())))
                .filter(outline -> outline.indexOf(PathText.HOLE) > 0)
                .collect(Collectors.toSet());
        existing.match(new PatternSet(outlines), Map.of(), (pattern, path) -> {});
    }

    private void warnOfEmptyRules() {
        for (Rule rule : rules) {
            rule.foreach()
                    .range()
                    .filter(range -> names.find(rule.key()).isEmpty()
                            && unknowns.awaitedForTasks(rule.key()).isEmpty())
                    .ifPresent(range -> options.warnings()
                            .accept(rule.key() + " has no tasks, since "
                                    + (rule.foreach() instanceof Rows
                                            ? "there are no rows in "
                                            : "no task has made a match for ")
                                    + range.template()));
        }
    }
}
