package dev.farflow.internal.cwl.graph;

import com.google.gson.JsonElement;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Pending;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Evaluates links at the coordinator: at once if they depend on no task, and otherwise only where the DAG depends on them. */
final class KnownValues {
    /** The link needs an output that has not arrived, or a file that is not on this machine. */
    private static final class NotHere extends RuntimeException {
        private static final long serialVersionUID = 1;

        NotHere() {
            super(null, null, false, false);
        }
    }

    private final class Here implements Link.Context {
        private final Map<Link.Port, JsonElement> ports;

        Here(Map<Link.Port, JsonElement> ports) {
            this.ports = ports;
        }

        @Override
        public JsonElement valueOf(Link.Port port) {
            return Optional.ofNullable(ports.get(port))
                    .orElseThrow(NotHere::new)
                    .deepCopy();
        }

        @Override
        public Path pathOf(String location) {
            return inputs.here(location).filter(path -> mayReadInputs).orElseThrow(NotHere::new);
        }
    }

    private final UserInputs inputs;
    private final TaskList tasks;
    private final Arrivals arrivals;
    private final boolean mayReadInputs;
    private final Map<Link.Port, JsonElement> arrived = new HashMap<>();
    private final Map<String, Pending> pending = new LinkedHashMap<>();

    /** What is read from an input here becomes part of tasks at any site. So where files are confined, only tasks may read them. */
    KnownValues(UserInputs inputs, TaskList tasks, Arrivals arrivals, boolean mayReadInputs) {
        this.mayReadInputs = mayReadInputs;
        this.inputs = inputs;
        this.tasks = tasks;
        this.arrivals = arrivals;
    }

    List<Pending> pending() {
        return List.copyOf(pending.values());
    }

    /**
     * The result of work that needs only constants and files on this machine. What has arrived is hidden from it, since
     * a task must come out the same before and after.
     */
    <T> Optional<T> atTheStart(Function<Link.Context, T> work) {
        try {
            return Optional.of(work.apply(new Here(Map.of())));
        } catch (NotHere e) {
            return Optional.empty();
        }
    }

    /** A constant for the link, if its value is known at the start. */
    Link folded(Link link) {
        return link.withOperands().anyMatch(Link.Port.class::isInstance) || !isRepeatable(link)
                ? link
                : atTheStart(link::evaluate).<Link>map(inputs::admit).orElse(link);
    }

    private static boolean isRepeatable(Link link) {
        return link.withOperands()
                .allMatch(part -> !(part instanceof Link.Computed computed)
                        || computed.dialect().isRepeatable(computed.expression()));
    }

    /**
     * The link's value, once it has arrived. Until then the step is pending, and tasks are added that bring it.
     *
     * @param subject what the value is to the step, such as the name of an input
     */
    Optional<JsonElement> await(Link link, TaskName step, String subject, Location location) {
        if (link instanceof Link.Constant constant) {
            return Optional.of(constant.value());
        }
        Optional<JsonElement> value = Optional.empty();
        if (Links.isKnown(link) && fetchPorts(link, location)) {
            value = evaluate(link);
            if (value.isEmpty()) {
                // It needs the inside of a file, which stays where it is, or it would differ at the next reading.
                Link.Port port = tasks.addPassingOn(step.helper("value", subject), link, false, location);
                value = fetchPorts(port, location) ? evaluate(port) : Optional.empty();
            }
        }
        if (value.isEmpty()) {
            pending.putIfAbsent(step.kind(), new Pending(step.kind(), "the value of '" + subject + "'"));
        }
        return value.map(known -> inputs.admit(known).value());
    }

    private Optional<JsonElement> evaluate(Link link) {
        try {
            return isRepeatable(link) ? Optional.of(link.evaluate(new Here(arrived))) : Optional.empty();
        } catch (NotHere e) {
            return Optional.empty();
        }
    }

    /** Returns whether all have arrived. */
    private boolean fetchPorts(Link link, Location location) {
        boolean all = true;
        for (Link part : link.withOperands().toList()) {
            if (part instanceof Link.Port port && !arrived.containsKey(port)) {
                tasks.add(Builtins.fetch(port.valuePath(), location));
                Optional<JsonElement> value = arrivals.content(port.valuePath()).map(Json::read);
                if (value.isPresent()) {
                    arrived.put(port, value.get());
                    tasks.arrived(port, value.get(), location);
                }
                all &= value.isPresent();
            }
        }
        return all;
    }
}
