package dev.farflow.internal.cwl.document;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.cwl.process.Type;
import dev.farflow.internal.workflow.BadInputException;
import java.util.HashMap;
import java.util.Map;

/**
 * Refuses a link that can never carry a value of the right type, which would otherwise show only when its step starts.
 * Where sources are merged, picked or computed, only the values are checked.
 */
final class LinkTypes {
    private final Map<String, Type> sources = new HashMap<>();

    private LinkTypes() {}

    /** Returns the workflow. */
    static CwlProcess.OfWorkflow check(CwlProcess.OfWorkflow workflow) {
        LinkTypes types = new LinkTypes();
        workflow.inputs()
                .forEach(input -> types.sources.put(
                        input.parameter().name(), input.parameter().type()));
        workflow.steps().forEach(types::add);
        for (int i = 0; i < workflow.sinks().size(); i++) {
            types.check(workflow.sinks().get(i), workflow.outputs().get(i).type());
        }
        return workflow;
    }

    private void add(Step step) {
        for (Step.Input input : step.inputs()) {
            String name = input.sink().name();
            step.run().inputs().stream()
                    .map(CwlProcess.Input::parameter)
                    .filter(parameter ->
                            input.valueFrom() == null && parameter.name().equals(name))
                    .forEach(parameter -> check(
                            input.sink(),
                            inArrays(parameter.type(), step.scatter().contains(name) ? 1 : 0)));
        }
        int depth = step.method() == Step.ScatterMethod.NESTED_CROSSPRODUCT
                ? step.scatter().size()
                : Math.min(1, step.scatter().size());
        step.run()
                .outputs()
                .forEach(output -> sources.put(step.name() + "/" + output.name(), inArrays(output.type(), depth)));
    }

    private static Type inArrays(Type type, int depth) {
        return depth == 0 ? type : Type.arrayOf(inArrays(type, depth - 1), null);
    }

    private void check(Sink sink, Type needed) {
        if (sink.sources().size() == 1 && sink.merge() == null && sink.pick() == null) {
            Type given = requireNonNull(sources.get(sink.sources().get(0)));
            if (!given.overlaps(needed)) {
                throw new BadInputException(
                        sink.location(),
                        sink.name() + " needs the type " + needed.describe() + ", but its source "
                                + sink.sources().get(0) + " has " + given.describe());
            }
        }
    }
}
