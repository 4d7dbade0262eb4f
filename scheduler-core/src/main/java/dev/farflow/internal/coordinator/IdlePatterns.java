package dev.farflow.internal.coordinator;

import dev.farflow.internal.format.FileTree;
import dev.farflow.internal.pattern.ConfinementRule;
import dev.farflow.internal.pattern.PathPattern;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the patterns of a sites file that pick no file. The file may serve other workflows too, so most only draw a warning. */
final class IdlePatterns {
    private IdlePatterns() {}

    /**
     * Refuses a pattern under {@code confine} that looks misspelt, if files under its site's data would then be free to
     * leave. A warning would come too late for them.
     */
    static void refuseLeaks(Workflow workflow, Platform platform, Map<String, FileTree> data) {
        for (Site site : platform.sites()) {
            ConfinementRule rule = site.confinement();
            FileTree tree = data.get(site.name());
            for (PathPattern pattern : rule.confinePatterns()) {
                if (tree != null && pattern.isRelative() && isIdle(rule, pattern, workflow)) {
                    Optional<String> free = freeInput(workflow, site);
                    if (free.isPresent() && !picksBelow(rule, pattern, tree, "")) {
                        throw new BadInputException(
                                site.location(),
                                "site " + site.name() + " confines " + pattern
                                        + ", which matches nothing in this workflow or under the site's data, while "
                                        + free.get() + " would be free to leave; correct the pattern, or remove it");
                    }
                }
            }
        }
    }

    private static boolean isIdle(ConfinementRule rule, PathPattern pattern, Workflow workflow) {
        return IntStream.range(0, workflow.fileCount()).noneMatch(file -> rule.selects(pattern, workflow.path(file)))
                && workflow.pending().stream()
                        .flatMap(part -> part.examples().stream())
                        .flatMap(task -> Stream.concat(task.inputs().stream(), task.outputs().stream()))
                        // Only the part before the first star is certain.
                        .noneMatch(path -> rule.selects(pattern, path.replaceFirst("(?s)[^/]*\\*.*", "")));
    }

    private static Optional<String> freeInput(Workflow workflow, Site site) {
        return IntStream.range(0, workflow.fileCount())
                .filter(file -> workflow.producer(file) == Workflow.NO_TASK
                        && workflow.input(file).sites().contains(site.name()))
                .mapToObj(workflow::path)
                .filter(path -> !site.confinement().confines(path)
                        && !site.confinement().releases(path))
                .findFirst();
    }

    private static boolean picksBelow(ConfinementRule rule, PathPattern pattern, FileTree tree, String directory) {
        return tree.list(directory).stream()
                .map(name -> directory + name)
                .filter(path -> rule.selects(pattern, path))
                .anyMatch(path -> !path.endsWith("/") || pattern.covers(path) || picksBelow(rule, pattern, tree, path));
    }

    /** A warning for each. */
    static List<String> of(Problem problem) {
        Workflow workflow = problem.workflow();
        List<String> warnings = new ArrayList<>();
        for (Site site : problem.platform().sites()) {
            ConfinementRule rule = site.confinement();
            rule.confinePatterns().stream()
                    .filter(pattern -> isIdle(rule, pattern, workflow))
                    .forEach(pattern -> warnings.add("site " + site.name() + " confines " + pattern
                            + ", which matches no file of this run; paths start at the workflow's folder"));
        }
        List<Integer> results = problem.results().files();
        problem.platform().publications().stream()
                .flatMap(publication -> publication.files().stream())
                .filter(pattern -> workflow.pending().isEmpty()
                        && results.stream().noneMatch(file -> pattern.covers(workflow.path(file))))
                .forEach(pattern -> warnings.add("publish names " + pattern + ", which matches no output of this run"));
        return warnings;
    }
}
