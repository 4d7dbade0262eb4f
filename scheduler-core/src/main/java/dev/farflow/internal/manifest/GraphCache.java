package dev.farflow.internal.manifest;

import com.google.common.primitives.Ints;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The expanded workflow of the last success, from which the part that some inputs affect can be had without the rest.
 *
 * <p>The file has a record for each task: its children, its parents, and the task. The index after them says where each
 * record starts, and which tasks read each input.
 */
public final class GraphCache {
    private final StateFolder state;
    private final TaskCodec codec;

    /** The parameters are those of the command line. */
    public GraphCache(StateFolder state, Map<String, String> params, Map<String, String> environment) {
        this.state = state;
        codec = new TaskCodec(params, environment);
    }

    /** Returns the name by which it can be read, or an empty text if the workflow cannot be kept. */
    public String write(Workflow workflow, long run) throws IOException {
        List<Integer> inputs = IntStream.range(0, workflow.fileCount())
                .filter(file -> workflow.producer(file) == Workflow.NO_TASK)
                .boxed()
                .toList();
        if (inputs.isEmpty() || !workflow.tasksAndExamples().allMatch(TaskCodec::canEncode)) {
            Files.deleteIfExists(state.graphCache());
            return "";
        }
        String name = "run " + run + " at " + System.currentTimeMillis() + "\n";
        new CacheFile(state.graphCache(), name).write(out -> {
            int[] starts = new int[workflow.taskCount()];
            for (int task = 0; task < starts.length; task++) {
                starts[task] = Ints.saturatedCast(out.position());
                out.numbers(workflow.children(task));
                out.numbers(workflow.parents(task));
                codec.encode(workflow.task(task), out);
            }
            out.beginIndex();
            out.numbers(starts);
            out.list(inputs, file -> {
                out.text(workflow.path(file));
                out.numbers(workflow.readers(file));
            });
        });
        return name;
    }

    /**
     * Empty if the cache is gone, or if most of the workflow is affected, which then may as well be read.
     *
     * @param inputs absolute paths
     */
    public Optional<AffectedPart> affectedBy(Set<String> inputs, Manifest manifest, Path folder) throws IOException {
        BinaryReader in =
                new CacheFile(state.graphCache(), manifest.graph()).read().orElse(null);
        if (in == null) {
            return Optional.empty();
        }
        int[] starts = in.numbers();
        Deque<Integer> pending = new ArrayDeque<>();
        for (int left = in.count(); left > 0; left--) {
            boolean changed = inputs.contains(folder.resolve(in.text()).toString());
            int[] readers = in.numbers();
            if (changed) {
                pending.addAll(Ints.asList(readers));
            }
        }
        BitSet affected = new BitSet();
        BitSet wanted = new BitSet();
        for (Integer task = pending.poll(); task != null; task = pending.poll()) {
            if (!affected.get(task)) {
                affected.set(task);
                wanted.set(task);
                in.seek(starts[task]);
                pending.addAll(Ints.asList(in.numbers()));
                Arrays.stream(in.numbers()).forEach(wanted::set);
            }
        }
        if (affected.cardinality() > starts.length / 2) {
            return Optional.empty();
        }
        List<Task> tasks = wanted.stream()
                .mapToObj(number -> {
                    Task task = taskAt(in, starts[number]);
                    return affected.get(number) ? task : AffectedPart.standInFor(task);
                })
                .toList();
        return Optional.of(AffectedPart.of(tasks, wanted, manifest.summary(), folder));
    }

    private Task taskAt(BinaryReader in, int start) {
        in.seek(start);
        in.numbers();
        in.numbers();
        return codec.decode(in);
    }
}
