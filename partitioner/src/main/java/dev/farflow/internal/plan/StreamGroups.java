package dev.farflow.internal.plan;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Decides which of the declared streams can be pipes, and so which tasks run at once. Any other is an ordinary file.
 *
 * <p>The pipes of a group form a tree, and its tasks depend on one another in no other way. So neither a full pipe nor
 * a task outside the group can make it wait for itself.
 */
public final class StreamGroups {
    /**
     * Tasks that pipes join.
     *
     * @param sites the {@link SiteSets set} of the sites at which all may run, on a node that fits all at once
     */
    public record Group(Set<Integer> tasks, Demand demand, long sites) {}

    private final Problem problem;
    private final Workflow workflow;
    private final BitSet pipes = new BitSet();
    private final Map<Integer, Group> byTask = new TreeMap<>();

    public StreamGroups(Problem problem) {
        this.problem = problem;
        workflow = problem.workflow();
        for (int reader : workflow.topologicalOrder()) {
            if (Arrays.stream(workflow.parents(reader)).anyMatch(this::hasStreams)) {
                Multimaps.index(Ints.asList(workflow.reads(reader)), workflow::producer)
                        .asMap()
                        .forEach((writer, files) -> tryJoining(writer, reader, files));
            }
        }
    }

    private boolean hasStreams(int task) {
        return task != Workflow.NO_TASK
                && !workflow.task(task).policy().streams().isEmpty();
    }

    public boolean isPipe(int file) {
        return pipes.get(file);
    }

    public List<Group> all() {
        return byTask.values().stream().distinct().toList();
    }

    private Group groupOf(int task) {
        Group group = byTask.get(task);
        return group != null
                ? group
                : new Group(Set.of(task), workflow.task(task).demand(), problem.allowedSites(task));
    }

    private void tryJoining(int writer, int reader, Collection<Integer> files) {
        if (!hasStreams(writer) || !isOneStream(files, workflow.task(writer), workflow.task(reader))) {
            return;
        }
        Group from = groupOf(writer);
        Group to = groupOf(reader);
        Demand demand = from.demand().plus(to.demand());
        long sites = SiteSets.filter(
                from.sites() & to.sites(), site -> problem.platform().site(site).fits(demand));
        // A reader that is still alone has no descendant in any group yet, since tasks are taken in order.
        if (sites == 0
                || from.tasks().contains(reader)
                || dependsOtherwise(to, from, writer, reader)
                || (to.tasks().size() > 1 && dependsOtherwise(from, to, writer, reader))) {
            return;
        }
        Group joined = new Group(ImmutableSet.copyOf(Sets.union(from.tasks(), to.tasks())), demand, sites);
        joined.tasks().forEach(task -> byTask.put(task, joined));
        files.forEach(pipes::set);
    }

    /** Whether these files, all that the reader gets from the writer, are one stream that nothing else needs. */
    private boolean isOneStream(Collection<Integer> files, Task writer, Task reader) {
        List<String> paths = files.stream().map(workflow::path).toList();
        Interpreter interpreter = reader.command().interpreter();
        // A CWL output is two files: its value, and a directory.
        boolean accepted = interpreter == Interpreter.CWL
                ? paths.size() == 2 && reader.policy().streams().containsAll(paths)
                : paths.size() == 1 && interpreter == Interpreter.BASH;
        return accepted
                && writer.command().interpreter() == interpreter
                && writer.policy().streams().containsAll(paths)
                && !reader.after().contains(writer.id())
                && !isImage(paths.get(0), reader)
                && files.stream()
                        .allMatch(file -> workflow.readers(file).length == 1
                                && !problem.results().contains(file));
    }

    private static boolean isImage(String path, Task reader) {
        Software.Image image = reader.command().software().container();
        return image != null && image.name().equals(path);
    }

    /** Whether a group must wait for another, apart from the one stream. All of a group waits for what any of it does. */
    private boolean dependsOtherwise(Group later, Group earlier, int writer, int reader) {
        Set<Integer> seen = new HashSet<>(later.tasks());
        Deque<Integer> pending = new ArrayDeque<>(later.tasks());
        for (Integer task = pending.poll(); task != null; task = pending.poll()) {
            for (int parent : workflow.parents(task)) {
                if (task == reader && parent == writer) {
                    continue;
                }
                if (earlier.tasks().contains(parent)) {
                    return true;
                } else if (!seen.contains(parent)) {
                    groupOf(parent).tasks().stream().filter(seen::add).forEach(pending::add);
                }
            }
        }
        return false;
    }
}
