package dev.farflow.internal.cwl.document;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.gson.JsonPrimitive;
import dev.farflow.internal.cwl.expression.Dialect;
import dev.farflow.internal.cwl.expression.Template;
import dev.farflow.internal.cwl.link.Link;
import dev.farflow.internal.cwl.process.InputBinding;
import dev.farflow.internal.cwl.process.Loading;
import dev.farflow.internal.cwl.process.SecondaryFile;
import dev.farflow.internal.cwl.value.CwlException;
import dev.farflow.internal.document.Spelling;
import java.util.EnumSet;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the small fields that many parts of a process have, under its version and requirements. */
record FieldReader(Scope scope, Requirements requirements, Dialect dialect) {

    static FieldReader of(Scope scope, Requirements requirements) {
        return new FieldReader(scope, requirements, requirements.dialect(scope.version()));
    }

    Version version() {
        return scope.version();
    }

    /** A string in which expressions may stand. Their syntax is checked. */
    String expression(Node node) {
        try {
            if (Template.hasExpression(node.text())) {
                Template.check(node.text(), dialect);
            }
            return node.text();
        } catch (CwlException e) {
            throw node.error(String.valueOf(e.getMessage()));
        }
    }

    @Nullable
    String expression(Node owner, String key) {
        return owner.find(key).map(this::expression).orElse(null);
    }

    JsonPrimitive numberOrExpression(Node node) {
        return literalOrExpression(node, JsonPrimitive::isNumber, "a number or an expression");
    }

    JsonPrimitive flagOrExpression(Node node) {
        return literalOrExpression(node, JsonPrimitive::isBoolean, "true, false or an expression");
    }

    private JsonPrimitive literalOrExpression(Node node, Predicate<JsonPrimitive> isLiteral, String expected) {
        JsonPrimitive value = node.primitive();
        if (!isLiteral.test(value) && !Template.hasExpression(expression(node))) {
            throw node.mismatch(expected);
        }
        return value;
    }

    /** One of an enum's constants, which CWL writes in lower case. */
    static <E extends Enum<E>> E choice(Node node, Class<E> choices) {
        Map<String, E> byName = Maps.uniqueIndex(EnumSet.allOf(choices), choice -> Ascii.toLowerCase(choice.name()));
        E chosen = byName.get(node.text());
        if (chosen == null) {
            throw node.error("unknown " + node.key() + " " + Spelling.quote(node.text())
                    + Spelling.suggest(node.text(), byName.keySet()));
        }
        return chosen;
    }

    Link.Constant fallback(Node owner) {
        return owner.find("default").map(scope::value).map(Link.Constant::new).orElse(Link.Constant.NULL);
    }

    /** What the owner asks for itself or, before CWL 1.1, in its binding. With {@code inherit}, the process's default counts. */
    Loading loading(Node owner, boolean inherit) {
        boolean contents = Stream.concat(Stream.of(owner), owner.find("inputBinding").stream())
                .anyMatch(node -> node.find("loadContents").filter(Node::flag).isPresent());
        Loading.Contents extent =
                version().isBefore(Version.V1_2) ? Loading.Contents.BEGINNING : Loading.Contents.WHOLE;
        return new Loading(
                contents ? extent : Loading.Contents.NONE,
                owner.find("loadListing")
                        .or(() -> requirements
                                .find("LoadListingRequirement", "loadListing")
                                .filter(unused -> inherit))
                        .map(depth -> choice(depth, Loading.Depth.class))
                        .orElse(
                                inherit && version() == Version.V1_0
                                        ? Loading.Depth.DEEP_LISTING
                                        : Loading.Depth.NO_LISTING));
    }

    InputBinding inputBinding(Node node) {
        node.allowOnly("position prefix separate itemSeparator valueFrom shellQuote loadContents");
        return new InputBinding(
                node.find("position").map(this::numberOrExpression).orElse(new JsonPrimitive(0)),
                node.find("prefix")
                        .map(Node::text)
                        .filter(text -> !text.isEmpty())
                        .orElse(null),
                node.find("separate").map(Node::flag).orElse(true),
                node.find("itemSeparator").map(Node::text).orElse(null),
                expression(node, "valueFrom"),
                node.find("shellQuote").map(Node::flag).orElse(true));
    }

    SecondaryFile secondaryFile(Node node, boolean isInput) {
        if (!node.isMapping()) {
            String pattern = expression(node);
            return pattern.endsWith("?")
                    ? new SecondaryFile(pattern.substring(0, pattern.length() - 1), new JsonPrimitive(false))
                    : new SecondaryFile(pattern, new JsonPrimitive(isInput));
        }
        version().require(Version.V1_1, node, "a secondary file with 'pattern'");
        node.allowOnly("pattern required");
        return new SecondaryFile(
                expression(node.require("pattern")),
                node.find("required").map(this::flagOrExpression).orElse(new JsonPrimitive(isInput)));
    }
}
