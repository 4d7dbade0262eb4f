package dev.farflow.internal.format;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import dev.farflow.internal.workflow.Arrivals;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What the directories that tasks make turn out to hold, as far as their names have arrived. */
final class MadeDirectories {
    private final Arrivals arrivals;
    private final List<Rule> rules;
    private final Map<String, Optional<Map<String, Long>>> listings = new HashMap<>();
    private final Supplier<Outlines<String>> reads = Suppliers.memoize(this::findReads);

    MadeDirectories(Arrivals arrivals, List<Rule> rules) {
        this.arrivals = arrivals;
        this.rules = rules;
    }

    /** The whole path and the size of all that the directory holds. */
    Optional<Map<String, Long>> entries(String directory) {
        return listings.computeIfAbsent(
                directory,
                unused -> arrivals.names(directory).map(names -> {
                    Map<String, Long> entries = new LinkedHashMap<>(2 * names.size());
                    names.forEach((name, bytes) -> entries.put(directory + name, bytes));
                    return entries;
                }));
    }

    /**
     * The entries that become files of the workflow: the subdirectories that some rule could read whole, and every plain file
     * outside those or that a rule could read. They cannot be only those that tasks read, since further tasks may come.
     */
    Map<String, Long> members(String directory) {
        Map<String, Long> members = new LinkedHashMap<>();
        String whole = null;
        for (Map.Entry<String, Long> entry : entries(directory).orElseThrow().entrySet()) {
            String path = entry.getKey();
            whole = whole != null && path.startsWith(whole) ? whole : null;
            if ((whole == null && !path.endsWith("/")) || isRead(path)) {
                members.put(path, entry.getValue());
                whole = whole == null && path.endsWith("/") ? path : whole;
            }
        }
        return members;
    }

    private boolean isRead(String path) {
        int depth = depth(path);
        return reads.get().overlapping(path).stream()
                .anyMatch(outline -> depth(outline) == depth && outline.endsWith("/") == path.endsWith("/"));
    }

    private static int depth(String path) {
        return CharMatcher.is('/').countIn(path);
    }

    private Outlines<String> findReads() {
        Outlines<String> found = new Outlines<>();
        for (Rule rule : rules) {
            rule.foreach().range().ifPresent(range -> found.add(range.pattern(), range.pattern()));
            for (PathTemplate read : rule.reads()) {
                String outline = read.outline(rule.command().variables());
                found.add(outline, outline);
            }
        }
        return found;
    }
}
