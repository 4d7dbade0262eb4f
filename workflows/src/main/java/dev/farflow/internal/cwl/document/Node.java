package dev.farflow.internal.cwl.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.value.Locations;
import dev.farflow.internal.document.Document;
import dev.farflow.internal.document.Mapping;
import dev.farflow.internal.document.Notation;
import dev.farflow.internal.document.Scalar;
import dev.farflow.internal.document.Sequence;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Location;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A value in a document, with {@code $import} and {@code $include} followed, and with the file that it came from. */
final class Node {
    private static final int DEEPEST_IMPORT = 32;
    private static final int MOST_IMPORTED_VALUES = 50_000_000;
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(?:\\d{1,60}\\.?\\d{0,60}|\\.\\d{1,60})(?:[eE][-+]?\\d{1,3})?");
    private static final Pattern FLAG = Pattern.compile("true|True|TRUE|false|False|FALSE");

    /** An entry of a field that CWL lets one write as a list or as a mapping. */
    record Named(String name, Node body) {}

    private final Value value;
    private final Source source;

    /** For a short form such as {@code reads: File}, the one field that the value stands for. */
    private final @Nullable String shortFor;

    /** The files that were read for one document, each once. */
    static final class Imports {
        private final Map<Path, Value> files = new HashMap<>();
        private long values;

        Set<Path> files() {
            return files.keySet();
        }
    }

    private record Source(Path file, int depth, Imports imports) {}

    private Node(Value value, Source source, @Nullable String shortFor) {
        this.value = value;
        this.source = source;
        this.shortFor = shortFor;
    }

    static Node read(Path file, Imports imports) {
        return root(new Source(file, 0, imports));
    }

    /** The document that this reference names. */
    Node open() {
        return root(new Source(existingFile(), 0, source.imports()));
    }

    private static Node root(Source source) {
        return of(source.imports().files.computeIfAbsent(source.file(), Document::read), source);
    }

    private static Node of(Value value, Source source) {
        if (++source.imports().values > MOST_IMPORTED_VALUES) {
            throw value.error("with its imports, the document passes the limit of 50 million values");
        }
        if (value instanceof Mapping mapping) {
            Optional<Node> imported = mapping.find("$import").map(name -> new Node(name, source, null).imported());
            Optional<Node> included = mapping.find("$include").map(name -> new Node(name, source, null).included());
            return imported.or(() -> included).orElseGet(() -> new Node(value, source, null));
        }
        return new Node(value, source, null);
    }

    private Node imported() {
        if (source.depth() == DEEPEST_IMPORT) {
            throw error("imports are nested deeper than " + DEEPEST_IMPORT + " levels; does a file import itself?");
        }
        Node root = root(new Source(existingFile(), source.depth() + 1, source.imports()));
        return fragment().isEmpty()
                ? root
                : root.findById(fragment()).orElseThrow(() -> error(text() + " names nothing in that file"));
    }

    private Node included() {
        Path file = existingFile();
        try (InputStream bytes = Document.open(file)) {
            Value text = Document.of(new Document.OnLine(new String(bytes.readAllBytes(), UTF_8), 1), file.toString());
            return new Node(text, source, null);
        } catch (IOException e) {
            throw Document.unreadable(file, e);
        }
    }

    private Path existingFile() {
        if (Locations.isRemote(text())) {
            throw new UnsupportedFeatureException(
                    location(), "Farflow does not download documents; save " + text() + " beside this file");
        }
        Path file = referencedFile();
        if (!Files.isRegularFile(file)) {
            throw error("there is no file " + file);
        }
        return file;
    }

    /** The file of a reference such as {@code tools.cwl#sort}. It is this one if there is only a fragment. */
    Path referencedFile() {
        String name = Locations.path(Splitter.on('#').splitToList(text()).get(0));
        return name.isEmpty() ? file() : file().resolveSibling(name).normalize();
    }

    String fragment() {
        return text().contains("#") ? text().substring(text().indexOf('#') + 1) : "";
    }

