package dev.farflow.internal.cwl.result;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.document.CwlProcess;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.cwl.value.Locations;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.Map;

/**
 * Evaluates the outputs of a process that has run.
 *
 * @param results the folder to which the run has delivered the workflow's results
 */
public record OutputObject(Path results, Workflow workflow) implements Link.Context {

    /** Throws a {@link CwlException} if a workflow's output cannot be picked, or does not have its type. */
    public JsonObject of(CwlProcess process, Map<String, Link> links) {
        if (!(process instanceof CwlProcess.OfWorkflow workflow)) {
            return Link.evaluateAll(links, this);
        }
        JsonObject values = new JsonObject();
        for (int i = 0; i < workflow.outputs().size(); i++) {
            Parameter output = workflow.outputs().get(i);
            try {
                values.add(
                        output.name(), requireNonNull(links.get(output.name())).evaluate(this));
                output.type().check(values.get(output.name()), "the output " + output.name());
            } catch (CwlException e) {
                throw new CwlException(workflow.sinks().get(i).location() + ": " + e.getMessage());
            }
        }
        return values;
    }

    /** The workflow's file that has this location, or the directory that it lies in. */
    String fileHolding(String location) {
        String path = Locations.path(location);
        for (String above = path; !above.isEmpty(); above = above.substring(0, Math.max(0, above.lastIndexOf('/')))) {
            if (workflow.findFile(path).isEmpty()
                    && workflow.findFile(above + "/").isPresent()) {
                return above + "/";
            }
        }
        return path;
    }

    @Override
    public JsonElement valueOf(Link.Port port) {
        return Json.read(results.resolve(port.valuePath()));
    }

    @Override
    public Path pathOf(String location) {
        String path = Locations.path(location);
        return (path.startsWith(Job.FOLDER) ? results : workflow.folder()).resolve(path);
    }
}
