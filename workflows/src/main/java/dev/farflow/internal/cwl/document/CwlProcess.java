package dev.farflow.internal.cwl.document;

import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.expression.Dialect;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Tool;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Software;
import java.util.List;

/** A tool or a workflow, with the requirements that it inherits already applied. */
public sealed interface CwlProcess {
    List<Input> inputs();

    List<Parameter> outputs();

    Dialect dialect();

    Location location();

    /** The fallback is the {@code default}, or null. */
    record Input(Parameter parameter, Link.Constant fallback, Location location) {}

    /**
     * A CommandLineTool or an ExpressionTool.
     *
     * @param script the tool as JSON
     * @param resourcesAreHint a node that offers less will do
     * @param timeLimit seconds, or an expression; 0 for none
     * @param reuse a flag, or an expression
     */
    record OfTool(
            Tool tool,
            String script,
            List<Input> inputs,
            Software software,
            boolean resourcesAreHint,
            JsonPrimitive timeLimit,
            JsonPrimitive reuse,
            Streamable streamable,
            Location location)
            implements CwlProcess {
        @Override
        public List<Parameter> outputs() {
            return tool.outputs();
        }

        @Override
        public Dialect dialect() {
            return tool.dialect();
        }
    }

    /** Each step comes after those whose outputs it reads. There is a sink for each output, in order. */
    record OfWorkflow(
            List<Input> inputs,
            List<Parameter> outputs,
            List<Sink> sinks,
            List<Step> steps,
            Dialect dialect,
            Location location)
            implements CwlProcess {}
}
