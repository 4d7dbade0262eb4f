package dev.farflow.internal.format;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Uris;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Caches and batches the look-ups of URIs, since each may go to a distant server. */
final class UriInputs {
    private final UriFiles files;
    private final Map<String, List<String>> listings = new HashMap<>();

    /** The URIs to look up, by server. Each has a function that reports a fault at the first task that reads it. */
    private final Map<String, Map<String, Function<String, BadInputException>>> wanted = new LinkedHashMap<>();

    UriInputs(UriFiles files) {
        this.files = files;
    }

    /** Lists a directory. {@code patterns} maps each pattern to its template, which gives an error its line. */
    List<String> list(String directory, Map<String, PathTemplate> patterns) {
        try {
            return listings.computeIfAbsent(directory, files::list);
        } catch (BadInputException e) {
            throw leadingTo(directory, patterns).error(directory + " cannot be listed: " + e.getMessage());
        }
    }

    /** The first of the patterns whose leading directories match this one. */
    private static PathTemplate leadingTo(String directory, Map<String, PathTemplate> patterns) {
        Map<String, PathTemplate> byStart = new HashMap<>();
        patterns.forEach((pattern, template) -> {
            for (String start = PathText.parent(pattern); !start.isEmpty(); start = PathText.parent(start)) {
                byStart.putIfAbsent(start, template);
            }
        });
        List<PathTemplate> found = new ArrayList<>();
        new PatternSet(byStart.keySet()).match(directory, start -> found.add(requireNonNull(byStart.get(start))));
        return found.get(0);
    }

    /** Registers a URI for {@link #findWanted}. */
    void want(String uri, Function<String, BadInputException> blame) {
        wanted.computeIfAbsent(Uris.server(uri), server -> new LinkedHashMap<>())
                .putIfAbsent(uri, blame);
    }

    /** Looks up all registered URIs, and fails if one is missing. */
    Map<String, InputFile> findWanted() {
        Map<String, InputFile> found = new HashMap<>();
        for (Map<String, Function<String, BadInputException>> batch : wanted.values()) {
            try {
                found.putAll(files.find(List.copyOf(batch.keySet())));
            } catch (BadInputException e) {
                throw batch.values().iterator().next().apply(String.valueOf(e.getMessage()));
            }
            batch.forEach((uri, blame) -> {
                if (!found.containsKey(uri)) {
                    throw blame.apply(explainMissing(uri));
                }
            });
        }
        return found;
    }

    /** For a URI that no task reads as yet, and which is therefore not at fault if it cannot be found. */
    Map<String, InputFile> findIfPossible(String uri) {
        try {
            return files.find(List.of(uri));
        } catch (BadInputException e) {
            return Map.of();
        }
    }

    private String explainMissing(String uri) {
        List<String> siblings = siblings(uri);
        return siblings.contains(PathText.otherKind(uri))
                ? SourceFiles.explainOtherKind(uri)
                : SourceFiles.MISSING + Spelling.suggestNearest(uri, siblings);
    }

    private List<String> siblings(String uri) {
        String parent = PathText.parent(uri);
        if (Uris.isWeb(uri) || parent.length() <= Uris.server(uri).length()) {
            return List.of();
        }
        try {
            return listings.computeIfAbsent(parent, files::list).stream()
                    .map(name -> parent + name)
                    .sorted()
                    .toList();
        } catch (BadInputException e) {
            // The listing is only for a suggestion; the error to report is the missing file.
            return List.of();
        }
    }
}
