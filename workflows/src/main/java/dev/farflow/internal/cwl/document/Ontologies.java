package dev.farflow.internal.cwl.document;

import com.google.common.collect.Multimap;
import com.google.common.graph.Traverser;
import dev.farflow.internal.cwl.value.Locations;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Knows from a document's {@code $schemas} which file formats are special cases of others. */
final class Ontologies {
    private final Consumer<String> warnings;

    /** For each file, the formats that may stand in for each format directly. */
    private final Map<Path, Multimap<String, String>> narrower = new HashMap<>();

    Ontologies(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    /** The formats, and then their subclasses and equivalents. Empty, so that any will do, if an ontology cannot be read. */
    List<String> accepted(List<String> formats, Node document) {
        List<Multimap<String, String>> relations = new ArrayList<>();
        for (Node schema : document.items("$schemas")) {
            if (Locations.isRemote(schema.text()) || !Files.isRegularFile(schema.referencedFile())) {
                warnings.accept("the formats of inputs are not checked, since the ontology " + schema.text()
                        + " is not a file on this machine");
                return List.of();
            }
            relations.add(narrower.computeIfAbsent(schema.referencedFile(), RdfReader::narrowerClasses));
        }
        Set<String> accepted = new LinkedHashSet<>(formats);
        Traverser.<String>forGraph(format -> relations.stream()
                        .flatMap(relation -> relation.get(format).stream())
                        .toList())
                .breadthFirst(formats)
                .forEach(accepted::add);
        return List.copyOf(accepted);
    }
}
