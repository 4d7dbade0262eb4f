package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Scalar;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Software;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The settings of a rule that may use {@code $name}, and so may differ from task to task. */
final class TaskSettings {
    /**
     * The settings of one task.
     *
     * @param image the container's file or folder, if it is one
     */
    record Filled(Demand demand, Policy policy, Software software, List<PathTemplate> image) {}

    private static final Filled DEFAULTS = new Filled(Demand.ONE_CORE, Policy.DEFAULT, Software.NONE, List.of());
    private static final List<String> VARYING = List.of("cores", "memory", "site", "container", "conda", "modules");
    private static final List<String> FIXED = List.of("resources", "retries", "timeout", "repeatable");
    private static final Pattern REFERENCE = Pattern.compile("\\$(?:\\$|\\{(\\w+)}|(\\w*))");
    private static final int MAX_COUNT = 1_000_000;
    private static final TaskSettings NONE = new TaskSettings(Map.of(), List.of(), null);

    private final Map<String, Value> values;
    private final List<String> usedNames;
    private final @Nullable SoftwareReader software;
    /** By the values of the names used, so that tasks share what is equal. */
    private final Map<List<String>, Filled> cache = new HashMap<>();

    private TaskSettings(Map<String, Value> values, List<String> usedNames, @Nullable SoftwareReader software) {
        this.values = values;
        this.usedNames = usedNames;
        this.software = software;
    }

    /** Checks at once all that does not depend on a {@code foreach} value. */
    static TaskSettings read(Mapping task, Set<String> names, Map<String, String> params, SoftwareReader software) {
        Map<String, Value> values = new HashMap<>();
        Set<String> used = new TreeSet<>();
        for (Value entry : task.entries()) {
            boolean varies = VARYING.contains(entry.key());
            if (!entry.isNull() && (varies || FIXED.contains(entry.key()))) {
                values.put(entry.key(), entry);
                if (varies && !(entry instanceof Mapping)) {
                    entry.items().forEach(item -> used.addAll(namesIn(item, names)));
                }
            }
        }
        if (values.isEmpty()) {
            return NONE;
        }
        TaskSettings settings = new TaskSettings(values, List.copyOf(used), software);
        if (params.keySet().containsAll(used)) {
            settings.fill(params);
        }
        return settings;
    }

    private static List<String> namesIn(Value item, Set<String> known) {
        List<String> names = REFERENCE
                .matcher(item.text())
                .results()
                .map(TaskSettings::nameOf)
                .filter(Objects::nonNull)
                .toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw item.error("$" + name + " in " + item.key() + " is neither a parameter nor a foreach name"
                        + (known.isEmpty() ? "; write $$ for a dollar sign" : Spelling.suggest(name, known)));
            }
        }
        return names;
    }

    /** Null for {@code $$}. */
    private static @Nullable String nameOf(MatchResult reference) {
        return reference.group(1) == null ? reference.group(2) : reference.group(1);
    }

    /** Leaves out the settings that use other names than these. */
    Filled fillIfKnown(Map<String, String> variables) {
        Map<String, Value> known = Maps.filterValues(
                values,
                value -> value instanceof Mapping
                        || value.items().stream()
                                .allMatch(
                                        item -> variables.keySet().containsAll(namesIn(item, Set.copyOf(usedNames)))));
        return new TaskSettings(known, List.of(), software).fill(variables);
    }

    Filled fill(Map<String, String> variables) {
        if (software == null) {
            return DEFAULTS;
        }
        SoftwareReader reader = software;
        return cache.computeIfAbsent(
                usedNames.stream()
                        .map(name -> requireNonNull(variables.get(name)))
                        .toList(),
                unused -> {
                    Optional<SoftwareReader.Container> container =
                            one("container", variables).map(reader::container);
                    return new Filled(
                            demand(variables),
                            policy(variables),
                            new Software(
                                    container
                                            .map(SoftwareReader.Container::image)
                                            .orElse(null),
                                    conda(reader, variables),
                                    SoftwareReader.modules(all("modules", variables))),
                            container.flatMap(SoftwareReader.Container::path).stream()
                                    .toList());
                });
    }

    private Software.@Nullable Conda conda(SoftwareReader reader, Map<String, String> variables) {
        Value conda = values.get("conda");
        if (conda instanceof Mapping named) {
            return SoftwareReader.namedConda(named);
        }
        return conda == null ? null : reader.conda(conda, all("conda", variables));
    }

    private Optional<Value> find(String key) {
        return Optional.ofNullable(values.get(key));
    }

    private Optional<Scalar> one(String key, Map<String, String> variables) {
        return find(key).map(value -> filled(value, variables));
    }

    private List<Scalar> all(String key, Map<String, String> variables) {
        return find(key).map(Value::items).orElse(List.of()).stream()
                .map(item -> filled(item, variables))
                .toList();
    }

    private static Scalar filled(Value value, Map<String, String> variables) {
        String text = REFERENCE.matcher(value.text()).replaceAll(reference -> {
            String name = nameOf(reference);
            return Matcher.quoteReplacement(name == null ? "$" : requireNonNull(variables.get(name)));
        });
        return ((Scalar) value).withText(text);
    }

    private Demand demand(Map<String, String> variables) {
        return new Demand(
                one("cores", variables)
                        .map(value -> (int) value.wholeNumber(1, MAX_COUNT))
                        .orElse(1),
                one("memory", variables)
                        .map(value -> value.as(Units::parseMemory))
                        .orElse(0L),
                find("resources").map(Resources::read).orElse(Map.of()));
    }

    private Policy policy(Map<String, String> variables) {
        return new Policy(
                sites(variables),
                find("retries")
                        .map(value -> (int) value.wholeNumber(0, MAX_COUNT))
                        .orElse(0),
                find("timeout").map(TaskSettings::timeout).orElse(null),
                find("repeatable").map(Value::flag).orElse(false));
    }

    /** No site's name has a comma, so one parameter can hold several. */
    private List<String> sites(Map<String, String> variables) {
        List<String> sites = all("site", variables).stream()
                .flatMap(item ->
                        Splitter.on(',').trimResults().omitEmptyStrings().splitToStream(item.text()))
                .distinct()
                .toList();
        Optional<Value> given = find("site");
        if (given.isPresent() && sites.isEmpty()) {
            throw given.get().error("site names no site; leave it out to allow any");
        }
        return sites;
    }

    private static Duration timeout(Value value) {
        long millis = Math.round(value.as(Units::parseSeconds) * 1000);
        if (millis == 0) {
            throw value.error("timeout must be at least 1ms; leave it out for no limit");
        }
        return Duration.ofMillis(millis);
    }
}
