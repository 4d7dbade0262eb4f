package dev.farflow.internal.workflow;

import java.util.List;
import java.util.Map;

/**
 * Tasks that a client adds to an open run. They may read the outputs of the run's earlier tasks, and run after those.
 *
 * @param sources the files that they read and that no task of the run makes
 * @param targets the results that were named as targets
 */
public record Addition(List<Task> tasks, Map<String, InputFile> sources, List<String> results, List<String> targets) {
    public List<String> ids() {
        return tasks.stream().map(Task::id).toList();
    }
}
