package dev.farflow.internal.cwl.document;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.process.CommandTemplate;
import dev.farflow.internal.cwl.process.InputBinding;
import dev.farflow.internal.cwl.process.Resources;
import dev.farflow.internal.cwl.process.Tool;
import dev.farflow.internal.cwl.value.Json;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.Software;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a CommandLineTool or an ExpressionTool. */
final class ToolReader {
    private static final String COMMAND_KEYS =
            " baseCommand arguments stdin stdout stderr successCodes temporaryFailCodes permanentFailCodes";

    private final Node node;
    private final FieldReader fields;
    private final Requirements requirements;

    ToolReader(Node node, FieldReader fields) {
        this.node = node;
        this.fields = fields;
        requirements = fields.requirements();
    }

    CwlProcess.OfTool read(boolean isCommand, ParameterReader parameters, boolean useContainers) {
        node.allowOnly(ProcessReader.KEYS + (isCommand ? COMMAND_KEYS : " expression"));
        List<CwlProcess.Input> inputs = parameters.inputs(node);
        Tool tool = new Tool(
                isCommand ? command() : null,
                isCommand ? null : fields.expression(node.require("expression")),
                inputs.stream().map(CwlProcess.Input::parameter).toList(),
                parameters.outputs(node),
                fields.dialect(),
                isCommand ? resources() : Resources.DEFAULT);
        String script = tool.toJson();
        return new CwlProcess.OfTool(
                tool,
                script,
                inputs,
                isCommand ? software(useContainers) : Software.NONE,
                !requirements.isRequired("ResourceRequirement"),
                requirements
                        .find("ToolTimeLimit", "timelimit")
                        .filter(unused -> isCommand)
                        .map(fields::numberOrExpression)
                        .orElse(new JsonPrimitive(0)),
                requirements
                        .find("WorkReuse", "enableReuse")
                        .map(fields::flagOrExpression)
                        .orElse(new JsonPrimitive(true)),
                Streamable.of(node, tool, script),
                node.location());
    }

    private CommandTemplate command() {
        Optional<Node> inPlace = requirements.find("InplaceUpdateRequirement", "inplaceUpdate");
        if (inPlace.filter(Node::flag).isPresent() && requirements.isRequired("InplaceUpdateRequirement")) {
            throw new UnsupportedFeatureException(
                    inPlace.get().location(),
                    "Farflow never changes a file in place; make InplaceUpdateRequirement a hint, and the tool gets a copy");
        }
        return new CommandTemplate(
                node.items("baseCommand").stream().map(Node::text).toList(),
                node.items("arguments").stream().map(this::argument).toList(),
                stdin(),
                fields.expression(node, "stdout"),
                fields.expression(node, "stderr"),
                successCodes(),
                environment(),
                workDir(),
                requirements.find("ShellCommandRequirement").isPresent());
    }

    private InputBinding argument(Node argument) {
        return argument.isMapping() ? fields.inputBinding(argument) : InputBinding.of(fields.expression(argument));
    }

    private @Nullable String stdin() {
        return ParameterReader.named(node, "inputs", "id", "type").stream()
                .filter(input -> ParameterReader.isStream(input.body(), "stdin"))
                .findFirst()
                .map(input -> "$(inputs[" + new JsonPrimitive(input.name()) + "].path)")
                .orElse(fields.expression(node, "stdin"));
    }

    /** As in the reference runner, 0 is a success unless it is listed as a failure. */
    private List<Integer> successCodes() {
        Set<Integer> codes = new TreeSet<>(Set.of(0));
        Stream.of("temporaryFailCodes", "permanentFailCodes")
                .forEach(key -> node.items(key).forEach(code -> codes.remove(code.wholeNumber())));
        node.items("successCodes").forEach(code -> codes.add(code.wholeNumber()));
        return List.copyOf(codes);
    }

