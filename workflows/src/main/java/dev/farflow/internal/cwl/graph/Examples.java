package dev.farflow.internal.cwl.graph;

import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.document.CwlProcess;
import dev.farflow.internal.cwl.expression.Dialect;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.process.Resources;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import java.util.List;
import java.util.stream.Stream;

/** Says what a workflow's tasks will be like before they are known, so that sites are prepared for their software and memory. */
record Examples(ToolTasks tools) {

    /** The pending steps, of which the first stands for all that is still to come. */
    List<Pending> addTo(List<Pending> pending, CwlProcess process, TaskName name) {
        if (pending.isEmpty()) {
            return pending;
        }
        Pending first = pending.get(0);
        return Stream.concat(
                        Stream.of(new Pending(
                                first.name(), first.awaits(), of(process, name).toList())),
                        pending.stream().skip(1))
                .toList();
    }

    private Stream<Task> of(CwlProcess process, TaskName name) {
        if (process instanceof CwlProcess.OfWorkflow workflow) {
            return workflow.steps().stream().flatMap(step -> of(step.run(), name.step(step.name())));
        }
        CwlProcess.OfTool tool = (CwlProcess.OfTool) process;
        Resources fixed =
                new Resources(Maps.filterValues(tool.tool().resources().fields(), JsonPrimitive::isNumber));
        Evaluator none = new Evaluator(Dialect.PLAIN, new JsonObject(), new JsonObject());
        return Stream.of(new Task(
                name.id(),
                name.kind(),
                Command.of(Interpreter.CWL, tool.script()).in(tool.software()),
                List.of(),
                List.of(),
                List.of(name.folder() + "*"),
                List.of(),
                Errors.at(tool.location(), () -> tools.demand(tool, fixed, none, name)),
                Policy.DEFAULT,
                Estimate.UNKNOWN,
                tool.location()));
    }
}
