package dev.farflow.internal.coordinator;

import dev.farflow.internal.manifest.Manifest;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Results;
import dev.farflow.internal.workflow.Workflow;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a run's summary says of its workflow.
 *
 * @param guessedTasks how many tasks' times or sizes the plan had to guess
 * @param resultsAtHome the paths of those that come home
 * @param resultsLeft and of those that are left where they are made
 * @param lastAction for a workflow with no results, a task whose only effect is what it prints
 */
public record RunOutline(
        String workflow,
        int sites,
        int guessedTasks,
        List<String> resultsAtHome,
        List<String> resultsLeft,
        @Nullable String lastAction) {
    static RunOutline of(Manifest.Summary summary, int sites, int guessedTasks) {
        return new RunOutline(
                summary.workflow(), sites, guessedTasks, summary.resultsAtHome(), summary.resultsLeft(), null);
    }

    public static RunOutline of(Problem problem) {
        Workflow workflow = problem.workflow();
        Results results = problem.results();
        return new RunOutline(
                workflow.name(),
                problem.siteCount(),
                problem.guessedTasks(),
                results.files().stream()
                        .filter(results::comesHome)
                        .map(workflow::path)
                        .toList(),
                results.files().stream()
                        .filter(results::stays)
                        .map(workflow::path)
                        .toList(),
                IntStream.range(0, workflow.results().length == 0 ? workflow.taskCount() : 0)
                        .filter(task -> workflow.children(task).length == 0
                                && workflow.writes(task).length == 1
                                && workflow.isSideLayer(workflow.writes(task)[0]))
                        .mapToObj(task -> workflow.task(task).id())
                        .findFirst()
                        .orElse(null));
    }
}
