package dev.farflow.internal.facade;

import static com.google.common.base.Preconditions.checkState;

import dev.farflow.api.Flow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Builds one entry under a workflow file's {@code tasks}. */
public final class StepBuilder implements Flow.Step {
    private final Map<String, Object> values = new LinkedHashMap<>();
    private final Map<String, List<String>> lists = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> mappings = new LinkedHashMap<>();

    StepBuilder() {}

    StepBuilder set(String key, Object value) {
        values.put(key, value);
        return this;
    }

    private StepBuilder add(String key, String... items) {
        lists.computeIfAbsent(key, unused -> new ArrayList<>()).addAll(List.of(items));
        return this;
    }

    private StepBuilder put(String key, String name, Object value) {
        mappings.computeIfAbsent(key, unused -> new LinkedHashMap<>()).put(name, value);
        return this;
    }

    boolean rangesOver(String name) {
        return mappings.getOrDefault("foreach", Map.of()).containsKey(name);
    }

    Map<String, Object> tree(List<String> firstInputs) {
        Map<String, Object> tree = new LinkedHashMap<>(values);
        tree.putAll(lists);
        tree.putAll(mappings);
        tree.put(
                "inputs",
                Stream.concat(firstInputs.stream(), lists.getOrDefault("inputs", List.of()).stream())
                        .toList());
        return tree;
    }

    @Override
    public Flow.Step inputs(String... patterns) {
        return add("inputs", patterns);
    }

    @Override
    public Flow.Step outputs(String... paths) {
        return add("outputs", paths);
    }

    @Override
    public Flow.Step streams(String... outputs) {
        return add("streams", outputs);
    }

    @Override
    public Flow.Step files(String... patterns) {
        return add("files", patterns);
    }

    @Override
    public Flow.Step after(String... tasks) {
        return add("after", tasks);
    }

    @Override
    public Flow.Step foreach(String name, Collection<String> range) {
        checkState(!values.containsKey("foreach"), "a map ranges over its pattern already");
        return put("foreach", name, List.copyOf(range));
    }

    @Override
    public Flow.Step foreach(String pattern) {
        checkState(
                !values.containsKey("foreach") && !mappings.containsKey("foreach"), "the step has a foreach already");
        return set("foreach", pattern);
    }

    @Override
    public Flow.Step rows(String sheet) {
        return set("rows", sheet);
    }

    @Override
    public Flow.Step cores(int cores) {
        return set("cores", cores);
    }

    @Override
    public Flow.Step memory(long bytes) {
        return set("memory", bytes + "B");
    }

    @Override
    public Flow.Step resource(String name, long amount) {
        return put("resources", name, amount);
    }

    @Override
    public Flow.Step site(String site) {
        return sites(site);
    }

    @Override
    public Flow.Step sites(String... sites) {
        return set("site", List.of(sites));
    }

    @Override
    public Flow.Step container(String image) {
        return set("container", image);
    }

    @Override
    public Flow.Step conda(String... fileOrPackages) {
        return add("conda", fileOrPackages);
    }

    @Override
    public Flow.Step modules(String... modules) {
        return add("modules", modules);
    }

    @Override
    public Flow.Step env(String name, String value) {
        return put("env", name, value);
    }

    @Override
    public Flow.Step retries(int retries) {
        return set("retries", retries);
    }

    @Override
    public Flow.Step timeout(Duration timeout) {
        return set("timeout", timeout.toMillis() + "ms");
    }

    @Override
    public Flow.Step estimate(Duration time, long bytes) {
        return put("estimate", "time", time.toMillis() + "ms").put("estimate", "size", bytes + "B");
    }

    @Override
    public Flow.Step repeatable() {
        return set("repeatable", true);
    }
}
