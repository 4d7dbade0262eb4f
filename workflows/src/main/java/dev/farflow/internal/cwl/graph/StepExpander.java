package dev.farflow.internal.cwl.graph;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.math.LongMath;
import dev.farflow.internal.cwl.document.CwlProcess;
import dev.farflow.internal.cwl.document.Sink;
import dev.farflow.internal.cwl.document.Step;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.workflow.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Walks a process: through the steps of a workflow, the items of a scatter, and into subworkflows. */
final class StepExpander {
    private final Links links;
    private final KnownValues values;
    private final ToolTasks tools;
    private final long maxRuns;
    private long runs;

    StepExpander(Links links, KnownValues values, ToolTasks tools, long maxRuns) {
        this.links = links;
        this.values = values;
        this.tools = tools;
        this.maxRuns = maxRuns;
    }

    /** Adds the tasks of a process, and returns the links to the outputs that are wanted. */
    Map<String, Link> run(CwlProcess process, Map<String, Link> given, List<String> wanted, TaskName name) {
        return Errors.at(
                process.location(),
                name.id(),
                () -> run(new Call(process, given, null, wanted, name, process.location())));
    }

    private Map<String, Link> run(Call call) {
        if (call.process() instanceof CwlProcess.OfTool tool) {
            return tools.add(tool, call);
        }
        Link condition = call.condition();
        Optional<Boolean> holds = condition == null
                ? Optional.of(true)
                : values.await(condition, call.name(), "when", call.location()).map(Job::holds);
        if (holds.isEmpty() || !holds.get()) {
            return call.allOutputs(holds.isEmpty() ? Links.UNKNOWN : Link.Constant.NULL);
        }
        return runWorkflow((CwlProcess.OfWorkflow) call.process(), call);
    }

    private Map<String, Link> runWorkflow(CwlProcess.OfWorkflow workflow, Call call) {
        Map<String, Link> sources = new HashMap<>();
        for (CwlProcess.Input input : workflow.inputs()) {
            Parameter parameter = input.parameter();
            Link link = links.orDefault(call.input(parameter.name()), input, workflow.dialect());
            if (link instanceof Link.Constant constant) {
                parameter.type().check(constant.value(), "the input " + parameter.name());
            }
            sources.put(parameter.name(), links.loaded(link, parameter));
        }
        for (Step step : workflow.steps()) {
            TaskName name = call.name().step(step.name());
            Errors.at(step.location(), name.id(), () -> runStep(step, sources, name))
                    .forEach((output, link) -> sources.put(step.name() + "/" + output, link));
        }
        Map<String, Link> outputs = new LinkedHashMap<>();
        for (Sink sink : workflow.sinks()) {
            if (call.wanted().contains(sink.name())) {
                outputs.put(sink.name(), Errors.at(sink.location(), () -> links.into(sink, sources)));
            }
        }
        return outputs;
    }

    private Map<String, Link> runStep(Step step, Map<String, Link> sources, TaskName name) {
        Map<String, Link> inputs = new LinkedHashMap<>();
        for (Step.Input input : step.inputs()) {
            Link link = links.orDefault(links.into(input.sink(), sources), input.fallback());
            inputs.put(
                    input.sink().name(),
                    links.loaded(link, Parameter.untyped(input.sink().name(), input.loading())));
        }
        if (step.scatter().isEmpty()) {
            return runOnce(step, inputs, name);
        }
        // Every array is asked for before any is waited for, so that they arrive together.
        List<Optional<List<Link>>> awaited = step.scatter().stream()
                .map(input -> items(requireNonNull(inputs.get(input)), input, name, step.location()))
                .toList();
        if (awaited.stream().anyMatch(Optional::isEmpty)) {
            return Maps.toMap(step.outputs(), output -> Links.UNKNOWN);
        }
        return scatter(step, inputs, awaited.stream().map(Optional::orElseThrow).toList(), name);
    }

    private Optional<List<Link>> items(Link link, String input, TaskName name, Location location) {
        return Links.itemsOf(link)
                .or(() -> values.await(link, name, input, location)
                        .map(value -> Links.itemsOf(new Link.Constant(value))
                                .orElseThrow(() -> new CwlException("it scatters over " + input + ", which is "
                                        + Json.describe(value) + " and not an array"))));
    }

    private Map<String, Link> scatter(Step step, Map<String, Link> inputs, List<List<Link>> arrays, TaskName name) {
        List<Integer> sizes = Lists.transform(arrays, List::size);
        boolean isDot = step.method() == Step.ScatterMethod.DOTPRODUCT;
        if (isDot && Set.copyOf(sizes).size() > 1) {
            throw new CwlException(
                    "a dotproduct needs arrays of one length, but those of " + step.scatter() + " are " + sizes);
        }
        runs = LongMath.saturatedAdd(
                runs,
                isDot ? sizes.get(0) : sizes.stream().mapToLong(size -> size).reduce(1, LongMath::saturatedMultiply));
        if (runs > maxRuns) {
            throw TaskList.tooMany(maxRuns, step.location());
        }
        List<List<Link>> combinations = isDot
                ? IntStream.range(0, sizes.get(0))
                        .mapToObj(i -> Lists.transform(arrays, array -> array.get(i)))
                        .toList()
                : Lists.cartesianProduct(arrays);
        Set<String> labels = new HashSet<>();
        Multiset<String> repeats = HashMultiset.create();
        List<Map<String, Link>> results = new ArrayList<>();
        for (List<Link> items : combinations) {
            Map<String, Link> own = new LinkedHashMap<>(inputs);
            IntStream.range(0, items.size()).forEach(i -> own.put(step.scatter().get(i), items.get(i)));
            String plain = items.stream().map(links::label).distinct().collect(Collectors.joining(","));
            String label = plain;
            while (!labels.add(label)) {
                label = plain + "~" + (repeats.add(plain, 1) + 2);
            }
            TaskName item = name.item(label);
            results.add(Errors.at(step.location(), item.id(), () -> runOnce(step, own, item)));
        }
        List<Integer> shape = step.method() == Step.ScatterMethod.NESTED_CROSSPRODUCT ? sizes : List.of(results.size());
        return Maps.toMap(
                step.outputs(),
                output -> nested(
                        Lists.transform(results, result -> requireNonNull(result.get(output)))
                                .iterator(),
                        shape));
    }

    private static Link nested(Iterator<Link> items, List<Integer> shape) {
        if (shape.isEmpty()) {
            return items.next();
        }
        List<Link> level = new ArrayList<>();
        while (level.size() < shape.get(0)) {
            level.add(nested(items, shape.subList(1, shape.size())));
        }
        return Links.array(level);
    }

    private Map<String, Link> runOnce(Step step, Map<String, Link> before, TaskName name) {
        Map<String, Link> inputs = new LinkedHashMap<>(before);
        for (Step.Input input : step.inputs()) {
            String valueFrom = input.valueFrom();
            if (valueFrom != null) {
                inputs.compute(
                        input.sink().name(),
                        (unused, self) -> links.computed(valueFrom, step.dialect(), requireNonNull(self), before));
            }
        }
        Link condition =
                step.when() == null ? null : links.computed(step.when(), step.dialect(), Link.Constant.NULL, inputs);
        if (condition instanceof Link.Constant constant) {
            if (!Job.holds(constant.value())) {
                return Maps.toMap(step.outputs(), output -> Link.Constant.NULL);
            }
            condition = null;
        }
        return run(new Call(step.run(), inputs, condition, step.outputs(), name, step.location()));
    }
}