    private Map<String, String> environment() {
        Map<String, String> variables = new LinkedHashMap<>();
        for (Node.Named variable : requirements
                .find("EnvVarRequirement")
                .map(requirement -> requirement.entries("envDef", "envName", "envValue"))
                .orElse(List.of())) {
            if (!variable.name().matches("[^=-][^=]*")) {
                throw variable.body().error(Spelling.quote(variable.name()) + " cannot be the name of a variable");
            }
            variables.put(variable.name(), fields.expression(variable.body().require("envValue")));
        }
        return variables;
    }

    private JsonArray workDir() {
        JsonArray listing = new JsonArray();
        requirements
                .find("InitialWorkDirRequirement")
                .ifPresent(requirement ->
                        requirement.require("listing").items().forEach(item -> listing.add(workDirItem(item))));
        return listing;
    }

    private JsonElement workDirItem(Node item) {
        if (item.isNull()
                || item.isList()
                || (item.isMapping() && item.find("class").isPresent())) {
            return fields.scope().value(item);
        } else if (!item.isMapping()) {
            return new JsonPrimitive(fields.expression(item));
        }
        item.allowOnly("entry entryname writable");
        String name = fields.expression(item, "entryname");
        if (name != null && name.startsWith("/") && requirements.isRequired("DockerRequirement")) {
            throw new UnsupportedFeatureException(
                    item.location(), "Farflow stages files only in the output directory, and not at " + name);
        }
        JsonObject dirent = new JsonObject();
        dirent.addProperty("entry", fields.expression(item.require("entry")));
        dirent.addProperty("entryname", name);
        dirent.addProperty("writable", item.find("writable").map(Node::flag).orElse(false));
        return dirent;
    }

    private Resources resources() {
        Map<String, JsonPrimitive> amounts = new TreeMap<>();
        for (String resource : List.of("cores", "ram", "tmpdir", "outdir")) {
            for (String field : List.of(resource + "Min", resource + "Max")) {
                requirements.find("ResourceRequirement", field).ifPresent(amount -> {
                    JsonPrimitive value = fields.numberOrExpression(amount);
                    if (value.isNumber() && !Json.isWholeNumber(value)) {
                        fields.version().require(Version.V1_2, amount, "a fraction for " + field);
                    }
                    amounts.put(field, value);
                });
            }
        }
        return new Resources(amounts);
    }

    private Software software(boolean useContainers) {
        Optional<Node> docker = requirements.find("DockerRequirement");
        Optional<Node> image = docker.flatMap(found -> found.find("dockerPull").or(() -> found.find("dockerImageId")));
        boolean required = requirements.isRequired("DockerRequirement");
        Optional<String> obstacle = docker.flatMap(found -> obstacleTo(found, useContainers));
        if (obstacle.isPresent() && required) {
            throw new UnsupportedFeatureException(docker.orElseThrow().location(), obstacle.get());
        } else if (obstacle.isPresent() || image.isEmpty()) {
            return Software.NONE;
        }
        String name = image.get().text();
        if (!name.matches("\\w[\\w.:/@+-]*")) {
            throw image.get().mismatch("an image such as debian:12");
        }
        return new Software(
                new Software.Image(
                        name.startsWith("docker://") ? name : "docker://" + name,
                        required ? Software.Image.Form.DOCKER : Software.Image.Form.DOCKER_HINT),
                null,
                List.of());
    }

    private static Optional<String> obstacleTo(Node docker, boolean useContainers) {
        boolean isBuilt = Stream.of("dockerFile", "dockerLoad", "dockerImport")
                .anyMatch(key -> docker.find(key).isPresent());
        if (!useContainers) {
            return Optional.of("the tool requires a container, which --no-container forbids");
        } else if (docker.find("dockerOutputDirectory").isPresent()) {
            return Optional.of("Farflow does not support dockerOutputDirectory; use $(runtime.outdir)");
        } else if (docker.find("dockerPull").isEmpty()
                && (isBuilt || docker.find("dockerImageId").isEmpty())) {
            return Optional.of("Farflow only pulls images; push this one to a registry, and name it with dockerPull");
        }
        return Optional.empty();
    }
}
