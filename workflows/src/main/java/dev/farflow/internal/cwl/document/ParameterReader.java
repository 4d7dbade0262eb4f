package dev.farflow.internal.cwl.document;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.farflow.internal.cwl.process.InputBinding;
import dev.farflow.internal.cwl.process.Loading;
import dev.farflow.internal.cwl.process.OutputBinding;
import dev.farflow.internal.cwl.process.Parameter;
import dev.farflow.internal.cwl.process.Type;
import dev.farflow.internal.document.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a process's inputs or its outputs, with their types. */
final class ParameterReader {
    private static final String COMMON_KEYS = "id name type label doc secondaryFiles streamable format ";
    private static final String INPUT_KEYS = COMMON_KEYS + "default inputBinding loadContents loadListing";
    private static final String OUTPUT_KEYS = COMMON_KEYS + "outputBinding outputSource linkMerge pickValue";
    private static final int MOST_TYPES = 100_000;
    private static final Map<String, Type> PRIMITIVES = Maps.uniqueIndex(
            EnumSet.range(Type.Kind.NULL, Type.Kind.ANY).stream().map(Type::of).toList(), Type::describe);

    private final FieldReader fields;
    private final Ontologies ontologies;
    private final boolean isTool;
    private final List<Node> namedTypes;
    private final Set<Node> openTypes = new HashSet<>();
    private int typeCount;

    ParameterReader(FieldReader fields, Ontologies ontologies, boolean isTool) {
        this.fields = fields;
        this.ontologies = ontologies;
        this.isTool = isTool;
        namedTypes = new ArrayList<>(fields.requirements().namedTypes());
    }

    /** The entries under a key, by their short names, which must differ. */
    static List<Node.Named> named(Node owner, String key, String subject, String predicate) {
        Map<String, Node.Named> byName = new LinkedHashMap<>();
        for (Node.Named entry : owner.entries(key, subject, predicate)) {
            String name = Node.shortName(entry.name());
            if (name.isEmpty() || byName.put(name, new Node.Named(name, entry.body())) != null) {
                throw entry.body()
                        .error("each of the " + key + " needs a name of its own, and " + Spelling.quote(name)
                                + " is not");
            }
        }
        return List.copyOf(byName.values());
    }

    List<CwlProcess.Input> inputs(Node process) {
        process.require("inputs");
        return named(process, "inputs", "id", "type").stream()
                .map(input -> new CwlProcess.Input(
                        parameter(input, true),
                        fields.fallback(input.body()),
                        input.body().location()))
                .toList();
    }

    List<Parameter> outputs(Node process) {
        process.require("outputs");
        return named(process, "outputs", "id", "type").stream()
                .map(output -> parameter(output, false))
                .toList();
    }

    /** Whether the parameter has the type {@code stdin}, {@code stdout} or {@code stderr} of this name. */
    static boolean isStream(Node parameter, String stream) {
        return parameter
                .find("type")
                .filter(type ->
                        !type.isList() && !type.isMapping() && type.text().equals(stream))
                .isPresent();
    }

    private Parameter parameter(Node.Named named, boolean isInput) {
        Node node = named.body().allowOnly(isInput ? INPUT_KEYS : OUTPUT_KEYS);
        Optional<String> stream = (isInput ? Stream.of("stdin") : Stream.of("stdout", "stderr"))
                .filter(name -> isTool && isStream(node, name))
                .findFirst();
        Type type = stream.isPresent() ? Type.of(Type.Kind.FILE) : type(node.require("type"), isInput);
        Optional<Node> outputBinding = node.find("outputBinding");
        return new Parameter(
                named.name(),
                type,
                node.find("inputBinding").map(fields::inputBinding).orElse(null),
                stream.isPresent() && !isInput
                        ? new OutputBinding(List.of(), null, stream.get())
                        : outputBinding.map(this::outputBinding).orElse(null),
                node.items("secondaryFiles").stream()
                        .map(pattern -> fields.secondaryFile(pattern, isInput))
                        .toList(),
                formats(node, isInput),
                type.mayHoldFiles() || outputBinding.isPresent()
                        ? fields.loading(outputBinding.orElse(node), isTool)
                        : Loading.NOTHING);
    }

