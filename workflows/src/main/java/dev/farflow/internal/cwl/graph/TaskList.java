package dev.farflow.internal.cwl.graph;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.farflow.internal.cwl.link.Job;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.Tool;
import dev.farflow.internal.cwl.process.Type;
import dev.farflow.internal.cwl.value.FileObjects;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Builtins;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Location;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The tasks so far, and what is known about their ports. */
final class TaskList {
    private static final String VALUE = "value";
    private static final String PASSING_ON = Tool.passingOn(VALUE).toJson();

    /** What a port will hold, and the label of the scattered item that its task is for. */
    record Description(Type type, String label) {}

    private final long maxTasks;
    private final Map<String, Task> tasks = new LinkedHashMap<>();
    private final Map<Link.Port, Description> descriptions = new HashMap<>();

    /** For each file of a port whose value has arrived, the task that makes it a file of the workflow. */
    private final Map<String, Task> unpackers = new HashMap<>();

    TaskList(long maxTasks) {
        this.maxTasks = maxTasks;
    }

    List<Task> all() {
        return List.copyOf(tasks.values());
    }

    /** Several steps may ask for the same built-in task. */
    void add(Task task) {
        tasks.putIfAbsent(task.id(), task);
        if (tasks.size() > maxTasks) {
            throw tooMany(maxTasks, task.location());
        }
    }

    static BadInputException tooMany(long maxTasks, Location location) {
        return new BadInputException(
                location,
                String.format(
                        Locale.ROOT, "the workflow passes the limit of %,d tasks; give each task more work", maxTasks));
    }

    /** Adds a task that only evaluates a link. Without {@code withFiles}, the value's files stay where they are. */
    Link.Port addPassingOn(TaskName name, Link link, boolean withFiles, Location location) {
        Link.Port port = name.port(VALUE, withFiles);
        Job job = new Job(Map.of(VALUE, link), null, Map.of(VALUE, port));
        add(new Task(
                name.id(),
                name.kind(),
                Command.of(Interpreter.CWL, PASSING_ON).with(Map.of(Job.VARIABLE, job.toJson())),
                List.copyOf(pathsOf(link, location)),
                List.of(),
                port.paths(),
                List.of(),
                Demand.ONE_CORE,
                Policy.DEFAULT,
                Estimate.UNKNOWN,
                location));
        return port;
    }

    void describe(Link.Port port, Description description) {
        descriptions.put(port, description);
    }

    Description descriptionOf(Link.Port port) {
        return descriptions.getOrDefault(port, new Description(Type.ANYTHING, ""));
    }

    /** From now on, constants may name the files in this port's value, and each of those can travel alone. */
    void arrived(Link.Port port, JsonElement value, Location location) {
        Map<String, Long> members = new TreeMap<>();
        for (JsonObject entry : port.hasFiles() ? FileObjects.onDisk(value) : List.<JsonObject>of()) {
            members.put(
                    UserInputs.pathOf(entry),
                    entry.has("size") ? entry.get("size").getAsLong() : 0);
        }
        Task unpacker = Builtins.unpack(port.filesPath(), members, location);
        members.keySet().forEach(member -> unpackers.put(member, unpacker));
    }

    /** The workflow's files that hold the link's value and that value's files. */
    Set<String> pathsOf(Link link, Location location) {
        Set<String> paths = new LinkedHashSet<>();
        link.withOperands().forEach(part -> {
            if (part instanceof Link.Port port && !port.equals(Links.UNKNOWN)) {
                paths.addAll(port.paths());
            } else if (part instanceof Link.Constant constant) {
                FileObjects.onDisk(constant.value()).stream()
                        .map(UserInputs::pathOf)
                        .forEach(path -> paths.add(path.startsWith(Job.FOLDER) ? unpacked(path, location) : path));
            }
        });
        return paths;
    }

    /** The member of a port that is, or holds, the file. */
    private String unpacked(String path, Location location) {
        for (String member = path;
                !member.isEmpty();
                member = member.substring(0, member.lastIndexOf('/', member.length() - 2) + 1)) {
            Task unpacker = unpackers.get(member);
            if (unpacker != null) {
                add(unpacker);
                return member;
            }
        }
        throw new BadInputException(
                location, "a value names the file " + path + ", which is not among any step's outputs");
    }
}
