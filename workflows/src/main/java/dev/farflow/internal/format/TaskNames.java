package dev.farflow.internal.format;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds tasks by key or id. Many workflows never ask, so the index is built on first use. */
final class TaskNames {
    private final List<Draft> drafts;
    private final Map<String, List<Draft>> named = new LinkedHashMap<>();

    TaskNames(List<Draft> drafts) {
        this.drafts = drafts;
    }

    /** All the tasks of a key, or the one with an id, or none. */
    List<Draft> find(String name) {
        return index().getOrDefault(name, List.of());
    }

    Set<String> all() {
        return index().keySet();
    }

    private Map<String, List<Draft>> index() {
        if (named.isEmpty()) {
            for (Draft draft : drafts) {
                named.computeIfAbsent(draft.rule().key(), key -> new ArrayList<>(1))
                        .add(draft);
                named.computeIfAbsent(draft.id(), id -> new ArrayList<>(List.of(draft)));
            }
        }
        return named;
    }
}
