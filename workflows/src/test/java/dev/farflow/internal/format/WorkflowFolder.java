package dev.farflow.internal.format;

import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** A folder in which a test writes files and reads a workflow. */
abstract class WorkflowFolder {
    @TempDir
    Path root;

    Path folder() throws IOException {
        return Files.createDirectories(root.resolve("work"));
    }

    /** Each file holds its own path, and so has a known size. */
    void create(String... paths) throws IOException {
        for (String path : paths) {
            Path file = folder().resolve(path).normalize();
            Files.createDirectories(file.getParent());
            Files.writeString(file, path);
        }
    }

    Workflow read(String yaml) throws IOException {
        return read(yaml, ReadOptions.DEFAULT);
    }

    Workflow read(String yaml, ReadOptions options) throws IOException {
        return WorkflowFile.read(Files.writeString(folder().resolve("flow.yaml"), yaml), options);
    }

    /** A workflow with these entries under {@code tasks}, the first on line 2. */
    static String tasks(String... entries) {
        return "tasks:\n  " + String.join("\n  ", entries) + "\n";
    }

    static ReadOptions targets(String... targets) {
        return new ReadOptions(Map.of(), List.of(targets), Map.of(), Set.of(), false);
    }

    static List<String> ids(Workflow workflow) {
        return IntStream.range(0, workflow.taskCount())
                .mapToObj(task -> workflow.task(task).id())
                .toList();
    }

    static List<String> results(Workflow workflow) {
        return Arrays.stream(workflow.results()).mapToObj(workflow::path).toList();
    }

    static Task task(Workflow workflow, String id) {
        return workflow.task(workflow.findTask(id).orElseThrow());
    }

    static InputFile input(Workflow workflow, String path) {
        return workflow.input(workflow.findFile(path).orElseThrow());
    }
}
