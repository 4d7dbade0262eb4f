package dev.farflow.internal.cwl.expression;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.farflow.internal.cwl.value.CwlException;
import java.util.ArrayList;
import java.util.List;

/** Splits a string into plain text and the expressions {@code $(...)} and <code>${...}</code>. */
public final class Template {
    /** Plain text, or an expression with its brackets but not its dollar sign. */
    record Part(String text, boolean isCode) {}

    private final String text;
    private final List<Part> parts = new ArrayList<>();
    private final StringBuilder plain = new StringBuilder();

    private Template(String text) {
        this.text = text;
    }

    public static boolean hasExpression(String text) {
        return text.contains("$(") || text.contains("${");
    }

    /** Throws a {@link CwlException} if an expression is malformed, or is JavaScript where that is not allowed. */
    public static void check(String text, Dialect dialect) {
        for (Part part : parse(text, dialect)) {
            if (part.isCode() && ParameterReference.parse(part.text()).isEmpty()) {
                if (!dialect.javascript()) {
                    throw needsJavaScript(part.text());
                }
                JavaScript.check(part.text(), dialect.library());
            }
        }
    }

    static CwlException needsJavaScript(String code) {
        return new CwlException(
                quote(code)
                        + " is not a parameter reference; add InlineJavascriptRequirement, or write \\$ if it is meant for a shell");
    }

    static String quote(String code) {
        return "$" + Ascii.truncate(CharMatcher.whitespace().collapseFrom(code, ' '), 80, "...");
    }

    static List<Part> parse(String text, Dialect dialect) {
        Template template = new Template(text);
        int position = 0;
        while (position < text.length()) {
            position = template.step(position, dialect.oldEscapes());
        }
        template.endPlainText();
        return template.parts;
    }

    private int step(int position, boolean oldEscapes) {
        if (text.charAt(position) == '\\'
                && position + 1 < text.length()
                && (oldEscapes || text.charAt(position + 1) == '\\' || opensAt(position + 1))) {
            plain.append(text.charAt(position + 1));
            return position + 2;
        } else if (opensAt(position)) {
            int end = endOfCode(position + 1);
            endPlainText();
            parts.add(new Part(text.substring(position + 1, end), true));
            return end;
        }
        plain.append(text.charAt(position));
        return position + 1;
    }

    private boolean opensAt(int position) {
        return text.startsWith("$(", position) || text.startsWith("${", position);
    }

    private void endPlainText() {
        if (!plain.isEmpty()) {
            parts.add(new Part(plain.toString(), false));
            plain.setLength(0);
        }
    }

    /** The position after the bracket that closes the one at {@code start}. */
    private int endOfCode(int start) {
        char open = text.charAt(start);
        char close = open == '(' ? ')' : '}';
        int depth = 0;
        int position = start;
        while (position < text.length()) {
            char next = text.charAt(position);
            depth += next == open ? 1 : next == close ? -1 : 0;
            if (depth == 0) {
                return position + 1;
            }
            position = next == '\'' || next == '"' ? afterString(position) : position + (next == '\\' ? 2 : 1);
        }
        throw new CwlException("the expression " + quote(text.substring(start)) + " lacks its closing " + close);
    }

    /** A quote that its line does not close is no string's: it stands in a comment or a regular expression. */
    private int afterString(int start) {
        int position = start + 1;
        while (position < text.length() && text.charAt(position) != '\n') {
            if (text.charAt(position) == text.charAt(start)) {
                return position + 1;
            }
            position += text.charAt(position) == '\\' ? 2 : 1;
        }
        return start + 1;
    }
}
