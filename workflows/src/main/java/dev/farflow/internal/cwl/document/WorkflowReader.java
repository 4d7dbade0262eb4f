package dev.farflow.internal.cwl.document;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Type;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.BadInputException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a Workflow: its steps, and the links between them. */
final class WorkflowReader {
    private static final String STEP_KEYS = "id label doc in out run requirements hints scatter scatterMethod when";
    private static final String STEP_INPUT_KEYS =
            "id label source linkMerge pickValue default valueFrom loadContents loadListing";

    private final Node node;
    private final FieldReader fields;
    private final ProcessReader processes;

    /** All that can be a source: the workflow's inputs, and each {@code step/output}. */
    private final Set<String> sources = new LinkedHashSet<>();

    WorkflowReader(Node node, FieldReader fields, ProcessReader processes) {
        this.node = node;
        this.fields = fields;
        this.processes = processes;
    }

    CwlProcess.OfWorkflow read(ParameterReader parameters) {
        node.allowOnly(ProcessReader.KEYS + " steps").require("steps");
        List<CwlProcess.Input> inputs = parameters.inputs(node);
        inputs.forEach(input -> sources.add(input.parameter().name()));
        List<Node.Named> steps = ParameterReader.named(node, "steps", "id", "run");
        steps.forEach(step -> step.body()
                .allowOnly(STEP_KEYS)
                .items("out")
                .forEach(output -> sources.add(step.name() + "/" + outputName(output))));
        return LinkTypes.check(new CwlProcess.OfWorkflow(
                inputs,
                parameters.outputs(node),
                ParameterReader.named(node, "outputs", "id", "type").stream()
                        .map(output -> sink(output, "outputSource", fields))
                        .toList(),
                sorted(steps.stream().map(this::step).toList()),
                fields.dialect(),
                node.location()));
    }

    private static String outputName(Node output) {
        return Node.shortName((output.isMapping() ? output.require("id") : output).text());
    }

    private Step step(Node.Named named) {
        Node step = named.body();
        FieldReader own = FieldReader.of(fields.scope(), fields.requirements().within(step));
        CwlProcess run = processes.readRun(step.require("run"), own.scope(), own.requirements());
        if (run instanceof CwlProcess.OfWorkflow) {
            own.requirements().expect("SubworkflowFeatureRequirement", step, "a step that runs a workflow");
        }
        step.find("when").ifPresent(when -> own.version().require(Version.V1_2, when, "when"));
        List<Node.Named> written = ParameterReader.named(step, "in", "id", "source");
        boolean listsDirectories = Stream.concat(
                        step.find("when").stream(),
                        written.stream().flatMap(input -> input.body().find("valueFrom").stream()))
                .anyMatch(expression -> (own.dialect().library() + expression.text()).contains("listing"));
        List<Step.Input> inputs = written.stream()
                .map(input -> input(input, own, listsDirectories))
                .toList();
        List<String> scatter = scatter(step, Lists.transform(written, Node.Named::name), own);
        checkConnected(step, run, inputs);
        return new Step(
                named.name(),
                run,
                inputs,
                outputs(step, run),
                scatter,
                (scatter.size() > 1 ? Optional.of(step.require("scatterMethod")) : step.find("scatterMethod"))
                        .map(method -> FieldReader.choice(method, Step.ScatterMethod.class))
                        .orElse(Step.ScatterMethod.DOTPRODUCT),
                own.expression(step, "when"),
                own.dialect(),
                step.location());
    }

    private Step.Input input(Node.Named named, FieldReader own, boolean listsDirectories) {
        Node input = named.body().allowOnly(STEP_INPUT_KEYS);
        input.find("valueFrom")
                .ifPresent(use -> own.requirements().expect("StepInputExpressionRequirement", use, "valueFrom"));
        return new Step.Input(
                sink(named, "source", own),
                own.fallback(input),
                own.expression(input, "valueFrom"),
                own.loading(input, listsDirectories));
    }

