package dev.farflow.internal.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Feeds a JSON file to a {@link TreeBuilder}. */
final class JsonSyntax {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            // Field names are not interned, since each task's key is one and there may be millions.
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Document.MAX_SCALAR_LENGTH)
                    .maxNameLength(Document.MAX_SCALAR_LENGTH)
                    .maxNumberLength(Document.MAX_SCALAR_LENGTH)
                    .build())
            .build();

    private JsonSyntax() {}

    static void parse(Path file, TreeBuilder tree) throws IOException {
        try (InputStream bytes = Document.open(file)) {
            parse(bytes, tree);
        }
    }

    static void parse(InputStream bytes, TreeBuilder tree) throws IOException {
        try (JsonParser parser = FACTORY.createParser(bytes)) {
            try {
                for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                    feed(token, parser, tree);
                }
            } catch (StreamConstraintsException e) {
                throw tree.scalarTooLong(parser.currentLocation().getLineNr());
            } catch (JsonProcessingException e) {
                throw tree.error(parser.currentLocation().getLineNr(), "this is not valid JSON: " + explain(e));
            }
        }
    }

    private static void feed(JsonToken token, JsonParser parser, TreeBuilder tree) throws IOException {
        int line = parser.currentTokenLocation().getLineNr();
        switch (token) {
            case START_OBJECT, START_ARRAY -> tree.begin(token == JsonToken.START_OBJECT, line);
            case END_OBJECT, END_ARRAY -> tree.end();
            case FIELD_NAME -> tree.key(parser.currentName(), line);
            case VALUE_NULL -> tree.scalar(parser.getText(), Notation.NULL, line);
            case VALUE_STRING -> tree.scalar(parser.getText(), Notation.DELIMITED, line);
            default -> tree.scalar(parser.getText(), Notation.PLAIN, line);
        }
    }

    /** Rewords Jackson's message for users, without its advice about parser features. */
    private static String explain(JsonProcessingException e) {
        if (e instanceof JsonEOFException) {
            return "the file ends before a closing bracket or quote";
        }
        String problem = e.getOriginalMessage();
        if (problem.contains("UTF-8")) {
            return "the text is not UTF-8; save the file as UTF-8";
        }
        if (problem.contains("ALLOW_COMMENTS")) {
            return "JSON has no comments; remove this one, or write YAML";
        }
        if (problem.matches("Unexpected character \\('[]}]'.*(field name|property name|a value|valid value).*")) {
            return "a value is missing, or a comma stands before the closing bracket";
        }
        return problem.replaceFirst("(?s)( \\(for \\w+ starting at|: enable `).*", "");
    }
}
