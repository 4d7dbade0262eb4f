package dev.farflow.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import dev.farflow.internal.pattern.PiecePath;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * One input as one rule cuts it, which all tasks of the rule that read it share.
 *
 * @param sizes the expected size of each piece, by its path and in order
 * @param cutters the built-in tasks that make the pieces
 */
record Pieces(Map<String, Long> sizes, List<Task> cutters) {
    private static final double BYTES_PER_SECOND = 200e6;
    private static final long USUAL_EDGE_BYTES = 1000;

    /** For a file that one task cuts. */
    static Pieces ofFile(Split split, String input, long bytes) {
        String group = groupOf(split.key(), input);
        Map<String, Long> sizes = new LinkedHashMap<>();
        for (long start = 0; start < bytes; start += split.size()) {
            sizes.put(piece(group, sizes.size() + 1, input), Math.min(split.size(), bytes - start));
        }
        return new Pieces(sizes, List.of(builtin(split, Interpreter.CUT, input, List.of(input), sizes, bytes)));
    }

    /** For a file in HDFS. Each range becomes a piece, on a node that holds it. */
    static Pieces ofRanges(Split split, String input, Map<String, InputFile> ranges) {
        String group = groupOf(split.key(), input);
        Map<String, Long> sizes = new LinkedHashMap<>();
        Map<String, Long> seams = new LinkedHashMap<>();
        List<String> edges = new ArrayList<>();
        List<Task> cutters = new ArrayList<>();
        ranges.forEach((range, file) -> {
            int number = sizes.size() + 1;
            String piece = piece(group, number, input);
            String edge = PiecePath.workFile(group, "edge-" + number);
            String seam = PiecePath.workFile(group, "seam-" + number);
            String subject = input + "," + number;
            long bytes = file.bytes();
            cutters.add(
                    builtin(split, Interpreter.SCAN, subject, List.of(range), Map.of(edge, USUAL_EDGE_BYTES), bytes));
            cutters.add(builtin(split, Interpreter.SPLICE, subject, List.of(range, seam), Map.of(piece, bytes), bytes));
            edges.add(edge);
            seams.put(seam, USUAL_EDGE_BYTES);
            sizes.put(piece, bytes);
        });
        cutters.add(builtin(split, Interpreter.ALIGN, input, edges, seams, USUAL_EDGE_BYTES * edges.size()));
        return new Pieces(sizes, cutters);
    }

    private static Task builtin(
            Split split, Interpreter step, String subject, List<String> inputs, Map<String, Long> outputs, long bytes) {
        String name = step.name().toLowerCase(Locale.ROOT);
        // The script names the variables, which makes them a part of the task's identity.
        Command command = Command.of(step, "farflow:" + name + " $size $lines")
                .with(ImmutableMap.of("size", Long.toString(split.size()), "lines", Integer.toString(split.lines())));
        return new Task(
                split.key() + "[" + name + "=" + subject + "]",
                "farflow:" + name,
                command,
                List.copyOf(inputs),
                List.of(),
                List.copyOf(outputs.keySet()),
                List.of(),
                Demand.ONE_CORE,
                Policy.DEFAULT,
                new Estimate(secondsToCopy(bytes), List.copyOf(outputs.values())),
                split.location());
    }

    /** The task's command on each piece and, last, the join, which takes over the task's id and outputs. */
    List<Task> tasksFor(Task task) {
        String group = groupOf(task.id(), "");
        long bytes = sizes.values().stream().mapToLong(Long::longValue).sum();
        List<Task> tasks = new ArrayList<>();
        sizes.forEach((piece, size) -> {
            int number = tasks.size() + 1;
            List<String> inputs = new ArrayList<>(task.inputs());
            inputs.set(0, piece);
            tasks.add(new Task(
                    task.id() + "[piece=" + number + "]",
                    task.kind(),
                    task.command(),
                    List.copyOf(inputs),
                    task.helpers(),
                    task.outputs().stream()
                            .map(path -> piece(group, number, path))
                            .toList(),
                    task.after(),
                    task.demand(),
                    task.policy(),
                    share(task.estimate(), (double) size / bytes),
                    task.location()));
        });
        tasks.add(join(task, tasks));
        return tasks;
    }

    /** It runs after any piece has, even if that wrote the same, and so do the tasks that name it under {@code after}. */
    private static Task join(Task task, List<Task> pieces) {
        List<Long> declared = task.estimate().outputBytes();
        return new Task(
                task.id(),
                "farflow:join",
                Command.of(Interpreter.JOIN, "farflow:join"),
                pieces.stream().flatMap(piece -> piece.outputs().stream()).toList(),
                List.of(),
                task.outputs(),
                pieces.stream().map(Task::id).toList(),
                Demand.ONE_CORE,
                new Policy(task.policy().sites(), 0, null, false),
                new Estimate(
                        secondsToCopy(
                                declared.stream().mapToLong(Long::longValue).sum()),
                        declared),
                task.location());
    }

    private static Estimate share(Estimate whole, double share) {
        return new Estimate(
                whole.seconds().stream().map(seconds -> seconds * share).findFirst(),
                whole.outputBytes().stream()
                        .map(bytes -> Math.round(bytes * share))
                        .toList());
    }

    private static OptionalDouble secondsToCopy(long bytes) {
        return OptionalDouble.of(Math.max(0.01, bytes / BYTES_PER_SECOND));
    }

    private static String piece(String group, int number, String path) {
        return new PiecePath(group, number, Workflow.stagedPath(path)).toString();
    }

    private static String groupOf(String owner, String input) {
        return Hashing.sha256()
                .hashString(owner + '\0' + input, UTF_8)
                .toString()
                .substring(0, 16);
    }
}
