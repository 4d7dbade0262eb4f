package dev.farflow.internal.cwl.graph;

import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.document.CwlProcess;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.CommandTemplate;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Resources;
import dev.farflow.internal.cwl.process.Tool;
import dev.farflow.internal.cwl.process.Type;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the task for one run of a tool. */
record ToolTasks(TaskList tasks, Links links, KnownValues values, CwlWorkflow.Surroundings surroundings) {
    private static final long MEBIBYTE = 1 << 20;

    /** Returns the links to the outputs that the call wants. */
    Map<String, Link> add(CwlProcess.OfTool process, Call call) {
        Map<String, Link> inputs = new LinkedHashMap<>();
        for (CwlProcess.Input input : process.inputs()) {
            String name = input.parameter().name();
            Link link = links.orDefault(call.input(name), input, process.dialect());
            if (link instanceof Link.Constant constant && call.condition() == null) {
                input.parameter().type().check(constant.value(), "the input " + name);
            }
            inputs.put(name, link);
        }
        if (!Stream.concat(call.inputs().values().stream(), Stream.ofNullable(call.condition()))
                .allMatch(Links::isKnown)) {
            return call.allOutputs(Links.UNKNOWN);
        }
        Optional<Map<String, Link>> known = evaluateHere(process.tool(), inputs, call);
        if (known.isPresent()) {
            return known.get();
        }
        Set<String> deciding = inputsThatDecideNeeds(process, inputs.keySet());
        Link condition = call.condition();
        if (condition != null && !deciding.isEmpty()) {
            // The expressions may be written only for the inputs with which the step runs.
            Optional<Boolean> holds = values.await(condition, call.name(), "when", call.location())
                    .map(Job::holds);
            if (holds.isEmpty() || !holds.get()) {
                return call.allOutputs(holds.isEmpty() ? Links.UNKNOWN : Link.Constant.NULL);
            }
        }
        return evaluatorFor(process, Maps.filterKeys(inputs, deciding::contains), call)
                .map(evaluator -> addTask(process, inputs, call, evaluator))
                .orElseGet(() -> call.allOutputs(Links.UNKNOWN));
    }

    /** An ExpressionTool on known values needs no task. Its files are then not copied, and a scatter over it is known. */
    private Optional<Map<String, Link>> evaluateHere(Tool tool, Map<String, Link> inputs, Call call) {
        String expression = tool.expression();
        if (expression == null
                || call.condition() != null
                || !tool.dialect().isRepeatable(expression)
                || !inputs.values().stream().allMatch(Link.Constant.class::isInstance)) {
            return Optional.empty();
        }
        return values.atTheStart(here -> tool.evaluate(tool.prepare(Link.evaluateAll(inputs, here), here::pathOf)))
                .map(outputs -> Maps.toMap(call.wanted(), name -> links.inputs().admit(Json.get(outputs, name))));
    }

    /** The expressions that say what a task needs of a node, and whether it may be reused. */
    private static String needs(CwlProcess.OfTool process) {
        Map<String, JsonPrimitive> resources = process.tool().resources().fields();
        return Stream.concat(
                        Stream.of("coresMin", "coresMax", "ramMin", "ramMax")
                                .filter(resources::containsKey)
                                .map(resources::get),
                        Stream.of(process.timeLimit(), process.reuse()))
                .filter(JsonPrimitive::isString)
                .map(JsonPrimitive::getAsString)
                .collect(Collectors.joining("\n"));
    }

    private static Set<String> inputsThatDecideNeeds(CwlProcess.OfTool process, Set<String> inputs) {
        String needs = needs(process);
        return needs.isEmpty() ? Set.of() : process.dialect().inputsUsedBy(needs, inputs);
    }

    /** Empty until the values of these inputs have arrived. */
    private Optional<Evaluator> evaluatorFor(CwlProcess.OfTool process, Map<String, Link> deciding, Call call) {
        JsonObject known = new JsonObject();
        for (Parameter input : process.tool().inputs()) {
            Link link = deciding.get(input.name());
            if (link != null) {
                String code = process.dialect().library() + needs(process);
                boolean looksInside = code.contains("contents") || code.contains("listing");
                values.await(looksInside ? links.loaded(link, input) : link, call.name(), input.name(), call.location())
                        .ifPresent(value -> known.add(input.name(), value));
            }
        }
        return known.size() == deciding.size()
                ? Optional.of(new Evaluator(process.dialect(), known, new JsonObject()))
                : Optional.empty();
    }

