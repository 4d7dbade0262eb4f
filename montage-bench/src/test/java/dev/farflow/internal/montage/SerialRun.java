package dev.farflow.internal.montage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.format.ReadOptions;
import dev.farflow.internal.format.WorkflowFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import nom.tam.fits.Fits;

/** Runs a job's tasks one by one, each among only its declared inputs, and leaves every output in the job's folder. */
record SerialRun(Workflow workflow) {
    static SerialRun of(MontageJob job) throws IOException {
        SerialRun run = new SerialRun(WorkflowFile.read(job.workflowFile(), ReadOptions.DEFAULT));
        for (int task : run.workflow.topologicalOrder()) {
            run.execute(task);
        }
        return run;
    }

    Path file(String path) {
        return workflow.folder().resolve(path);
    }

    void rerun(String taskId) throws IOException {
        execute(workflow.findTask(taskId).orElseThrow());
    }

    /** The background offsets, by the images' original names. */
    Map<String, Double> offsets() throws IOException {
        Map<String, Double> offsets = new HashMap<>();
        Files.readAllLines(file("corrections.tsv")).stream()
                .skip(1)
                .map(line -> line.split("\t"))
                .forEach(row -> offsets.put(row[4], Double.valueOf(row[3])));
        return offsets;
    }

    /** The mosaic's pixels that some image covers, in rising order. */
    double[] sky() throws IOException {
        try (Fits fits = new Fits(file("mosaic.fits").toFile())) {
            return Arrays.stream((double[][]) fits.getHDU(0).getKernel())
                    .flatMapToDouble(Arrays::stream)
                    .filter(Double::isFinite)
                    .sorted()
                    .toArray();
        }
    }

    /** The width of the middle two thirds of {@link #sky}: noise, plus any step between images. */
    double skySpread() throws IOException {
        double[] sky = sky();
        return sky[sky.length * 5 / 6] - sky[sky.length / 6];
    }

    private void execute(int number) throws IOException {
        Task task = workflow.task(number);
        Path sandbox = Files.createTempDirectory(workflow.folder(), ".sandbox");
        for (int input : workflow.reads(number)) {
            Files.createLink(withParent(sandbox.resolve(workflow.path(input))), file(workflow.path(input)));
        }
        for (String output : task.outputs()) {
            withParent(sandbox.resolve(output));
        }
        String variables = task.command().variables().entrySet().stream()
                .map(variable -> variable + "; ")
                .collect(Collectors.joining());
        String script = "%s inputs=(%s); input=${inputs[0]}; output=%s; %s"
                .formatted(
                        variables,
                        String.join(" ", task.inputs()),
                        task.outputs().get(0),
                        task.command().script());
        Process bash = new ProcessBuilder("bash", "-euo", "pipefail", "-c", script)
                .directory(sandbox.toFile())
                .redirectErrorStream(true)
                .start();
        String log = new String(bash.getInputStream().readAllBytes(), UTF_8);
        if (bash.onExit().join().exitValue() != 0) {
            throw new IOException(task.id() + " failed: " + log);
        }
        for (String output : task.outputs()) {
            Files.deleteIfExists(file(output));
            Files.move(sandbox.resolve(output), withParent(file(output)));
        }
    }

    private static Path withParent(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        return file;
    }
}
