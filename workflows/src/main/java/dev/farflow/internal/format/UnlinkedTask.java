package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Task;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A task whose id and outputs are known, but whose inputs are not yet resolved. Compared by identity. */
final class UnlinkedTask {
    private final Rule rule;
    private final String id;
    private final Map<String, String> variables;
    private final List<String> outputs;
    private final @Nullable UnlinkedTask source;
    private Location location;

    UnlinkedTask(Rule rule, List<String> values) {
        this(rule, values, values, null);
    }

    /**
     * @param naming the values that its id shows
     * @param source the task from whose directory or sheet it was expanded
     */
    UnlinkedTask(Rule rule, List<String> naming, List<String> values, @Nullable UnlinkedTask source) {
        this.rule = rule;
        this.source = source;
        location = rule.location();
        Map<String, String> params = rule.command().variables();
        id = naming.isEmpty() ? rule.key() : idOf(rule.key(), naming);
        variables =
                values.isEmpty() ? params : new Bindings(params, rule.foreach().names(), List.copyOf(values));
        String[] paths = new String[rule.outputs().size()];
        for (int i = 0; i < paths.length; i++) {
            paths[i] = rule.outputs().get(i).path(variables);
        }
        outputs = List.of(paths);
    }

    private static String idOf(String key, List<String> values) {
        StringJoiner id = new StringJoiner(",", key + "[", "]");
        for (String value : values) {
            id.add(escape(value));
        }
        return id.toString();
    }

    /** Escapes a value for use in a task id. */
    static String escape(String value) {
        return value.replace("\\", "\\\\").replace(",", "\\,").replace("]", "\\]");
    }

    Rule rule() {
        return rule;
    }

    String id() {
        return id;
    }

    Map<String, String> variables() {
        return variables;
    }

    List<String> outputs() {
        return outputs;
    }

    Optional<UnlinkedTask> source() {
        return Optional.ofNullable(source);
    }

    /** For a row of a sheet that a task makes. */
    UnlinkedTask declaredAt(Location row) {
        location = row;
        return this;
    }

    /** Refuses a row's value that keeps a pattern from matching an output, since the row would silently be missing. */
    void checkIsSeenBy(PatternSet patterns) {
        if (!(rule.foreach() instanceof Rows)
                || variables.values().stream().noneMatch(value -> value.contains("/") || value.startsWith("."))) {
            return;
        }
        Map<String, String> plain = Maps.transformEntries(
                variables,
                (name, value) -> rule.foreach().names().contains(name)
                        ? requireNonNull(value).replaceAll("/|^\\.", "_")
                        : value);
        for (int i = 0; i < outputs.size(); i++) {
            Set<String> missing = new TreeSet<>();
            patterns.match(rule.outputs().get(i).outline(plain), missing::add);
            patterns.match(outputs.get(i), missing::remove);
            if (!missing.isEmpty()) {
                throw errorAt(
                        outputs.get(i),
                        "the pattern " + PathText.show(missing.iterator().next()) + " would miss " + outputs.get(i)
                                + " of " + id
                                + ", since a wildcard matches no / and no leading dot; change that value in the sheet");
            }
        }
    }

    /** An error on the line that declares one of the outputs. */
    BadInputException errorAt(String output, String message) {
        return rule.outputs().get(outputs.lastIndexOf(output)).error(message);
    }

    Task complete(List<String> inputs, List<String> helpers, List<String> after, TaskSettings.Filled settings) {
        Command shared = rule.command().in(settings.software());
        return new Task(
                id,
                rule.kind(),
                variables instanceof Bindings ? shared.with(variables) : shared,
                inputs,
                helpers,
                outputs,
                after,
                settings.demand(),
                rule.streams().isEmpty()
                        ? settings.policy()
                        : settings.policy()
                                .withStreams(rule.streams().stream()
                                        .map(outputs::get)
                                        .toList()),
                rule.estimate(),
                location);
    }
}
