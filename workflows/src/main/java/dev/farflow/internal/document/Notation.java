package dev.farflow.internal.document;

import java.util.List;

/**
 * How a scalar was written in its file. Checks use it to tell a likely mistake from deliberate quoting.
 *
 * @param joinedLines the source lines of a multi-line value other than a {@code |} block; otherwise empty. YAML joins
 *     adjacent non-empty lines of such a value with a space
 */
public record Notation(Style style, List<String> joinedLines) {
    public enum Style {
        /** An empty value, {@code null} or {@code ~}. */
        NULL,
        PLAIN,
        SINGLE_QUOTED,
        /** In double quotes, or in a block. */
        DELIMITED,
        /** Built in code, not read from a file. */
        GENERATED
    }

    static final Notation NULL = new Notation(Style.NULL, List.of());
    static final Notation PLAIN = new Notation(Style.PLAIN, List.of());
    static final Notation SINGLE_QUOTED = new Notation(Style.SINGLE_QUOTED, List.of());
    static final Notation DELIMITED = new Notation(Style.DELIMITED, List.of());
    static final Notation GENERATED = new Notation(Style.GENERATED, List.of());
}
