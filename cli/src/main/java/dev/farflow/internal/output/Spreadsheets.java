package dev.farflow.internal.output;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps a spreadsheet from taking a name in a CSV file for a formula. */
public final class Spreadsheets {
    /** A spreadsheet takes a cell for a formula by its first character, and some skip blanks to find it. */
    private static final Pattern FORMULA = Pattern.compile("[\\t\\r\\n]|\\s*[=+\\-@]");

    private Spreadsheets() {}

    public static @Nullable Object keptAsText(@Nullable Object cell) {
        return cell instanceof String text && FORMULA.matcher(text).lookingAt() ? "'" + text : cell;
    }
}
