package dev.farflow.internal.cwl.graph;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.document.CwlProcess;
import dev.farflow.internal.cwl.document.Sink;
import dev.farflow.internal.cwl.expression.Dialect;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.expression.Template;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Type;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.cwl.value.Locations;
import dev.farflow.internal.workflow.Uris;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Builds links in their simplest form. That keeps the items of an array apart, so that a scatter over them is known at
 * the start, and it spares a task the inputs that it cannot need.
 */
record Links(UserInputs inputs, TaskList tasks, KnownValues values) {
    /** Stands for an output of a task that cannot be defined yet. */
    static final Link.Port UNKNOWN = new Link.Port("", false);

    static boolean isKnown(Link link) {
        return link.withOperands().noneMatch(UNKNOWN::equals);
    }

    /** The items of a link that is known to be an array. */
    static Optional<List<Link>> itemsOf(Link link) {
        if (link instanceof Link.Constant constant && constant.value() instanceof JsonArray array) {
            return Optional.of(
                    array.asList().stream().<Link>map(Link.Constant::new).toList());
        }
        return link instanceof Link.Items items ? Optional.of(items.operands()) : Optional.empty();
    }

    static Link array(List<Link> items) {
        return items.stream().allMatch(Link.Constant.class::isInstance)
                ? new Link.Constant(Json.array(Lists.transform(items, item -> ((Link.Constant) item).value())))
                : new Link.Items(items);
    }

    /** What flows into a sink, given the link for each source. */
    Link into(Sink sink, Map<String, Link> sources) {
        List<Link> from = sink.sources().stream()
                .map(source -> requireNonNull(sources.get(source)))
                .toList();
        if (from.isEmpty()) {
            return Link.Constant.NULL;
        }
        Link merged = sink.merge() == null
                ? from.get(0)
                : sink.merge() == Sink.Merge.MERGE_NESTED ? array(from) : flattened(from);
        return sink.pick() == null ? merged : picked(merged, sink.pick(), sink.name());
    }

    private Link flattened(List<Link> sources) {
        List<Link> all = new ArrayList<>();
        for (Link source : sources) {
            Optional<List<Link>> items = itemsOf(source);
            if (items.isEmpty() && mayBe(source, Type.Kind.ARRAY)) {
                return new Link.Flattened(sources);
            }
            all.addAll(items.orElse(List.of(source)));
        }
        return array(all);
    }

    private Link picked(Link source, Link.Picked.Method method, String name) {
        Optional<List<Link>> items = itemsOf(source);
        if (items.isEmpty()) {
            return values.folded(new Link.Picked(source, method, name));
        }
        List<Link> left = items.get().stream()
                .filter(item -> !item.equals(Link.Constant.NULL))
                .toList();
        long certain =
                left.stream().takeWhile(item -> !mayBe(item, Type.Kind.NULL)).count();
        if (method == Link.Picked.Method.ALL_NON_NULL && certain == left.size()) {
            return array(left);
        } else if (method != Link.Picked.Method.ALL_NON_NULL && certain > 0 && left.size() == 1) {
            return left.get(0);
        }
        return values.folded(new Link.Picked(array(left), method, name));
    }

    /** Whether the link may turn out to be null, or an array. */
    private boolean mayBe(Link link, Type.Kind kind) {
        if (link instanceof Link.Constant constant) {
            return kind == Type.Kind.NULL
                    ? constant.value().isJsonNull()
                    : constant.value().isJsonArray();
        } else if (link instanceof Link.Port port) {
            Type type = tasks.descriptionOf(port).type();
            return type.mayBe(kind) || (kind == Type.Kind.ARRAY && type.mayBe(Type.Kind.ANY));
        }
        return !(link instanceof Link.Items) || kind == Type.Kind.ARRAY;
    }

    /** For a step's input. A default that cannot be needed may name a file that does not exist. */
    Link orDefault(Link source, Link.Constant fallback) {
        return orDefault(source, fallback, inputs::admit);
    }

    /** For a process's input, whose default has its secondary files looked for. */
    Link orDefault(Link source, CwlProcess.Input input, Dialect dialect) {
        Evaluator evaluator = new Evaluator(dialect, new JsonObject(), new JsonObject());
        return orDefault(source, input.fallback(), value -> {
            inputs.admit(value);
            return inputs.withSecondaryFiles(value, input.parameter(), evaluator);
        });
    }

    private Link orDefault(Link source, Link.Constant fallback, Function<JsonElement, Link.Constant> admit) {
        if (fallback.value().isJsonNull() || !mayBe(source, Type.Kind.NULL) || !isKnown(source)) {
            return source;
        }
        Link.Constant admitted = admit.apply(fallback.value().deepCopy());
        return source.equals(Link.Constant.NULL) ? admitted : new Link.Defaulted(source, admitted);
    }

    /** With the contents and listings that the parameter asks for. */
    Link loaded(Link source, Parameter parameter) {
        if (!parameter.loadsAnything()) {
            return source;
        }
        Optional<List<Link>> items = itemsOf(source);
        Type type = parameter.type().narrowedTo(new JsonArray());
        if (items.isPresent() && type.kind() == Type.Kind.ARRAY) {
            return array(items.get().stream()
                    .map(item -> loaded(item, parameter.withType(type.items())))
                    .toList());
        }
        return values.folded(new Link.Loaded(source, parameter));
    }

    /** A step's {@code valueFrom} or {@code when}. */
    Link computed(String expression, Dialect dialect, Link self, Map<String, Link> stepInputs) {
        if (!Template.hasExpression(expression)) {
            return new Link.Constant(new JsonPrimitive(expression));
        }
        Set<String> used = dialect.inputsUsedBy(expression, stepInputs.keySet());
        return values.folded(new Link.Computed(
                expression,
                dialect,
                (dialect.library() + expression).contains("self") ? self : Link.Constant.NULL,
                new LinkedHashMap<>(Maps.filterKeys(stepInputs, used::contains))));
    }

    /**
     * A name for a scattered item. It comes from the item and not from its position, so that a new item anywhere in an
     * array leaves the tasks of the others as they are.
     */
    String label(Link item) {
        if (item instanceof Link.Constant constant) {
            return label(constant.value());
        } else if (item instanceof Link.Port port) {
            String label = tasks.descriptionOf(port).label();
            return label.isEmpty() ? port.path().replaceFirst("^" + Job.FOLDER, "") : label;
        }
        return item.operands().isEmpty() ? "" : label(item.operands().get(0));
    }

    private static String label(JsonElement value) {
        if (FileObjects.isEntry(value)) {
            JsonObject entry = value.getAsJsonObject();
            String path = Locations.path(FileObjects.location(entry));
            // A URI may hold a password, and an id is shown in many places.
            return FileObjects.isLiteral(entry) || path.startsWith(Job.FOLDER) || Uris.isUri(path)
                    ? FileObjects.basename(entry).replaceFirst("\\?.*", "")
                    : path.replaceFirst("^(?:\\.\\./)+", "");
        } else if (value.isJsonPrimitive() || value.isJsonNull()) {
            return Json.interpolated(value);
        }
        Collection<JsonElement> parts =
                value instanceof JsonObject object ? object.asMap().values() : Json.items(value);
        String whole = parts.stream().map(Links::label).collect(Collectors.joining("\0"));
        return parts.stream().findFirst().map(Links::label).orElse("") + "~"
                + FileObjects.uniqueName(whole).substring(0, 6);
    }
}
