package dev.farflow.internal.workflow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** Numbers the files that tasks name, and records the producer and the readers of each. */
final class FileGraph {
    private final Map<String, Integer> numbers;
    private final List<String> paths = new ArrayList<>();
    private final int[] producers;
    private final int[][] writes;
    private final int[][] reads;
    private final int[][] readers;

    /** The first paths get the first numbers. Each must be one that a task names. */
    FileGraph(List<Task> tasks, List<String> firstPaths) {
        producers = new int
                [firstPaths.size()
                        + tasks.stream().mapToInt(task -> task.outputs().size()).sum()];
        Arrays.fill(producers, Workflow.NO_TASK);
        numbers = new HashMap<>(2 * producers.length);
        firstPaths.forEach(this::number);
        writes = new int[tasks.size()][];
        Arrays.setAll(writes, task -> numberOutputs(tasks, task));
        reads = new int[tasks.size()][];
        Arrays.setAll(reads, task -> numberReads(tasks.get(task)));
        readers = Adjacency.invert(reads, paths.size());
    }

    private int[] numberOutputs(List<Task> tasks, int producer) {
        Task task = tasks.get(producer);
        int[] files = new int[task.outputs().size()];
        for (int i = 0; i < files.length; i++) {
            String path = task.outputs().get(i);
            Integer taken = numbers.get(path);
            if (taken != null && producers[taken] != Workflow.NO_TASK) {
                Task other = tasks.get(producers[taken]);
                throw new BadInputException(
                        task.location(),
                        producers[taken] == producer
                                ? "task " + task.id() + " lists the output " + path + " twice"
                                : path + " is made by both " + task.id() + " and " + other.id() + " ("
                                        + other.location() + "); a file has one producer");
            }
            files[i] = number(path);
            producers[files[i]] = producer;
        }
        return files;
    }

    private int[] numberReads(Task task) {
        int[] files = new int[task.inputs().size() + task.helpers().size()];
        int count = 0;
        for (String path : task.inputs()) {
            files[count++] = number(path);
        }
        for (String path : task.helpers()) {
            files[count++] = number(path);
        }
        return Adjacency.distinct(files, count);
    }

    private int number(String path) {
        Integer known = numbers.putIfAbsent(path, paths.size());
        if (known != null) {
            return known;
        }
        paths.add(path);
        return paths.size() - 1;
    }

    int count() {
        return paths.size();
    }

    String path(int file) {
        return paths.get(file);
    }

    OptionalInt find(String path) {
        Integer file = numbers.get(path);
        return file == null ? OptionalInt.empty() : OptionalInt.of(file);
    }

    int producer(int file) {
        return file < producers.length ? producers[file] : Workflow.NO_TASK;
    }

    int[] reads(int task) {
        return reads[task];
    }

    int[] writes(int task) {
        return writes[task];
    }

    int[] readers(int file) {
        return readers[file];
    }
}
