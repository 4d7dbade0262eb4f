package dev.farflow.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTML page that holds its own style and script: those that draw a run, followed by the page's own. */
public record PageTemplate(String html, String style, String script) {
    private static final List<String> STYLES = List.of("theme.css", "page.css", "charts.css");
    private static final List<String> SCRIPTS = List.of(
            "elements.js",
            "formats.js",
            "terminal.js",
            "model.js",
            "summary.js",
            "failures.js",
            "skipped.js",
            "traffic.js",
            "lanes.js",
            "labels.js",
            "painter.js",
            "gestures.js",
            "tooltip.js",
            "timeline.js",
            "path.js",
            "sections.js");
    private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

    /** Reads {@code page.html} and the page's own styles and scripts from the owner's package. */
    public static PageTemplate read(Class<?> owner, List<String> styles, List<String> scripts) throws IOException {
        return new PageTemplate(
                joined(owner, List.of("page.html")),
                joined(PageTemplate.class, STYLES) + joined(owner, styles),
                joined(PageTemplate.class, SCRIPTS) + joined(owner, scripts));
    }

    /** A Content-Security-Policy that lets the page run its own script and style, and fetch nothing. */
    public String policy() {
        return "default-src 'none'; script-src '" + hash(script) + "'; style-src '" + hash(style)
                + "'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";
    }

    /** Fills the slots for the style, the script and the policy, and these others. */
    public String fill(Map<String, String> others) {
        Map<String, String> parts = new HashMap<>(others);
        parts.putAll(Map.of("style", style, "script", script, "policy", policy()));
        // In one pass, so that a slot's name in a task's name stays as it is.
        return SLOT.matcher(html).replaceAll(slot -> Matcher.quoteReplacement(parts.get(slot.group(1))));
    }

    private static String joined(Class<?> owner, List<String> resources) throws IOException {
        StringBuilder text = new StringBuilder();
        for (String name : resources) {
            text.append(Resources.toString(Resources.getResource(owner, name), UTF_8));
        }
        // A browser drops carriage returns before it checks a hash.
        return text.toString().replace("\r", "");
    }

    private static String hash(String text) {
        return "sha256-"
                + Base64.getEncoder()
                        .encodeToString(Hashing.sha256().hashString(text, UTF_8).asBytes());
    }
}
