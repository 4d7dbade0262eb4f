package dev.farflow.internal.coordinator;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Lists;
import com.google.common.collect.Table;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.workflow.Addition;
import dev.farflow.internal.workflow.Growth;
import java.util.List;

/**
 * An addition that is known to fit its run, with what was learnt of the sites while it was read.
 *
 * @param platform for the software that its sites have been found to provide
 * @param origins by site and path, the origin of each source that the site confines
 */
record CheckedAddition(
        Addition addition, Platform platform, Table<Integer, String, String> origins, List<String> warnings) {
    /** The problem with these additions, of which there is at least one. Its nodes stay as they are. */
    static Problem appendTo(Problem known, List<CheckedAddition> additions) {
        Table<Integer, String, String> origins = HashBasedTable.create();
        additions.forEach(one -> origins.putAll(one.origins()));
        Platform latest = additions.get(additions.size() - 1).platform();
        return Problem.of(
                Growth.append(known.workflow(), Lists.transform(additions, CheckedAddition::addition)),
                withOrigins(withSoftwareOf(latest, known.platform()), origins),
                known.measurements());
    }

    static Platform withSoftwareOf(Platform probed, Platform platform) {
        return platform.withSites(platform.sites().stream()
                .map(site -> site.withSoftware(probed.site(site.index()).software()))
                .toList());
    }

    static Platform withOrigins(Platform platform, Table<Integer, String, String> origins) {
        return origins.isEmpty()
                ? platform
                : platform.withSites(platform.sites().stream()
                        .map(site -> site.withConfinement(site.confinement().withDerived(origins.row(site.index()))))
                        .toList());
    }
}
