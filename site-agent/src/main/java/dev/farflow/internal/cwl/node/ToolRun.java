package dev.farflow.internal.cwl.node;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.expression.Evaluator;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.CommandTemplate;
import dev.farflow.internal.cwl.process.OutputBinding;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Tool;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.cwl.value.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One attempt of a tool. A {@link CwlException} from it is the tool's or the document's fault, not the node's. */
public final class ToolRun {
    /** The tasks of a scattered step all have the same script. */
    private static final LoadingCache<String, Tool> TOOLS =
            CacheBuilder.newBuilder().maximumSize(200).build(CacheLoader.from(Tool::fromJson));

    private final Tool tool;
    private final Job job;
    private final StagedFiles files;
    private JsonObject outputs = new JsonObject();

    /** Set once there is a command to run. */
    private @Nullable OutputCollector collector;

    public ToolRun(String tool, Job job, StagedFiles files) {
        this.tool = TOOLS.getUnchecked(tool);
        this.job = job;
        this.files = files;
    }

    /** Returns the Bash to run. There is none for an ExpressionTool, or if the step's condition does not hold. */
    public Optional<String> prepare(boolean inContainer) throws IOException {
        Link condition = job.condition();
        if (condition != null && !Job.holds(condition.evaluate(files))) {
            return Optional.empty();
        }
        Evaluator evaluator = tool.prepare(Link.evaluateAll(job.inputs(), files), files::pathOf);
        CommandTemplate command = tool.command();
        if (command == null) {
            outputs = tool.evaluate(evaluator);
            return Optional.empty();
        }
        evaluator.runtime().addProperty("outdir", directory(files.outdir()));
        evaluator.runtime().addProperty("tmpdir", directory(files.tmpdir()));
        InputStaging staging = new InputStaging(files);
        staging.stageInputs(evaluator.inputs());
        staging.stageInOutdir(WorkDirListing.evaluate(command.workDir(), evaluator), evaluator.inputs());
        Map<String, String> streams = streamFiles(command, evaluator);
        collector = new OutputCollector(tool.outputs(), evaluator, streams, files);
        return Optional.of(new ToolScript(command, evaluator, files)
                .write(CommandLineBuilder.build(command, tool.inputs(), evaluator), streams, inContainer));
    }

    /** It is there already, and empty, if another step has had the folder. */
    private static String directory(Path path) throws IOException {
        return (Files.isDirectory(path) ? path : Files.createDirectory(path)).toString();
    }

    /** The name of the file for {@code stdout} and for {@code stderr}, if they go to one. */
    private Map<String, String> streamFiles(CommandTemplate command, Evaluator evaluator) {
        Map<String, String> names = new HashMap<>();
        for (Parameter output : tool.outputs()) {
            OutputBinding binding = output.output();
            if (binding != null && binding.stream() != null) {
                // It differs between tasks, since a later step may put their files in one directory.
                String task = job.outputs().values().stream()
                        .findFirst()
                        .map(Link.Port::path)
                        .orElse("");
                names.put(binding.stream(), FileObjects.uniqueName(task + binding.stream()));
            }
        }
        Optional.ofNullable(command.stdout())
                .ifPresent(name -> names.put("stdout", evaluator.text("stdout", name, JsonNull.INSTANCE)));
        Optional.ofNullable(command.stderr())
                .ifPresent(name -> names.put("stderr", evaluator.text("stderr", name, JsonNull.INSTANCE)));
        return names;
    }

    /** Once it is prepared: the value that the port of a streamed output will stand for. */
    public String foretell(String output) {
        JsonObject entry = requireNonNull(collector).foretell(output);
        entry.addProperty(
                "location",
                Locations.of(requireNonNull(job.outputs().get(output)).filesPath() + FileObjects.basename(entry)));
        return entry.toString();
    }

    /** Whether the tool has said itself what its outputs are, so that none could be foretold. */
    public boolean namedItsOutputs() {
        return collector != null && collector.hasOutputObject();
    }

    /** Writes the ports, once the command has succeeded. Those of a step that was skipped hold null. */
    public void finish() throws IOException {
        new PortWriter(files).write(job.outputs(), collector == null ? outputs : collector.collect());
    }
}