    /** This document's root, or the member of its list or {@code $graph}, that has the id or name. */
    Optional<Node> findById(String id) {
        return (isMapping() ? find("$graph").orElse(this) : this)
                .items().stream()
                        .filter(member -> member.isMapping()
                                && member.find("id")
                                        .or(() -> member.find("name"))
                                        .filter(name -> shortName(name.text()).equals(shortName(id)))
                                        .isPresent())
                        .findFirst();
    }

    /** The last part of an id such as {@code #main/align/reads}. */
    static String shortName(String id) {
        return id.substring(Math.max(id.lastIndexOf('#'), id.lastIndexOf('/')) + 1);
    }

    Path file() {
        return source.file();
    }

    Location location() {
        return value.location();
    }

    String key() {
        return value.key();
    }

    BadInputException error(String message) {
        return value.error(message);
    }

    BadInputException mismatch(String expected) {
        return value.mismatch(expected);
    }

    boolean isNull() {
        return value.isNull();
    }

    boolean isMapping() {
        return value instanceof Mapping;
    }

    boolean isList() {
        return value instanceof Sequence;
    }

    String text() {
        return value.text();
    }

    boolean flag() {
        return value.flag();
    }

    int wholeNumber() {
        return (int) value.wholeNumber(Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    /** Any other value counts as a list of one. An imported list is spliced in. */
    List<Node> items() {
        if (!isList()) {
            return List.of(this);
        }
        List<Node> items = new ArrayList<>();
        for (Value item : value.items()) {
            Node node = of(item, source);
            items.addAll(item instanceof Mapping ? node.items() : List.of(node));
        }
        return items;
    }

    /** The items under a key; none if it is absent. */
    List<Node> items(String key) {
        return find(key).map(Node::items).orElse(List.of());
    }

    /** The field, unless it is absent or null. */
    Optional<Node> find(String key) {
        if (shortFor != null) {
            return key.equals(shortFor) && !isNull() ? Optional.of(new Node(value, source, null)) : Optional.empty();
        }
        return value.mapping().find(key).map(field -> of(field, source));
    }

    Node require(String key) {
        return find(key).orElseThrow(() -> error((key().isEmpty() ? "the document" : key()) + " needs '" + key + "'"));
    }

    List<Named> fields() {
        return value.mapping().entries().stream()
                .map(field -> new Named(field.key(), of(field, source)))
                .toList();
    }

    /** Refuses other keys than these, which are separated by spaces. A key with a namespace is an extension, and is allowed. */
    Node allowOnly(String keys) {
        List<String> known = Splitter.on(' ').splitToList(keys);
        for (Value field : shortFor == null ? value.mapping().entries() : List.<Value>of()) {
            if (!known.contains(field.key()) && !field.key().matches("(?s).+:.+|\\$(?:namespaces|schemas|base)")) {
                throw field.error("unknown key " + Spelling.quote(field.key()) + Spelling.suggest(field.key(), known));
            }
        }
        return this;
    }

    /**
     * The entries under a key, in either of their forms.
     *
     * @param subject the field that has an entry's name, in the form of a list
     * @param predicate the field for which a value that is no mapping stands, in the form of a mapping
     */
    List<Named> entries(String key, String subject, String predicate) {
        Optional<Node> all = find(key);
        if (all.isEmpty()) {
            return List.of();
        } else if (all.get().isList()) {
            return all.get().items().stream()
                    .map(item -> new Named(item.require(subject).text(), item))
                    .toList();
        }
        return all.get().fields().stream()
                .filter(field -> !field.name().startsWith("$"))
                .map(field -> field.body().isMapping()
                        ? field
                        : new Named(field.name(), new Node(field.body().value, field.body().source, predicate)))
                .toList();
    }

    /** A scalar with the type that YAML gives it. */
    JsonPrimitive primitive() {
        String text = text();
        if (value instanceof Scalar scalar && scalar.notation().style() == Notation.Style.PLAIN) {
            if (FLAG.matcher(text).matches()) {
                return new JsonPrimitive(flag());
            } else if (NUMBER.matcher(text).matches()) {
                return new JsonPrimitive(new BigDecimal(text));
            }
        }
        return new JsonPrimitive(text);
    }
}
