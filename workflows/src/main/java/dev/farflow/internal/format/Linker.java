package dev.farflow.internal.format;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns an {@link UnlinkedTask} into a {@link Task} by resolving its inputs and its {@code after} list. */
final class Linker {
    private final DeclaredOutputs outputs;
    private final InputMatches matches;
    private final SourceFiles sources;
    private final TaskNames names;
    private final SizeLimit sizeLimit;
    /**
     * Patterns whose matches have been checked. Checking each only once lets a huge workflow hit its size limit
     * quickly.
     */
    private final Set<String> checkedPatterns = new HashSet<>();

    private final Map<String, List<String>> idsByName = new HashMap<>();

    Linker(DeclaredOutputs outputs, InputMatches matches, SourceFiles sources, TaskNames names, SizeLimit sizeLimit) {
        this.outputs = outputs;
        this.matches = matches;
        this.sources = sources;
        this.names = names;
        this.sizeLimit = sizeLimit;
    }

    Task link(UnlinkedTask task) {
        Rule rule = task.rule();
        TaskSettings.Filled settings = rule.settings().fill(task.variables());
        List<PathTemplate> helpers = settings.image().isEmpty()
                ? rule.helpers()
                : Stream.concat(rule.helpers().stream(), settings.image().stream())
                        .toList();
        return task.complete(
                concat(rule.inputs(), input -> reads(input, task)),
                concat(helpers, helper -> reads(helper, task)),
                concat(rule.after(), wait -> after(wait, task)),
                settings);
    }

    /** Joins the lists for several entries. The list for a single entry is not copied, so that tasks can share it. */
    private static <T> List<String> concat(List<T> entries, Function<T, List<String>> resolve) {
        if (entries.size() <= 1) {
            return entries.isEmpty() ? List.of() : resolve.apply(entries.get(0));
        }
        List<String> all = new ArrayList<>();
        for (T entry : entries) {
            all.addAll(resolve.apply(entry));
        }
        return List.copyOf(all);
    }

    private List<String> reads(PathTemplate template, UnlinkedTask reader) {
        String path = template.path(reader.variables());
        if (!PathText.isPattern(path)) {
            sources.require(path, reader, template);
            return List.of(path);
        }
        List<String> paths = matches.of(path, reader);
        if (paths.isEmpty()) {
            throw template.error("the pattern " + PathText.show(path) + " of " + reader.id()
                    + outputs.directoryAround(path)
                            .map(directory -> " looks " + outputs.explainInside(directory))
                            .orElseGet(() -> " matches no existing file and no other task's output"
                                    + matches.explainEmpty(path, template)));
        }
        sizeLimit.addLinks(paths.size() - 1L, reader.rule());
        if (checkedPatterns.add(path)) {
            paths.forEach(match -> sources.require(match, reader, template));
        }
        return paths;
    }

    private List<String> after(Value wait, UnlinkedTask task) {
        String name = wait.text();
        if (names.find(name).isEmpty() && name.contains("$")) {
            Map<String, String> variables = task.variables();
            name = PathText.show(PathTemplate.parse(wait, variables.keySet()).fill(variables, UnlinkedTask::escape));
        }
        List<String> ids = idsByName.computeIfAbsent(
                name, key -> names.find(key).stream().map(UnlinkedTask::id).toList());
        if (ids.isEmpty()) {
            throw wait.error(
                    "task " + task.id() + " is to run after " + Spelling.quote(name) + ", but there is no such task"
                            + (name.contains(",") && !name.contains("[")
                                    ? PathAdvice.asList(name)
                                    : Spelling.suggest(name, names.all())));
        }
        sizeLimit.addLinks(ids.size(), task.rule());
        return ids;
    }
}