    private static void checkConnected(Node step, CwlProcess run, List<Step.Input> given) {
        List<String> names = Lists.transform(given, input -> input.sink().name());
        for (CwlProcess.Input input : run.inputs()) {
            Parameter parameter = input.parameter();
            if (!names.contains(parameter.name())
                    && input.fallback().value().isJsonNull()
                    && !parameter.type().mayBe(Type.Kind.NULL)) {
                throw step.error("the step gives no value for the input " + Spelling.quote(parameter.name()) + " ("
                        + input.location() + "), which needs one");
            }
        }
    }

    private static List<String> outputs(Node step, CwlProcess run) {
        List<String> offered = Lists.transform(run.outputs(), Parameter::name);
        return step.require("out").items().stream()
                .map(output -> oneOf(offered, outputName(output), output, "the step's process has no output "))
                .distinct()
                .toList();
    }

    private static List<String> scatter(Node step, List<String> inputs, FieldReader own) {
        step.find("scatter").ifPresent(use -> own.requirements().expect("ScatterFeatureRequirement", use, "scatter"));
        return step.items("scatter").stream()
                .map(name -> oneOf(inputs, Node.shortName(name.text()), name, "the step has no input "))
                .toList();
    }

    private static String oneOf(Collection<String> choices, String name, Node where, String complaint) {
        if (!choices.contains(name)) {
            throw where.error(complaint + Spelling.quote(name) + Spelling.suggest(name, choices));
        }
        return name;
    }

    private Sink sink(Node.Named named, String key, FieldReader own) {
        Node sink = named.body();
        List<String> from = sink.items(key).stream().map(this::source).toList();
        if (from.size() > 1 && key.equals("source")) {
            own.requirements().expect("MultipleInputFeatureRequirement", sink, "more than one source");
        }
        sink.find("pickValue").ifPresent(pick -> own.version().require(Version.V1_2, pick, "pickValue"));
        return new Sink(
                named.name(),
                from,
                sink.find("linkMerge")
                        .map(merge -> FieldReader.choice(merge, Sink.Merge.class))
                        .orElse(from.size() > 1 ? Sink.Merge.MERGE_NESTED : null),
                sink.find("pickValue")
                        .map(pick -> FieldReader.choice(pick, Link.Picked.Method.class))
                        .orElse(null),
                sink.location());
    }

    /** A source may begin with the ids of all that encloses it, as in {@code #main/align/bam}. */
    private String source(Node written) {
        String name = written.text().contains("#") ? written.fragment() : written.text();
        boolean isQualified = written.text().contains("#")
                || node.find("id")
                        .filter(id -> name.startsWith(Node.shortName(id.text()) + "/"))
                        .isPresent();
        String rest = name;
        while (isQualified && !sources.contains(rest) && rest.contains("/")) {
            rest = rest.substring(rest.indexOf('/') + 1);
        }
        return oneOf(sources, sources.contains(rest) ? rest : name, written, "no input or step's output is called ");
    }

    private static List<Step> sorted(List<Step> steps) {
        Map<String, Step> byName = Maps.uniqueIndex(steps, Step::name);
        Map<String, Step> done = new LinkedHashMap<>();
        steps.forEach(step -> addAfterItsSources(step, byName, new LinkedHashSet<>(), done));
        return List.copyOf(done.values());
    }

    private static void addAfterItsSources(
            Step step, Map<String, Step> steps, Set<String> open, Map<String, Step> done) {
        if (done.containsKey(step.name())) {
            return;
        } else if (!open.add(step.name())) {
            throw new BadInputException(
                    step.location(), "the steps form a cycle: " + String.join(" <- ", open) + " <- " + step.name());
        }
        for (Step.Input input : step.inputs()) {
            for (String source : input.sink().sources()) {
                if (source.contains("/")) {
                    addAfterItsSources(
                            requireNonNull(steps.get(source.substring(0, source.indexOf('/')))), steps, open, done);
                }
            }
        }
        open.remove(step.name());
        done.put(step.name(), step);
    }
}
