package dev.farflow.internal.format;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.document.Value;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Uris;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A path as written in a workflow file, parsed into literal text and gaps. A gap is {@code $name}, <code>${name}</code>
 * or {@code *}. {@code $$} is a literal dollar sign.
 */
final class PathTemplate {
    /** The gap name that stands for a wildcard. */
    static final String STAR = "*";

    private static final int MAX_PATH_LENGTH = 4096;

    private final Value source;
    private final List<String> literals;
    private final List<String> gaps;
    /** The home folder, if a leading {@code ~/} is to be expanded to that. */
    private final @Nullable String tilde;

    /** The text is {@code literals[0] gaps[0] literals[1] ...}, and ends in a literal. */
    private PathTemplate(Value source, List<String> literals, List<String> gaps, @Nullable String tilde) {
        this.tilde = tilde;
        this.source = source;
        this.literals = literals;
        this.gaps = gaps;
    }

    /** Parses a path that may use any variable. */
    static PathTemplate parse(Value source) {
        String text = source.text();
        if (Uris.isUri(text)) {
            UriRules.refusePassword(text, source);
        }
        if (text.isEmpty() || text.length() > MAX_PATH_LENGTH) {
            throw source.mismatch("a path of 1 to " + MAX_PATH_LENGTH + " characters");
        }
        if (text.indexOf('$') < 0 && text.indexOf('*') < 0) {
            return new PathTemplate(source, List.of(text), List.of(), null);
        }
        if (text.contains("**") && !Uris.isWeb(text)) {
            throw source.error(text + " has **, but * is the only wildcard; write */ for each level of directories");
        }
        List<String> literals = new ArrayList<>();
        List<String> gaps = new ArrayList<>();
        StringBuilder literal = new StringBuilder();
        int position = 0;
        while (position < text.length()) {
            char next = text.charAt(position);
            if (next == '*' || (next == '$' && !text.startsWith("$$", position))) {
                literals.add(literal.toString());
                literal.setLength(0);
                position = readGap(source, position, gaps);
            } else {
                literal.append(next);
                position += next == '$' ? 2 : 1;
            }
        }
        literals.add(literal.toString());
        return new PathTemplate(source, List.copyOf(literals), List.copyOf(gaps), null);
    }

    /** Parses a path that may use only the given variables. */
    static PathTemplate parse(Value source, Set<String> names) {
        PathTemplate template = parse(source);
        for (String gap : template.gaps) {
            if (!gap.equals(STAR) && !names.contains(gap)) {
                throw source.error("$" + gap + " in " + source.text() + " is neither a parameter nor a foreach name"
                        + respell(source.text(), gap, names));
            }
        }
        return template;
    }

    private static int readGap(Value source, int start, List<String> gaps) {
        String text = source.text();
        if (text.charAt(start) == '*') {
            gaps.add(STAR);
            return start + 1;
        }
        boolean braced = text.startsWith("${", start);
        int nameStart = start + (braced ? 2 : 1);
        int nameEnd = VariableNames.endOfName(text, nameStart);
        if (nameEnd == nameStart || (braced && !text.startsWith("}", nameEnd))) {
            throw source.error("a $ in " + text + " starts no name; write $name, ${name}, or $$ for a dollar sign");
        }
        gaps.add(text.substring(nameStart, nameEnd));
        return nameEnd + (braced ? 1 : 0);
    }

    private static String respell(String text, String unknown, Set<String> names) {
        Optional<String> prefix = names.stream().filter(unknown::startsWith).max(Comparator.comparing(String::length));
        if (prefix.isPresent() && text.contains("$" + unknown)) {
            String braced =
                    "${" + prefix.get() + "}" + unknown.substring(prefix.get().length());
            return "; to use $" + prefix.get() + ", write \"" + text.replace("$" + unknown, braced) + "\"";
        }
        return names.isEmpty() ? "; write $$ for a dollar sign" : Spelling.suggest(unknown, names);
    }

    /**
     * The template for an input, in which a leading {@code ~/} is the home folder, even if it comes from a parameter.
     */
    PathTemplate asInput(Map<String, String> params, Home home) {
        boolean mayBe = literals.get(0).isEmpty() || literals.get(0).charAt(0) == '~';
        return mayBe && fill(params, UnaryOperator.identity()).startsWith("~/")
                ? new PathTemplate(source, literals, gaps, home.userDirectory())
                : this;
    }

    /** The template with a literal prefix inserted before each use of the variable. */
    PathTemplate withPrefix(String name, String prefix) {
        List<String> longer = new ArrayList<>(literals);
        for (int i = 0; i < gaps.size(); i++) {
            if (gaps.get(i).equals(name)) {
                longer.set(i, literals.get(i) + prefix);
            }
        }
        return new PathTemplate(source, longer, gaps, tilde);
    }

    /** Whether the variable is used in the directory part of the path. */
    boolean usesForDirectory(String name) {
        String rest = String.join("*", literals.subList(gaps.indexOf(name) + 1, literals.size()));
        return !PathText.parent(rest).isEmpty();
    }

    /** The names and {@link #STAR stars}, in order. */
    List<String> gaps() {
        return gaps;
    }

    boolean hasStar() {
        return gaps.contains(STAR);
    }

    /**
     * Fills in the variables, and returns the normalised path or the URI. Each star and each variable without a value
     * becomes a {@link PathText#HOLE}, except in a web address, where stars are literal.
     */
    String path(Map<String, String> variables) {
        String filled = filled(variables);
        if (filled.length() > MAX_PATH_LENGTH) {
            throw error(this + " becomes longer than the limit of " + MAX_PATH_LENGTH + " characters");
        }
        if (Uris.isUri(filled)) {
            UriRules.check(filled, source);
            return Uris.isWeb(filled) ? PathText.show(filled) : filled;
        }
        String path = PathText.normalize(filled);
        if (path.length() < filled.length() && holes(path) != holes(filled)) {
            throw error(this + " has .. after a wildcard; write the path without it");
        }
        return path;
    }

    /** Like {@link #path} but without its checks, for when some variables have no value yet. */
    String outline(Map<String, String> variables) {
        String filled = filled(variables);
        return Uris.isUri(filled) ? filled : PathText.normalize(filled);
    }

    private String filled(Map<String, String> variables) {
        String text = gaps.isEmpty() ? literals.get(0) : fill(variables, UnaryOperator.identity());
        return tilde == null ? text : tilde + text.substring(1);
    }

    /** The text with each value passed through {@code escape}. */
    String fill(Map<String, String> variables, UnaryOperator<String> escape) {
        StringBuilder text = new StringBuilder(literals.get(0));
        for (int i = 0; i < gaps.size() && text.length() <= MAX_PATH_LENGTH; i++) {
            String value = variables.get(gaps.get(i));
            if (value == null) {
                text.append(PathText.HOLE);
            } else {
                text.append(escape.apply(value));
            }
            text.append(literals.get(i + 1));
        }
        return text.toString();
    }

    private static long holes(String pattern) {
        return pattern.chars().filter(c -> c == PathText.HOLE).count();
    }

    BadInputException error(String message) {
        return source.error(message);
    }

    @Override
    public String toString() {
        return source.text();
    }
}
