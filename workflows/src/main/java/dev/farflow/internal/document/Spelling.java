package dev.farflow.internal.document;

import java.util.Collection;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Parts of error messages: quoting what the user wrote, and "did you mean" suggestions. */
public final class Spelling {
    private static final int LONGEST_QUOTE = 120;
    private static final int MOST_CHOICES_SHOWN = 25;

    private Spelling() {}

    public static String quote(String text) {
        String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
        return "'" + shown.replace("\n", "\\n").replace("\r", "\\r").replace("\u00A0", "<no-break space>") + "'";
    }

    /** A clause to append to a message: the nearest choice if one is near, else all of them if they are few. */
    public static String suggest(String word, Collection<String> choices) {
        String nearest = suggestNearest(word, choices);
        return nearest.isEmpty() && !choices.isEmpty() && choices.size() <= MOST_CHOICES_SHOWN
                ? "; choose from " + String.join(", ", choices)
                : nearest;
    }

    /** A clause to append to a message: the nearest choice if one is near, else nothing. */
    public static String suggestNearest(String word, Collection<String> choices) {
        LevenshteinDistance distance = new LevenshteinDistance(word.length() < 4 ? 1 : word.length() < 10 ? 2 : 3);
        String typed = word.toLowerCase(Locale.ROOT);
        String nearest = null;
        int least = Integer.MAX_VALUE;
        for (String choice : choices) {
            int edits = distance.apply(typed, choice.toLowerCase(Locale.ROOT));
            if (edits >= 0 && edits < least) {
                nearest = choice;
                least = edits;
            }
        }
        return nearest == null ? "" : "; did you mean " + quote(nearest) + "?";
    }
}
