package dev.farflow.internal.login;

/** Puts text into Bash scripts. */
public final class Bash {
    private Bash() {}

    /** One word that Bash reads as exactly this text. */
    public static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
