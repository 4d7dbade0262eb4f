package dev.farflow.internal.cwl.document;

import dev.farflow.internal.cwl.process.CommandTemplate;
import dev.farflow.internal.cwl.process.Loading;
import dev.farflow.internal.cwl.process.OutputBinding;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Tool;
import dev.farflow.internal.cwl.process.Type;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The names of a tool's parameters that are marked {@code streamable}, and for which nothing needs a whole file. */
public record Streamable(Set<String> inputs, Set<String> outputs) {
    private static final Pattern SIZE = Pattern.compile("\\.size\\b|\\[\\W*size\\W*]");

    /** The script is the tool as JSON. */
    static Streamable of(Node node, Tool tool, String script) {
        CommandTemplate command = tool.command();
        if (command == null) {
            return new Streamable(Set.of(), Set.of());
        }
        boolean looksAtInputs = !command.workDir().isEmpty()
                || SIZE.matcher(script).find()
                || tool.outputs().stream()
                        .map(Parameter::output)
                        .anyMatch(binding -> binding != null && binding.outputEval() != null);
        return new Streamable(
                marked(node, "inputs", tool.inputs(), input -> !looksAtInputs),
                marked(node, "outputs", tool.outputs(), output -> isFoundAlone(output, tool)));
    }

    private static Set<String> marked(Node node, String key, List<Parameter> parameters, Predicate<Parameter> isSafe) {
        Set<String> names = ParameterReader.named(node, key, "id", "type").stream()
                .filter(entry -> entry.body().find("streamable").map(Node::flag).orElse(false))
                .map(Node.Named::name)
                .collect(Collectors.toSet());
        return parameters.stream()
                .filter(parameter -> names.contains(parameter.name())
                        && parameter.type().kind() == Type.Kind.FILE
                        && parameter.secondaryFiles().isEmpty()
                        && parameter.loading().contents() == Loading.Contents.NONE
                        && isSafe.test(parameter))
                .map(Parameter::name)
                .collect(Collectors.toSet());
    }

    /** Whether its name is known before the command runs, and no other output's glob could match it. */
    private static boolean isFoundAlone(Parameter output, Tool tool) {
        OutputBinding binding = output.output();
        return binding != null
                && (binding.stream() != null || (binding.globs().size() == 1 && binding.outputEval() == null))
                && tool.outputs().stream()
                        .filter(other -> !other.name().equals(output.name()))
                        .map(Parameter::output)
                        .allMatch(other -> other != null
                                && other.stream() != null
                                && !other.stream().equals(binding.stream()));
    }
}
