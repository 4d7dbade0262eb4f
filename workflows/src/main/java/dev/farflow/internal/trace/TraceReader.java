package dev.farflow.internal.trace;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Estimate;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns a trace into a workflow, with the recorded times and sizes as estimates. Other keys are ignored. */
public final class TraceReader {

    private static final Command NOTHING_TO_RUN = Command.of("false");
    private static final Pattern ONE_WORD = Pattern.compile("\\S+");
    private static final Pattern SERIAL_NUMBER = Pattern.compile("(?<=.)_(ID)?\\d+$");

    private final List<Mapping> specified;
    private final Map<String, Mapping> executed = new HashMap<>();
    private final TraceFiles files;

    /** Each task's parents. A trace lists both parents and children, and an edge in either list counts. */
    private final Map<String, Set<String>> parents = new HashMap<>();

    private TraceReader(Mapping workflow) {
        Mapping specification = workflow.require("specification", "{tasks: [...], files: [...]}")
                .mapping();
        Value tasks = specification.require("tasks", "[{id: first, parents: []}]");
        specified = tasks.items().stream().map(Value::mapping).toList();
        if (specified.isEmpty()) {
            throw tasks.error("the trace has no tasks");
        }
        workflow.find("execution").ifPresent(execution -> {
            for (Value task : list(execution.mapping(), "tasks")) {
                executed.put(id(task.mapping()), task.mapping());
            }
        });
        files = new TraceFiles(specification, specified);
        findParents();
    }

    /** Whether the document is meant as WfFormat, of any version. */
    public static boolean recognises(Mapping root) {
        return root.find("tasks").isEmpty()
                && root.find("workflow").orElse(null) instanceof Mapping workflow
                && (root.find("schemaVersion").isPresent()
                        || workflow.find("specification").isPresent());
    }

    /** Reads the trace. None of its files need exist: the inputs are taken to lie at the home site. */
    public static Workflow read(Mapping root, String defaultName, Path folder) {
        Mapping workflow =
                root.require("workflow", "{specification: ..., execution: ...}").mapping();
        Optional<Value> version = root.find("schemaVersion");
        if (workflow.find("specification").isEmpty()
                && version.isPresent()
                && !version.get().text().equals("1.5")) {
            throw version.get()
                    .error("this trace is in WfFormat "
                            + Spelling.quote(version.get().text())
                            + ", and Farflow reads 1.5; convert it with WfFormat's wfcommons-migrate-instance.py");
        }
        TraceReader reader = new TraceReader(workflow);
        return Workflow.ofTrace(
                root.find("name").map(Value::text).orElse(defaultName),
                folder,
                reader.specified.stream().map(reader::task).toList(),
                file -> Optional.of(new InputFile(reader.files.inputBytes(file), true, Set.of())));
    }

    private void findParents() {
        specified.forEach(task -> parents.put(id(task), new LinkedHashSet<>()));
        for (Mapping task : specified) {
            String id = id(task);
            list(task, "parents").forEach(parent -> parentsOf(id).add(knownTask(parent, id)));
            list(task, "children")
                    .forEach(child -> parentsOf(knownTask(child, id)).add(id));
        }
    }

    private Set<String> parentsOf(String task) {
        return requireNonNull(parents.get(task));
    }

    private String knownTask(Value reference, String referrer) {
        String id = reference.text();
        if (!parents.containsKey(id)) {
            throw reference.error("task " + referrer + " has " + Spelling.quote(id) + " among its " + reference.key()
                    + ", but no task has that id" + Spelling.suggestNearest(id, parents.keySet()));
        }
        return id;
    }

    private Task task(Mapping task) {
        String id = id(task);
        Optional<Mapping> execution = Optional.ofNullable(executed.get(id));
        return new Task(
                id,
                kind(task, execution),
                NOTHING_TO_RUN,
                files.inputs(task, parentsOf(id)),
                List.of(),
                files.outputs(task),
                List.copyOf(parentsOf(id)),
                Demand.ONE_CORE,
                new Policy(
                        List.of(),
                        0,
                        null,
                        task.find("repeatable").map(Value::flag).orElse(false)),
                new Estimate(seconds(execution), files.outputBytes(task)),
                task.location());
    }

    /**
     * The task's kind: its program's name or, if the trace has a whole script there, its own name without the number.
     */
    private static String kind(Mapping task, Optional<Mapping> execution) {
        return execution
                .flatMap(run -> run.find("command"))
                .flatMap(command -> command instanceof Mapping parts ? parts.find("program") : Optional.empty())
                .map(Value::text)
                .filter(ONE_WORD.asMatchPredicate())
                .orElseGet(() -> SERIAL_NUMBER
                        .matcher(task.find("name").map(Value::text).orElse(id(task)))
                        .replaceFirst(""));
    }

    private static OptionalDouble seconds(Optional<Mapping> execution) {
        Optional<Value> runtime = execution.flatMap(run -> run.find("runtimeInSeconds"));
        if (runtime.isEmpty()) {
            return OptionalDouble.empty();
        }
        double seconds = runtime.get().number();
        if (seconds < 0 || seconds > Units.MAX_SECONDS) {
            throw runtime.get().mismatch("a number of seconds from 0 to 100 years");
        }
        return OptionalDouble.of(seconds);
    }

    static String id(Mapping entry) {
        return entry.find("id")
                .orElseThrow(() -> entry.error("this entry of " + entry.key() + " needs an 'id'"))
                .text();
    }

    static List<Value> list(Mapping entry, String key) {
        return entry.find(key).map(Value::items).orElse(List.of());
    }
}
