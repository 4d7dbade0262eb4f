package dev.farflow.internal.cwl.document;

import com.google.common.collect.ImmutableMap;
import dev.farflow.internal.cwl.expression.Dialect;
import dev.farflow.internal.document.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The requirements and hints that hold for a process or a step: its own, and those that it inherits. */
final class Requirements {
    /** The classes that Farflow acts on, or that ask nothing of it, each with its fields. */
    private static final Map<String, String> KNOWN = ImmutableMap.<String, String>builder()
            .put("InlineJavascriptRequirement", "expressionLib")
            .put("SchemaDefRequirement", "types")
            .put("LoadListingRequirement", "loadListing")
            .put(
                    "DockerRequirement",
                    "dockerPull dockerLoad dockerFile dockerImport dockerImageId dockerOutputDirectory")
            .put("InitialWorkDirRequirement", "listing")
            .put("EnvVarRequirement", "envDef")
            .put("ResourceRequirement", "coresMin coresMax ramMin ramMax tmpdirMin tmpdirMax outdirMin outdirMax")
            .put("WorkReuse", "enableReuse")
            .put("NetworkAccess", "networkAccess")
            .put("InplaceUpdateRequirement", "inplaceUpdate")
            .put("ToolTimeLimit", "timelimit")
            .put("ShellCommandRequirement", "")
            .put("SubworkflowFeatureRequirement", "")
            .put("ScatterFeatureRequirement", "")
            .put("MultipleInputFeatureRequirement", "")
            .put("StepInputExpressionRequirement", "")
            .buildOrThrow();

    static final Requirements NONE = new Requirements(Map.of(), Map.of(), List.of());

    private final Map<String, Node> required;
    private final Map<String, Node> hinted;

    /** Outermost first. Unlike other requirements, these add up. */
    private final List<Node> namedTypes;

    private Requirements(Map<String, Node> required, Map<String, Node> hinted, List<Node> namedTypes) {
        this.required = required;
        this.hinted = hinted;
        this.namedTypes = namedTypes;
    }

    /** With those that a process or a step has itself. */
    Requirements within(Node owner) {
        return with(owner, "hints", false).with(owner, "requirements", true);
    }

    Requirements with(Node owner, String key, boolean areRequired) {
        Map<String, Node> changed = new HashMap<>(areRequired ? required : hinted);
        List<Node> types = new ArrayList<>(namedTypes);
        for (Node.Named entry : owner.entries(key, "class", "class")) {
            String fields = KNOWN.get(entry.name());
            if (fields != null) {
                changed.put(
                        entry.name(), areRequired ? entry.body().allowOnly(("class " + fields).strip()) : entry.body());
                types.addAll(entry.body().items("types"));
            } else if (areRequired) {
                throw new UnsupportedFeatureException(
                        entry.body().location(),
                        "Farflow does not support the requirement " + entry.name()
                                + Spelling.suggestNearest(entry.name(), KNOWN.keySet()));
            }
        }
        return areRequired ? new Requirements(changed, hinted, types) : new Requirements(required, changed, types);
    }

    /** A requirement takes precedence over a hint, even over that of an inner process. */
    Optional<Node> find(String name) {
        return Optional.ofNullable(required.getOrDefault(name, hinted.get(name)));
    }

    Optional<Node> find(String name, String field) {
        return find(name).flatMap(requirement -> requirement.find(field));
    }

    boolean isRequired(String name) {
        return required.containsKey(name);
    }

    /** Refuses the use of a feature that has not been declared. */
    void expect(String name, Node use, String feature) {
        if (find(name).isEmpty()) {
            throw use.error(feature + " needs " + name + " under the workflow's requirements");
        }
    }

    List<Node> namedTypes() {
        return namedTypes;
    }

    Dialect dialect(Version version) {
        Optional<Node> javascript = find("InlineJavascriptRequirement");
        return new Dialect(
                javascript.isPresent(),
                javascript.stream()
                        .flatMap(requirement -> requirement.items("expressionLib").stream())
                        .map(Node::text)
                        .collect(Collectors.joining("\n")),
                version.isBefore(Version.V1_2));
    }
}
