package dev.farflow.internal.listing;

import dev.farflow.internal.workflow.JobTraits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * One job as a tool lists it. Paths are literal, and either absolute or relative to the file's folder. A directory's
 * path ends in a slash.
 *
 * @param script Bash, which becomes the task's {@code run}
 * @param settings further keys of a task in Farflow's own format, as strings, lists and maps
 * @param line the job's line in the tool's file, or 0 if unknown
 */
public record ListedJob(
        String id,
        String kind,
        String script,
        List<String> inputs,
        List<String> helpers,
        List<String> outputs,
        List<String> after,
        Map<String, Object> settings,
        int line,
        JobTraits traits) {

    /** The variables under {@code env}. */
    public Map<String, String> environment() {
        Map<String, String> environment = new TreeMap<>();
        if (settings.get("env") instanceof Map<?, ?> variables) {
            variables.forEach((name, value) -> environment.put(String.valueOf(name), String.valueOf(value)));
        }
        return environment;
    }

    ListedJob mapTexts(UnaryOperator<String> change) {
        Map<String, Object> others = new LinkedHashMap<>();
        settings.forEach((key, value) -> others.put(key, mapTexts(value, change)));
        return new ListedJob(
                change.apply(id),
                change.apply(kind),
                change.apply(script),
                inputs.stream().map(change).toList(),
                helpers.stream().map(change).toList(),
                outputs.stream().map(change).toList(),
                after.stream().map(change).toList(),
                others,
                line,
                new JobTraits(traits.always(), traits.stamp(), change.apply(traits.text())));
    }

    private static Object mapTexts(Object setting, UnaryOperator<String> change) {
        if (setting instanceof Map<?, ?> map) {
            Map<Object, Object> others = new LinkedHashMap<>();
            map.forEach((key, value) -> others.put(key, mapTexts(value, change)));
            return others;
        } else if (setting instanceof List<?> list) {
            return list.stream().map(item -> mapTexts(item, change)).toList();
        }
        return setting instanceof String text ? change.apply(text) : setting;
    }

    public ListedJob with(String otherScript, Map<String, String> environment) {
        Map<String, Object> others = new LinkedHashMap<>(settings);
        others.put("env", environment);
        return new ListedJob(id, kind, otherScript, inputs, helpers, outputs, after, others, line, traits);
    }

    public ListedJob withInputs(List<String> others) {
        return new ListedJob(id, kind, script, others, helpers, outputs, after, settings, line, traits);
    }
}
