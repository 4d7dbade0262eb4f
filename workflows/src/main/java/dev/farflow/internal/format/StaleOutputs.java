package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.farflow.internal.format.OutputTemplates.Template;
import dev.farflow.internal.workflow.Uris;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Tells source files from stale outputs of earlier runs, using only the workflow. An existing file that matches an
 * output template, such as {@code counts/$book.txt}, is not a source: patterns match it only if a task now makes it.
 *
 * <p>There is one exception, for a template that also matches its own sources, as when {@code $n.gz} is unpacked to
 * {@code $n}. A file stays a source if it matches a pattern that the template covers, that matches none of the rule's
 * outputs, and that the rule depends on.
 */
final class StaleOutputs {
    private static final int MOST_NAMED = 50;

    private final Supplier<OutputTemplates> templates;
    private final Supplier<RuleGraph> graph;
    private final Function<String, Collection<String>> list;
    private final Predicate<String> isCurrent;
    private final Map<String, List<Template>> sourcePatterns = new HashMap<>();
    private final Map<String, Template> leftOut = new HashMap<>();
    private final Map<String, Template> takenInDoubt = new HashMap<>();

    /**
     * The analysis is lazy, since most large workflows have no patterns.
     *
     * @param unlinkedTasks the tasks that there would be if every existing file were a source
     * @param list gives the names in a directory
     * @param isCurrent tells the outputs of an open run's earlier tasks, which are never stale
     */
    StaleOutputs(
            List<Rule> rules,
            List<UnlinkedTask> unlinkedTasks,
            Function<String, Collection<String>> list,
            Predicate<String> isCurrent) {
        templates = Suppliers.memoize(() -> new OutputTemplates(rules));
        graph = Suppliers.memoize(() -> new RuleGraph(rules, unlinkedTasks));
        this.list = list;
        this.isCurrent = isCurrent;
    }

    /** Whether patterns must skip this existing path. It may still match as a task's output. */
    boolean hides(String path) {
        if (Uris.isUri(path) || PathText.leavesFolder(path) || isCurrent.test(path)) {
            return false;
        }
        for (Template template : templates.get().fitting(path)) {
            if (!isSourceDespite(template, path)) {
                leftOut.put(path, template);
                return true;
            }
        }
        return graph.get().isMade(path) || (path.endsWith("/") && holdsOnlyOutputs(path));
    }

    private boolean holdsOnlyOutputs(String directory) {
        Collection<String> names = list.apply(directory);
        if (names.isEmpty()) {
            return templates.get().writesInto(directory);
        }
        // Only directories that lead to an output are entered, which also avoids loops of symbolic links.
        return names.stream()
                .map(name -> directory + name)
                .allMatch(path -> (!path.endsWith("/")
                                || graph.get().leadsToOutput(path)
                                || templates.get().writesInto(path)
                                || !templates.get().fitting(path).isEmpty())
                        && hides(path));
    }

    private boolean isSourceDespite(Template template, String path) {
        List<String> patterns = graph.get().patternsMatching(path);
        if (patterns.stream().anyMatch(pattern -> fedBy(pattern).contains(template))) {
            return true;
        }
        if (template.fitsAnyName()
                && !patterns.isEmpty()
                && patterns.stream().noneMatch(pattern -> graph.get().gathers(pattern, template.rule()))) {
            takenInDoubt.put(path, template);
            return true;
        }
        return false;
    }

    /** The templates for which the exception holds: they cover the pattern, but its matches are their sources. */
    private List<Template> fedBy(String pattern) {
        return sourcePatterns.computeIfAbsent(
                pattern,
                unused -> templates.get().covering(pattern).stream()
                        .filter(template -> !graph.get().gathers(pattern, template.rule())
                                && graph.get().dependsOn(template.rule(), pattern))
                        .toList());
    }

    /** A clause for the error that a pattern matches nothing, if it would have matched a skipped file. */
    String explainEmpty(String pattern) {
        PatternSet set = new PatternSet(List.of(pattern));
        SortedSet<String> missed = new TreeSet<>(PathText::compare);
        leftOut.keySet().forEach(path -> set.match(path, unused -> missed.add(path)));
        return missed.isEmpty()
                ? ""
                : "; " + missed.first() + " is left out, because it fits "
                        + describe(requireNonNull(leftOut.get(missed.first())))
                        + "; if it is a source, write that output to another directory";
    }

    /** Warns about skipped files that no task makes, and about files taken as sources although they may be stale. */
    void report(DeclaredOutputs outputs, Consumer<String> warnings) {
        leftOut.keySet()
                .removeIf(path -> outputs.producer(path) != null
                        || outputs.directoryAround(path).isPresent());
        takenInDoubt.keySet().removeIf(path -> leftOut.containsKey(path) || outputs.producer(path) != null);
        byTemplate(leftOut)
                .forEach(
                        (template, paths) -> warnings.accept(
                                "patterns leave out what fits " + template + " but no task now makes: " + listed(paths)
                                        + "; delete what is stale, and move a source elsewhere or name it in full under inputs"));
        byTemplate(takenInDoubt)
                .forEach((template, paths) -> warnings.accept(
                        "any name fits " + template + ", so patterns take these for sources: " + listed(paths)
                                + "; to keep stale outputs from patterns, write that output to another directory"));
    }

    private static Map<String, SortedSet<String>> byTemplate(Map<String, Template> files) {
        Map<String, SortedSet<String>> groups = new TreeMap<>();
        files.forEach((path, template) -> groups.computeIfAbsent(
                        describe(template), unused -> new TreeSet<>(PathText::compare))
                .add(path));
        return groups;
    }

    private static String describe(Template template) {
        return "the output " + template.shape().template() + " of "
                + template.rule().key();
    }

    private static String listed(SortedSet<String> paths) {
        return paths.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
                + (paths.size() > MOST_NAMED ? " and " + (paths.size() - MOST_NAMED) + " more" : "");
    }
}
