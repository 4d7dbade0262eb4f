package dev.farflow.internal.format;

import com.google.common.collect.Maps;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Notation;
import dev.farflow.internal.document.Scalar;
import dev.farflow.internal.document.Sequence;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Uris;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/** Reads and checks the entries under {@code tasks}. */
final class RuleReader {
    private static final List<String> KEYS = List.of(
            "run",
            "inputs",
            "outputs",
            "streams",
            "foreach",
            "rows",
            "cores",
            "memory",
            "resources",
            "site",
            "after",
            "files",
            "env",
            "retries",
            "timeout",
            "estimate",
            "repeatable",
            "kind",
            "container",
            "conda",
            "modules",
            "split");
    private static final List<String> ESTIMATE_KEYS = List.of("time", "size");

    private final Map<String, String> params;

    private final Home home;
    private final SoftwareReader software;

    RuleReader(Map<String, String> params, Home home) {
        this.params = params;
        this.home = home;
        software = new SoftwareReader(home);
    }

    Rule read(Value entry) {
        if (entry.key().isBlank()) {
            throw entry.error("a task needs a name as its key");
        }
        Mapping task = entry.mapping().allowOnly(KEYS);
        if (task.find("rows").isPresent() && task.find("foreach").isPresent()) {
            throw task.require("rows", "")
                    .error(
                            "a task has rows or foreach, not both; for several sheets, write a pattern, as in rows: sheets/$batch.csv");
        }
        return read(
                task,
                task.find("rows")
                        .<Foreach>map(rows -> Rows.read(rows, task, params, home))
                        .or(() -> task.find("foreach").map(this::foreach))
                        .orElse(Combinations.SINGLE));
    }

    Rule read(Mapping task, Foreach foreach) {
        Set<String> names = namesWith(foreach);
        task.find("outputs").ifPresent(RuleReader::refuseCommas);
        List<PathTemplate> outputs = paths(task, "outputs", names);
        for (PathTemplate output : outputs) {
            // A URI as an output is refused later, with better advice.
            if (output.hasStar() && !Uris.isUri(output.toString())) {
                throw output.error("the output " + output + " has a *, but outputs must be known before the run;"
                        + " list them, or make a directory the output by ending its path in /");
            }
        }
        List<PathTemplate> inputs = paths(task, "inputs", names);
        return new Rule(
                task.key(),
                task.find("kind").map(Value::text).orElse(task.key()),
                foreach,
                new Command(script(task), params, environment(task, names))
                        .inheriting(script(task), home.environment()),
                inputs,
                paths(task, "files", names),
                outputs,
                streams(task, outputs, names),
                task.find("after").map(Value::items).orElse(List.of()),
                TaskSettings.read(task, names, params, software),
                estimate(task, outputs.size()),
                task.find("split")
                        .map(split -> Split.read(task.key(), split, inputs))
                        .orElse(null),
                task.location());
    }

    /** Refuses {@code outputs: a, b}. As an input it would not be found, but as an output it would name one file. */
    private static void refuseCommas(Value outputs) {
        if (outputs instanceof Scalar one
                && one.notation().style() == Notation.Style.PLAIN
                && one.text().contains(",")) {
            throw outputs.error("outputs names one file, " + Spelling.quote(one.text()) + PathAdvice.asList(one.text())
                    + ", or put quotes around a name that has a comma");
        }
    }

    private Foreach foreach(Value value) {
        if (value instanceof Sequence) {
            throw value.error("foreach needs a name for its values, as in foreach: {row: [0, 1]}, or a pattern");
        }
        return value instanceof Mapping lists
                ? Combinations.read(lists, params)
                : CapturePattern.read(value, params, home);
    }

    private Set<String> namesWith(Foreach foreach) {
        if (foreach.names().isEmpty()) {
            return params.keySet();
        }
        Set<String> names = new LinkedHashSet<>(foreach.names());
        names.addAll(params.keySet());
        return names;
    }

    /** The places of the streams among the outputs. */
    private List<Integer> streams(Mapping task, List<PathTemplate> outputs, Set<String> names) {
        Optional<Value> listed = task.find("streams");
        if (listed.isEmpty()) {
            return List.of();
        }
        Map<String, String> placeholders = Maps.toMap(names, name -> "${" + name + "}");
        List<String> spellings =
                outputs.stream().map(output -> output.outline(placeholders)).toList();
        Set<Integer> places = new LinkedHashSet<>();
        for (Value item : listed.get().items()) {
            String stream = PathTemplate.parse(item, names).outline(placeholders);
            if (!spellings.contains(stream)) {
                throw item.error("the stream " + item.text()
                        + " is not among the task's outputs; streams lists paths that are under outputs too");
            } else if (stream.endsWith("/")) {
                throw item.error("the stream " + item.text() + " is a directory, but only a plain file can be one");
            }
            places.add(spellings.indexOf(stream));
        }
        return List.copyOf(places);
    }

    private static String script(Mapping task) {
        Value run = task.require("run", "sort \"$input\" > \"$output\"");
        if (run.text().isBlank()) {
            throw run.error("run is empty; for a task that does nothing, write run: \"true\"");
        }
        JoinedLines.check(run);
        return run.text();
    }

    private List<PathTemplate> paths(Mapping task, String key, Set<String> names) {
        Optional<Value> listed = task.find(key);
        if (listed.isEmpty()) {
            return List.of();
        }
        List<Value> items = listed.get().items();
        PathTemplate[] paths = new PathTemplate[items.size()];
        for (int i = 0; i < paths.length; i++) {
            PathTemplate path = PathTemplate.parse(items.get(i), names);
            paths[i] = key.equals("outputs") ? path : path.asInput(params, home);
        }
        return List.of(paths);
    }

    private static Map<String, String> environment(Mapping task, Set<String> names) {
        Optional<Value> env = task.find("env");
        if (env.isEmpty()) {
            return Map.of();
        }
        Map<String, String> environment = new LinkedHashMap<>();
        for (Value entry : env.get().mapping().entries()) {
            if (names.contains(entry.key())) {
                throw entry.error(entry.key() + " is already a parameter or a foreach name; to export it, start run"
                        + " with: export " + entry.key());
            }
            environment.put(
                    VariableNames.forEnvironment(entry.key(), entry),
                    EnvironmentValues.check(entry, env.get().mapping(), names));
        }
        return Collections.unmodifiableMap(environment);
    }

    private static Estimate estimate(Mapping task, int outputCount) {
        Optional<Value> given = task.find("estimate");
        if (given.isEmpty()) {
            return Estimate.UNKNOWN;
        }
        Mapping estimate = given.get().mapping().allowOnly(ESTIMATE_KEYS);
        Optional<Value> time = estimate.find("time");
        Optional<Value> size = estimate.find("size");
        return new Estimate(
                time.isEmpty()
                        ? OptionalDouble.empty()
                        : OptionalDouble.of(time.get().as(Units::parseSeconds)),
                size.isEmpty() ? List.of() : sizes(size.get(), outputCount));
    }

    private static List<Long> sizes(Value size, int outputCount) {
        if (!(size instanceof Sequence)) {
            return Collections.nCopies(outputCount, size.as(Units::parseBytes));
        }
        if (size.items().size() != outputCount) {
            throw size.error("size lists " + size.items().size() + " sizes for " + outputCount
                    + " outputs; give one for each, or a single size for all");
        }
        return size.items().stream().map(item -> item.as(Units::parseBytes)).toList();
    }
}
