package dev.farflow.internal.facade;

import static com.google.common.base.Preconditions.checkArgument;

import dev.farflow.api.Flow;
import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.format.WorkflowFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a workflow as the parsed tree of a workflow file, so that code gets the same checks and errors as a file. */
public final class FlowBuilder implements Flow.Builder {
    private static final Pattern NAME_OR_DOLLAR = Pattern.compile("\\$\\$|\\$(\\w+)|\\$\\{(\\w+)}");

    private final String name;
    private final Path folder;
    private final Map<String, String> params = new LinkedHashMap<>();
    private final Map<String, StepBuilder> steps = new LinkedHashMap<>();

    /** The pattern of each gather step, by key. It is resolved in {@link #build}, once all parameters are known. */
    private final Map<String, String> gathered = new HashMap<>();

    private @Nullable List<String> results;

    public FlowBuilder(String name, Path folder) {
        this.name = name;
        this.folder = folder.toAbsolutePath().normalize();
    }

    @Override
    public Flow.Builder param(String key, String value) {
        params.put(key, value);
        return this;
    }

    @Override
    public StepBuilder task(String key, String script) {
        checkArgument(!steps.containsKey(key), "there is a task %s already", key);
        StepBuilder step = new StepBuilder().set("run", script);
        steps.put(key, step);
        return step;
    }

    @Override
    public Flow.Step map(String key, String pattern, String output, String script) {
        return task(key, script).set("foreach", pattern).inputs(pattern).outputs(output);
    }

    @Override
    public Flow.Step gather(String key, String pattern, String output, String script) {
        Flow.Step step = task(key, script).outputs(output);
        gathered.put(key, pattern);
        return step;
    }

    @Override
    public Flow.Builder results(String... pathsOrTasks) {
        results = List.of(pathsOrTasks);
        return this;
    }

    @Override
    public Flow build() {
        Map<String, Object> tasks = new LinkedHashMap<>();
        steps.forEach((key, step) -> tasks.put(
                key,
                step.tree(Stream.ofNullable(gathered.get(key))
                        .map(pattern -> withStars(pattern, step))
                        .toList())));
        Map<String, Object> file = new LinkedHashMap<>(Map.of("name", name, "params", params, "tasks", tasks));
        if (results != null) {
            file.put("results", results);
        }
        Mapping root = ApiErrors.translate(
                () -> Document.of(file, "the workflow " + name).mapping());
        return new FlowSource(
                folder,
                options -> WorkflowFile.read(root, folder.resolve(".workflow-in-code"), options),
                Map.of(),
                List.of(),
                List.of());
    }

    private String withStars(String pattern, StepBuilder step) {
        return NAME_OR_DOLLAR
                .matcher(pattern)
                .replaceAll(found -> {
                    String variable = found.group(1) == null ? found.group(2) : found.group(1);
                    return variable == null || params.containsKey(variable) || step.rangesOver(variable)
                            ? Matcher.quoteReplacement(found.group())
                            : "*";
                })
                .replaceAll("\\*+", "*");
    }
}
