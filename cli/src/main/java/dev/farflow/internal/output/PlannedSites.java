package dev.farflow.internal.output;

import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.site.Site;
import java.util.List;
import java.util.stream.IntStream;

/** The sites of a plan as {@link SiteSets}, and their names. */
final class PlannedSites {
    private PlannedSites() {}

    /** Where the task runs, with any repeats. */
    static long of(Plan plan, int task) {
        long sites = SiteSets.only(plan.sites()[task]);
        for (int site : plan.repeats().getOrDefault(task, List.of())) {
            sites |= SiteSets.only(site);
        }
        return sites;
    }

    static long used(Plan plan) {
        return IntStream.range(0, plan.sites().length)
                .mapToLong(task -> of(plan, task))
                .reduce(0, (some, more) -> some | more);
    }

    static List<String> names(Problem problem, long sites) {
        return problem.platform().sites().stream()
                .filter(site -> SiteSets.contains(sites, site.index()))
                .map(Site::name)
                .toList();
    }

    static String listed(Problem problem, long sites) {
        return String.join(", ", names(problem, sites));
    }
}
