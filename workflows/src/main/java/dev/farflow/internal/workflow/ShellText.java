package dev.farflow.internal.workflow;

import com.google.common.base.CharMatcher;
import java.util.regex.Pattern;

/** Writes words for a shell, and guesses what a command does. */
public final class ShellText {
    private static final Pattern PLAIN = Pattern.compile("[\\w/.,:@%+-]+");

    private ShellText() {}

    /** One word that the shell takes literally. */
    public static String quoted(String word) {
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Whether the command seems to make the directory, or one inside it. */
    public static boolean makesDirectory(String command, String name) {
        return (command.contains("mkdir") || command.contains("install -d"))
                && Pattern.compile("\\b(?:mkdir|install -d) (?:[^;&|\n]* )?['\"]?"
                                + Pattern.quote(CharMatcher.is('/').trimTrailingFrom(name)) + "['\"]?(?:[/\\s;&|]|$)")
                        .matcher(command)
                        .find();
    }
}
