package dev.farflow.internal.cwl.expression;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a process's version and requirements allow in its expressions.
 *
 * @param library the code of {@code expressionLib}
 * @param oldEscapes before CWL 1.2, a backslash escapes any character
 */
public record Dialect(boolean javascript, String library, boolean oldEscapes) {
    public static final Dialect PLAIN = new Dialect(false, "", false);

    private static final Pattern INPUT =
            Pattern.compile("(?<![\\w$])inputs(?![\\w$])(?:\\.(\\w++)(?!\\s*\\(|[$\\P{ASCII}]))?");
    private static final Pattern CLOCK_OR_CHANCE = Pattern.compile("\\b(?:Date|random)\\b");

    /** Those of the inputs that the text may look at. */
    public Set<String> inputsUsedBy(String text, Set<String> inputs) {
        Set<String> used = new TreeSet<>();
        Matcher mention = INPUT.matcher(library + "\n" + text);
        while (mention.find()) {
            if (mention.group(1) == null) {
                return inputs;
            }
            used.add(mention.group(1));
        }
        used.retainAll(inputs);
        return used;
    }

    /** Whether the text gives the same value each time. */
    public boolean isRepeatable(String text) {
        return !javascript || !CLOCK_OR_CHANCE.matcher(library + "\n" + text).find();
    }
}