    private OutputBinding outputBinding(Node node) {
        node.allowOnly("glob loadContents loadListing outputEval");
        return new OutputBinding(
                node.items("glob").stream().map(fields::expression).toList(),
                fields.expression(node, "outputEval"),
                null);
    }

    private List<String> formats(Node parameter, boolean isInput) {
        List<String> written = parameter.items("format").stream()
                .map(format -> fields.scope().expand(fields.expression(format)))
                .toList();
        return isInput && !written.isEmpty()
                ? ontologies.accepted(written, fields.scope().root())
                : written;
    }

    private Type type(Node node, boolean isInput) {
        if (++typeCount > MOST_TYPES) {
            throw node.error("written out, the process's types pass the limit of 100,000");
        } else if (node.isList()) {
            return Type.union(
                    node.items().stream().map(member -> type(member, isInput)).toList());
        } else if (node.isMapping()) {
            if (node.find("name").isPresent()) {
                namedTypes.add(node);
            }
            return schema(node, isInput);
        }
        return node.isNull() ? Type.of(Type.Kind.NULL) : byName(node.text(), node, isInput);
    }

    private Type byName(String name, Node node, boolean isInput) {
        if (name.endsWith("?")) {
            return Type.union(List.of(
                    Type.of(Type.Kind.NULL), byName(name.substring(0, name.length() - 1), node, isInput)));
        } else if (name.endsWith("[]")) {
            return Type.arrayOf(byName(name.substring(0, name.length() - 2), node, isInput), null);
        }
        Type primitive = PRIMITIVES.get(name);
        if (primitive != null) {
            return primitive;
        }
        Node definition = definitionOf(name, node);
        if (!openTypes.add(definition)) {
            throw new UnsupportedFeatureException(node.location(), "Farflow does not support a type that holds itself");
        }
        Type type = schema(definition, isInput);
        openTypes.remove(definition);
        return type;
    }

    /** Of several definitions with the name, one in the file that the reference names wins, and then the innermost. */
    private Node definitionOf(String name, Node reference) {
        List<Node> candidates = Lists.reverse(namedTypes).stream()
                .filter(type -> nameOf(type).equals(Node.shortName(name)))
                .toList();
        Path file = name.contains("#") ? reference.referencedFile() : reference.file();
        return Stream.concat(candidates.stream().filter(type -> type.file().equals(file)), candidates.stream())
                .findFirst()
                .orElseThrow(() -> reference.error("unknown type " + Spelling.quote(name)
                        + Spelling.suggest(
                                name,
                                Stream.concat(
                                                PRIMITIVES.keySet().stream(),
                                                namedTypes.stream().map(ParameterReader::nameOf))
                                        .toList())));
    }

    private static String nameOf(Node type) {
        return Node.shortName(type.require("name").text());
    }

    private Type schema(Node node, boolean isInput) {
        node.allowOnly("type name label doc items fields symbols inputBinding outputBinding");
        InputBinding binding =
                node.find("inputBinding").map(fields::inputBinding).orElse(null);
        Node kind = node.require("type");
        return switch (kind.text()) {
            case "array" -> Type.arrayOf(type(node.require("items"), isInput), binding);
            case "enum" ->
                new Type(
                        Type.Kind.ENUM,
                        List.of(),
                        List.of(),
                        node.require("symbols").items().stream()
                                .map(ParameterReader::symbol)
                                .toList(),
                        binding);
            case "record" -> new Type(Type.Kind.RECORD, List.of(), recordFields(node, isInput), List.of(), binding);
            default -> throw kind.mismatch("array, enum or record");
        };
    }

    /** A packed document writes each symbol as an id. */
    private static String symbol(Node node) {
        return node.text().contains("#") ? Node.shortName(node.text()) : node.text();
    }

    /** A named type is written as an input's, even where an output uses it. */
    private List<Parameter> recordFields(Node record, boolean isInput) {
        return named(record, "fields", "name", "type").stream()
                .map(field -> parameter(
                        field, isInput || field.body().find("inputBinding").isPresent()))
                .toList();
    }
}
