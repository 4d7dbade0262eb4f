package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.workflow.Uris;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** What each input pattern of the workflow matches, among existing files and declared outputs. */
final class InputMatches {
    private final Map<String, List<String>> matches = new HashMap<>();
    private final Map<String, PathTemplate> uriPatterns = new LinkedHashMap<>();
    private final ExistingFiles existing;

    /** By pattern, the directory outputs inside which it could match. */
    private final SetMultimap<String, Awaited> directories = LinkedHashMultimap.create();

    InputMatches(
            List<UnlinkedTask> unlinkedTasks, DeclaredOutputs outputs, ExistingFiles existing, SizeLimit sizeLimit) {
        this.existing = existing;
        Map<String, Rule> rulesByPattern = new HashMap<>();
        for (UnlinkedTask task : unlinkedTasks) {
            collect(task.rule().inputs(), task, rulesByPattern);
            collect(task.rule().helpers(), task, rulesByPattern);
        }
        if (rulesByPattern.isEmpty()) {
            return;
        }

        BiConsumer<String, String> add = (pattern, path) -> {
            sizeLimit.addLinks(1, requireNonNull(rulesByPattern.get(pattern)));
            matches.computeIfAbsent(pattern, unused -> new ArrayList<>(2)).add(path);
        };
        PatternSet patterns = new PatternSet(rulesByPattern.keySet());
        existing.match(patterns, uriPatterns, (pattern, path) -> {
            if (outputs.producer(path) == null && outputs.directoryAround(path).isEmpty()) {
                add.accept(pattern, path);
            }
        });
        unlinkedTasks.forEach(task -> task.checkIsSeenBy(patterns));
        for (String output : outputs.paths()) {
            patterns.match(output, pattern -> add.accept(pattern, output));
            if (output.endsWith("/")) {
                Awaited directory = new Awaited(output, requireNonNull(outputs.producer(output)));
                patterns.matchInside(output, pattern -> directories.put(pattern, directory));
            }
        }
        matches.replaceAll((pattern, paths) -> {
            paths.sort(PathText::compare);
            return List.copyOf(paths);
        });
    }

    private void collect(List<PathTemplate> templates, UnlinkedTask task, Map<String, Rule> rulesByPattern) {
        for (PathTemplate template : templates) {
            if (template.hasStar()) {
                String pattern = template.path(task.variables());
                if (PathText.isPattern(pattern)
                        && rulesByPattern.putIfAbsent(pattern, task.rule()) == null
                        && Uris.isUri(pattern)) {
                    uriPatterns.put(pattern, template);
                }
            }
        }
    }

    Set<Awaited> directoriesUnder(String pattern) {
        return directories.get(pattern);
    }

    String explainEmpty(String pattern, PathTemplate written) {
        return existing.explainEmpty(pattern, written);
    }

    /** The sorted matches, without the reader's own outputs. Readers of one pattern share one list where possible. */
    List<String> of(String pattern, UnlinkedTask reader) {
        List<String> paths = matches.getOrDefault(pattern, List.of());
        for (String output : reader.outputs()) {
            if (Collections.binarySearch(paths, output, PathText::compare) >= 0) {
                Set<String> own = new HashSet<>(reader.outputs());
                return paths.stream().filter(path -> !own.contains(path)).toList();
            }
        }
        return paths;
    }
}
