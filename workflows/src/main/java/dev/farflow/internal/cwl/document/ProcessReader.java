package dev.farflow.internal.cwl.document;

import dev.farflow.internal.document.Spelling;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads a process of any class. One that several steps run is read for each, since each hands it other requirements. */
final class ProcessReader {
    /** Those that every class of process has. */
    static final String KEYS = "class cwlVersion id label doc intent inputs outputs requirements hints";

    private static final int DEEPEST_NESTING = 32;
    private static final int MOST_PROCESSES = 20_000;

    private final Ontologies ontologies;
    private final boolean useContainers;
    private int depth;
    private int count;

    ProcessReader(Consumer<String> warnings, boolean useContainers) {
        this.ontologies = new Ontologies(warnings);
        this.useContainers = useContainers;
    }

    /** The process with this id in a document. Without an id, it is the top level or {@code #main}. */
    static Node select(Node root, String id) {
        Optional<Node> graph = root.find("$graph");
        if (graph.isEmpty() && id.isEmpty()) {
            return root;
        }
        String wanted = id.isEmpty() ? "main" : id;
        return root.findById(wanted)
                .orElseThrow(() -> root.error("the document has no process with the id " + Spelling.quote(wanted)
                        + Spelling.suggest(
                                wanted,
                                graph.orElse(root).items().stream()
                                        .flatMap(process -> process.find("id").stream())
                                        .map(name -> Node.shortName(name.text()))
                                        .toList())));
    }

    /** Reads what a step's {@code run} holds or names. */
    CwlProcess readRun(Node run, Scope scope, Requirements inherited) {
        if (++count > MOST_PROCESSES || depth == DEEPEST_NESTING) {
            throw run.error(
                    "the workflow passes the limit of 20,000 steps, nested 32 deep; does a workflow run itself?");
        }
        Scope own = scope;
        Node process = run;
        if (!run.isMapping()) {
            own = run.text().startsWith("#") ? scope : Scope.of(run.open(), scope.folder());
            process = select(own.root(), run.fragment());
        } else if (!run.file().equals(scope.root().file())
                && run.find("cwlVersion").isPresent()) {
            own = Scope.of(run, scope.folder());
        }
        depth++;
        CwlProcess read = read(process, own, inherited.within(process));
        depth--;
        return read;
    }

    /** The requirements include the process's own. */
    CwlProcess read(Node process, Scope scope, Requirements requirements) {
        FieldReader fields = FieldReader.of(scope.withNamespacesOf(process), requirements);
        Node kind = process.require("class");
        return switch (kind.text()) {
            case "Workflow" ->
                new WorkflowReader(process, fields, this).read(new ParameterReader(fields, ontologies, false));
            case "CommandLineTool", "ExpressionTool" ->
                new ToolReader(process, fields)
                        .read(
                                kind.text().equals("CommandLineTool"),
                                new ParameterReader(fields, ontologies, true),
                                useContainers);
            case "Operation" ->
                throw new UnsupportedFeatureException(
                        kind.location(), "an Operation only describes a step, and cannot be run");
            default -> throw kind.mismatch("Workflow, CommandLineTool or ExpressionTool");
        };
    }
}
