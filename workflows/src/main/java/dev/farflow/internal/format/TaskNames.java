package dev.farflow.internal.format;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds tasks by key or id. The index is built on first use, since many workflows never need it. */
final class TaskNames {
    private final List<UnlinkedTask> unlinkedTasks;
    private final Optional<EarlierTasks> earlier;
    private final Map<String, List<UnlinkedTask>> named = new LinkedHashMap<>();

    TaskNames(List<UnlinkedTask> unlinkedTasks, Optional<EarlierTasks> earlier) {
        this.unlinkedTasks = unlinkedTasks;
        this.earlier = earlier;
    }

    /** The ids for a key or an id, with those of an open run's earlier tasks. */
    List<String> ids(String name) {
        return Stream.concat(
                        earlier.stream().flatMap(run -> run.named(name).stream()),
                        find(name).stream().map(UnlinkedTask::id))
                .toList();
    }

    /** All the tasks of a key, or the one with an id, or none. */
    List<UnlinkedTask> find(String name) {
        return index().getOrDefault(name, List.of());
    }

    Set<String> all() {
        return index().keySet();
    }

    private Map<String, List<UnlinkedTask>> index() {
        if (named.isEmpty()) {
            for (UnlinkedTask task : unlinkedTasks) {
                named.computeIfAbsent(task.rule().key(), key -> new ArrayList<>(1))
                        .add(task);
                named.computeIfAbsent(task.id(), id -> new ArrayList<>(List.of(task)));
            }
        }
        return named;
    }
}