    private Map<String, Link> addTask(
            CwlProcess.OfTool process, Map<String, Link> inputs, Call call, Evaluator evaluator) {
        Map<String, Link.Port> ports = new LinkedHashMap<>();
        for (Parameter output : process.outputs()) {
            if (call.wanted().contains(output.name())) {
                Link.Port port = call.name().port(output.name(), output.type().mayHoldFiles());
                ports.put(output.name(), port);
                // The outputs of an ExpressionTool are not checked against their types.
                Type type = process.tool().command() == null ? Type.ANYTHING : output.type();
                tasks.describe(
                        port,
                        new TaskList.Description(
                                call.condition() == null ? type : Type.union(List.of(Type.of(Type.Kind.NULL), type)),
                                call.name().label()));
            }
        }
        Map<String, String> variables = new HashMap<>();
        variables.put(Job.VARIABLE, new Job(inputs, call.condition(), ports).toJson());
        if (!isReusable(process, evaluator)) {
            variables.put("CWL_NO_REUSE", surroundings.runToken());
        }
        tasks.add(new Task(
                call.name().id(),
                call.name().kind(),
                Command.of(Interpreter.CWL, process.script()).with(variables).in(process.software()),
                List.copyOf(reads(process.tool(), inputs, call)),
                List.of(),
                ports.values().stream().flatMap(port -> port.paths().stream()).toList(),
                List.of(),
                demand(process, process.tool().resources(), evaluator, call.name()),
                new Policy(List.of(), 0, timeLimit(process, evaluator), false, streams(process, inputs, call, ports)),
                Estimate.UNKNOWN,
                call.location()));
        return Collections.unmodifiableMap(ports);
    }

    /** The ports that the task may write to a pipe or read from one. It must take such an input as it is, and once. */
    private static List<String> streams(
            CwlProcess.OfTool process, Map<String, Link> inputs, Call call, Map<String, Link.Port> ports) {
        if (call.condition() != null) {
            return List.of();
        }
        Stream<Link> read = process.streamable().inputs().stream()
                .map(inputs::get)
                .filter(link -> call.inputs().values().stream()
                                .flatMap(Link::withOperands)
                                .filter(part -> part.equals(link))
                                .count()
                        == 1);
        return Stream.concat(read, process.streamable().outputs().stream().map(ports::get))
                .flatMap(link -> link instanceof Link.Port port ? port.paths().stream() : Stream.empty())
                .sorted()
                .toList();
    }

    private Set<String> reads(Tool tool, Map<String, Link> inputs, Call call) {
        Set<String> paths = new LinkedHashSet<>();
        inputs.values().forEach(link -> paths.addAll(tasks.pathsOf(link, call.location())));
        CommandTemplate command = tool.command();
        if (command != null && !command.workDir().isEmpty()) {
            paths.addAll(tasks.pathsOf(links.inputs().admit(command.workDir().deepCopy()), call.location()));
        }
        // Of the condition, and of an input that the tool does not declare, only the values need come.
        Stream.concat(Stream.ofNullable(call.condition()), call.inputs().values().stream())
                .flatMap(Link::withOperands)
                .forEach(part -> {
                    if (part instanceof Link.Port port) {
                        paths.add(port.valuePath());
                    } else if (part instanceof Link.Loaded) {
                        paths.addAll(tasks.pathsOf(part, call.location()));
                    }
                });
        return paths;
    }

    /** A task gets no more cores than the largest node has, and for a hint, no more memory either. */
    Demand demand(CwlProcess.OfTool process, Resources resources, Evaluator evaluator, TaskName name) {
        LargestNode largest = surroundings.largestNode();
        long cores = resources.amount("cores", evaluator).orElse(1);
        long bytes =
                LongMath.saturatedMultiply(resources.amount("ram", evaluator).orElse(0), MEBIBYTE);
        if (cores > largest.cores() && !process.resourcesAreHint()) {
            surroundings
                    .warnings()
                    .accept(process.location() + ": step " + name.kind() + " asks for " + cores
                            + " cores, and gets all " + largest.cores() + " of the largest node");
        }
        return new Demand(
                (int) Math.min(cores, largest.cores()),
                process.resourcesAreHint() ? Math.min(bytes, largest.memoryBytes()) : bytes,
                Map.of());
    }

    private static @Nullable Duration timeLimit(CwlProcess.OfTool process, Evaluator evaluator) {
        JsonElement seconds = evaluator.evaluateField(process.timeLimit(), JsonNull.INSTANCE);
        if (!Type.of(Type.Kind.INT).accepts(seconds) || seconds.getAsInt() < 0) {
            throw new CwlException(
                    "timelimit must be a whole number of seconds, or 0 for none, not " + Json.describe(seconds));
        }
        return seconds.getAsInt() == 0 ? null : Duration.ofSeconds(seconds.getAsInt());
    }

    private static boolean isReusable(CwlProcess.OfTool process, Evaluator evaluator) {
        JsonElement flag = evaluator.evaluateField(process.reuse(), JsonNull.INSTANCE);
        if (!Json.isBoolean(flag)) {
            throw new CwlException("enableReuse must be true or false, not " + Json.describe(flag));
        }
        return flag.getAsBoolean();
    }
}
