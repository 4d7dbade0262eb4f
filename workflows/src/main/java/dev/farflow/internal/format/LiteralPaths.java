package dev.farflow.internal.format;

import java.util.Map;

/** Spells a path so that our own format takes it literally. */
public final class LiteralPaths {
    private static final String STAR = "literal_star";

    /** A path has no escape for {@code *}, but a parameter's value is literal. */
    public static final Map<String, String> PARAMS = Map.of(STAR, "*");

    private LiteralPaths() {}

    public static String of(String path) {
        return path.replace("$", "$$").replace("*", "${" + STAR + "}");
    }

    /** Whether a workflow with this path, as it is or already spelt, needs the {@link #PARAMS}. */
    public static boolean needsParams(String path) {
        return path.contains("*") || path.contains("${" + STAR + "}");
    }
}
