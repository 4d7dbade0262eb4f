package dev.farflow.internal.cwl.graph;

import com.google.common.collect.Lists;
import dev.farflow.internal.cwl.document.CwlDocument;
import dev.farflow.internal.cwl.document.CwlProcess;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.LargestNode;
import dev.farflow.internal.workflow.Workflow;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * As much of a CWL process as is known.
 *
 * @param outputs the process's, by name. The files that they need are the workflow's results
 */
public record CwlWorkflow(Workflow workflow, Map<String, Link> outputs) {

    /**
     * What the tasks are made for.
     *
     * @param findInputs looks up paths and URIs that no task makes, and leaves out those that do not exist
     * @param confinesFiles whether any site does
     * @param runToken differs from run to run, and so keeps a task that has it from being reused
     */
    public record Surroundings(
            Function<Collection<String>, Map<String, InputFile>> findInputs,
            Arrivals arrivals,
            LargestNode largestNode,
            boolean confinesFiles,
            long maxTasks,
            String runToken,
            Consumer<String> warnings) {}

    /** Throws a {@link BadInputException} if the job does not fit the process, or an input is missing. */
    public static CwlWorkflow of(CwlDocument document, Surroundings surroundings) {
        UserInputs inputs = new UserInputs(document.folder(), surroundings.findInputs());
        TaskList tasks = new TaskList(surroundings.maxTasks());
        KnownValues values = new KnownValues(inputs, tasks, surroundings.arrivals(), !surroundings.confinesFiles());
        Links links = new Links(inputs, tasks, values);
        ToolTasks tools = new ToolTasks(tasks, links, values, surroundings);
        StepExpander expander = new StepExpander(links, values, tools, surroundings.maxTasks());
        CwlProcess process = document.process();
        TaskName top = process instanceof CwlProcess.OfTool ? TaskName.TOP.step(document.name()) : TaskName.TOP;
        Map<String, Link> made =
                expander.run(process, inputs.ofJob(document), Lists.transform(process.outputs(), Parameter::name), top);

        Map<String, Link> outputs = new LinkedHashMap<>();
        Set<String> results = new LinkedHashSet<>();
        made.forEach((name, link) -> {
            Link output = link;
            // Only a task can bring home an input that lies at a site.
            if (Links.isKnown(link)
                    && !tasks.pathsOf(link, process.location()).stream().allMatch(inputs::isHereOrMade)) {
                output = tasks.addPassingOn(TaskName.TOP.helper("output", name), link, true, process.location());
            }
            outputs.put(name, output);
            tasks.pathsOf(output, process.location()).stream()
                    .filter(path -> path.startsWith(Job.FOLDER))
                    .forEach(results::add);
        });
        Workflow workflow =
                new Workflow(document.name(), document.folder().path(), tasks.all(), List.of(), inputs::find);
        return new CwlWorkflow(
                workflow.withResults(List.copyOf(results))
                        .withPending(new Examples(tools).addTo(values.pending(), process, top)),
                outputs);
    }
}
