package dev.farflow.internal.coordinator;

import dev.farflow.internal.cwl.document.CwlDocument;
import dev.farflow.internal.format.CwlFormat;
import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BaseFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A workflow's file and how it is to be read, as plain data, so that a detached run's coordinator can read it again.
 *
 * @param format null to tell it from the file
 */
public record WorkflowSource(
        Path file,
        @Nullable String format,
        Map<String, String> params,
        List<String> targets,
        List<String> excluded,
        List<String> included,
        @Nullable Path sitesFile) {

    /** A CWL process has its job file in place of targets. */
    public static boolean isCwl(Path file, @Nullable String format) {
        return format == null ? CwlDocument.recognises(file) : format.equalsIgnoreCase(CwlFormat.NAME);
    }

    /** The folder to which the workflow's paths are relative. */
    public Path folder() {
        return BaseFolder.of(targets.size() == 1 && isCwl(file, format) ? Path.of(targets.get(0)) : file);
    }

    public WorkflowLoader loader(StateFolder state, Consumer<String> warnings) {

        ReadOptions options = new ReadOptions(params, targets, Map.of(), Set.of(), false, excluded)
                .including(included)
                .withWarnings(ReadOptions.onceEach(warning -> warnings.accept("warning: " + warning)));
        return new WorkflowLoader(folder(), state, options, this::read);
    }

    /** For a process in another working directory. */
    WorkflowSource absolute() {
        return new WorkflowSource(
                file.toAbsolutePath(),
                format,
                params,
                targets,
                excluded,
                included,
                sitesFile == null ? null : sitesFile.toAbsolutePath());
    }

    private Workflow read(ReadOptions options) {
        return format == null ? WorkflowFile.read(file, options) : WorkflowFile.read(file, options, format);
    }

    public Submission submission(StateFolder state, Platform platform, PlanOptions planning, Consumer<String> warnings)
            throws IOException, InterruptedException {
        return submission(loader(state, warnings), platform, planning);
    }

    Submission submission(WorkflowLoader loader, Platform platform, PlanOptions planning)
            throws IOException, InterruptedException {
        return loader.submission(platform, planning, this::check).readFrom(this);
    }

    void check(Workflow workflow) throws IOException {
        if (!workflow.isTrace()) {
            sources(workflow).checkResults(workflow);
        }
    }

    public Sources sources(Workflow workflow) {
        return new Sources()
                .add(file, "the workflow")
                .add(sitesFile, "the sites file")
                .addInputs(workflow);
    }
}
