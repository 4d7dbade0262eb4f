package dev.farflow.internal.history.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Command;
import dev.farflow.internal.workflow.Demand;
import dev.farflow.internal.workflow.Interpreter;
import dev.farflow.internal.workflow.Policy;
import dev.farflow.internal.workflow.Software;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a workflow in our own format, with an entry for each task and every pattern expanded. */
public final class OwnFormat {
    /** A path has no escape for {@code *}, but a parameter's value is literal. */
    private static final String STAR = "literal_star";

    private static final String NO_COMMAND = "echo 'the trace has no command for this task' >&2; exit 1";
    private static final int MAX_NAME_BYTES = 200;
    private static final int KEPT_CODE_POINTS = MAX_NAME_BYTES / 4;

    private final Workflow workflow;
    private final NameSanitizer paths;

    private OwnFormat(Workflow workflow) {
        this.workflow = workflow;
        paths = new NameSanitizer(workflow.isTrace() ? allPaths().toList() : List.of(), this::asPath);
    }

    public static DocumentBuilder of(Workflow workflow) {
        if (!workflow.pending().isEmpty()) {
            throw new BadInputException("the tasks of "
                    + workflow.pending().get(0).name() + " are known only during a run, so they cannot be written out");
        }
        return new OwnFormat(workflow).document();
    }

    private Stream<String> allPaths() {
        return IntStream.range(0, workflow.fileCount()).mapToObj(workflow::path);
    }

    private DocumentBuilder document() {
        DocumentBuilder tasks = new DocumentBuilder();
        for (int task = 0; task < workflow.taskCount(); task++) {
            tasks.put(workflow.task(task).id(), entry(workflow.task(task)));
        }
        List<String> results = results();
        boolean hasStar = Stream.concat(allPaths(), results.stream())
                .anyMatch(text -> text.contains("*") || text.contains("${" + STAR + "}"));
        return new DocumentBuilder()
                .put("name", workflow.name())
                .putIf(hasStar, "params", Map.of(STAR, "*"))
                .put("tasks", tasks)
                .putIf(!results.isEmpty(), "results", results);
    }

    private DocumentBuilder entry(Task task) {
        if (task.command().interpreter() != Interpreter.BASH) {
            throw new BadInputException(
                    task.location(),
                    "task " + task.id() + " is built into Farflow, and cannot be written out as a command");
        }
        Demand demand = task.demand();
        Policy policy = task.policy();
        DocumentBuilder estimate = new DocumentBuilder();
        task.estimate().seconds().ifPresent(seconds -> estimate.put("time", seconds + "s"));
        estimate.putIf(
                !task.estimate().outputBytes().isEmpty(),
                "size",
                task.estimate().outputBytes());
        DocumentBuilder entry = new DocumentBuilder()
                .putIf(!task.kind().equals(task.id()), "kind", task.kind())
                .putIf(!task.inputs().isEmpty(), "inputs", templates(task.inputs()))
                .putIf(!task.helpers().isEmpty(), "files", templates(task.helpers()))
                .putIf(!task.outputs().isEmpty(), "outputs", templates(task.outputs()))
                .putIf(!policy.streams().isEmpty(), "streams", templates(policy.streams()))
                .putIf(!task.after().isEmpty(), "after", task.after())
                .putIf(
                        !task.command().environment().isEmpty(),
                        "env",
                        task.command().environment())
                .putIf(demand.cores() != 1, "cores", demand.cores())
                .putIf(demand.memoryBytes() != 0, "memory", demand.memoryBytes() + "B")
                .putIf(!demand.resources().isEmpty(), "resources", demand.resources())
                .putIf(policy.retries() != 0, "retries", policy.retries())
                .putIf(policy.repeatable(), "repeatable", true)
                .putIf(!estimate.isEmpty(), "estimate", estimate);
        entry.putIf(!policy.sites().isEmpty(), "site", policy.sites());
        addSoftware(task.command().software(), entry);
        Optional.ofNullable(policy.timeout()).ifPresent(limit -> entry.put("timeout", limit.toMillis() + "ms"));
        return entry.put("run", script(task.command()));
    }

    private static void addSoftware(Software software, DocumentBuilder entry) {
        UnaryOperator<String> escape = text -> text.replace("$", "$$");
        Optional.ofNullable(software.container())
                .ifPresent(image -> entry.put("container", escape.apply(image.name())));
        Optional.ofNullable(software.conda())
                .ifPresent(conda -> entry.put(
                        "conda",
                        switch (conda.form()) {
                            case PACKAGES -> conda.text().lines().map(escape).toList();
                            case YAML_FILE, TEXT_FILE -> escape.apply(conda.file());
                            case NAME -> Map.of("name", conda.text());
                        }));
        entry.putIf(!software.modules().isEmpty(), "modules", software.modules());
    }

    /** The values of parameters and {@code foreach} names become a first line of assignments. */
    private String script(Command command) {
        if (workflow.isTrace() && command.script().equals("false")) {
            return NO_COMMAND;
        }
        StringJoiner assignments = new StringJoiner(" ", "", "\n").setEmptyValue("");
        command.variables().forEach((name, value) -> assignments.add(name + "=" + ShellQuote.quote(value)));
        return assignments + (command.script().isBlank() ? "true" : command.script());
    }

    /** Empty where the default gives the same. A last task that makes no result is named, or it would not run. */
    private List<String> results() {
        Set<Integer> wanted = Arrays.stream(workflow.results()).boxed().collect(Collectors.toSet());
        Set<Integer> byDefault = new HashSet<>();
        List<String> results = new ArrayList<>(templates(
                Arrays.stream(workflow.results()).mapToObj(workflow::path).toList()));
        for (int task = 0; task < workflow.taskCount(); task++) {
            if (workflow.children(task).length == 0) {
                List<Integer> outputs =
                        Arrays.stream(workflow.writes(task)).boxed().toList();
                byDefault.addAll(outputs);
                if (outputs.stream().noneMatch(wanted::contains)) {
                    results.add(literal(workflow.task(task).id()));
                }
            }
        }
        return wanted.equals(byDefault) ? List.of() : results;
    }

    private List<String> templates(List<String> files) {
        return paths.of(files).stream().map(OwnFormat::literal).toList();
    }

    private static String literal(String text) {
        return text.replace("$", "$$").replace("*", "${" + STAR + "}");
    }

    /** A trace's file id may be any text. One that cannot be a path inside the folder becomes a plain name. */
    private String asPath(String id) {
        int start = 0;
        for (String name : id.split("/", -1)) {
            boolean belowAFile =
                    start > 0 && workflow.findFile(id.substring(0, start - 1)).isPresent();
            if (belowAFile || List.of("", ".", "..", "~", ".farflow").contains(name) || isLong(name)) {
                String flat = id.replace('/', '_');
                return "_"
                        + (isLong(flat)
                                ? flat.substring(flat.offsetByCodePoints(flat.length(), -KEPT_CODE_POINTS))
                                : flat.replaceFirst("^_", ""));
            }
            start += name.length() + 1;
        }
        return id;
    }

    private static boolean isLong(String name) {
        return name.getBytes(UTF_8).length > MAX_NAME_BYTES;
    }
}
