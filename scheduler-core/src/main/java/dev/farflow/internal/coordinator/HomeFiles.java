package dev.farflow.internal.coordinator;

import com.google.common.primitives.Ints;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.reuse.FoundResult;
import dev.farflow.internal.core.reuse.ReuseForecast;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.store.StoreLayout;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds which of the files that only this machine has a coordinator at a site will need, and which results it need not keep. */
record HomeFiles(StartupScan scan, StateFolder state, Site destination) {
    /** By file, where it lies here. Those are the files that a task which may run reads, and that no remote site has. */
    Map<Integer, Path> needed() {
        Workflow workflow = scan.problem.workflow();
        ReuseForecast forecast = scan.forecast();
        Set<Integer> doubts = forecast.doubts().keySet();
        Set<Integer> read = new TreeSet<>();
        for (int task = 0; task < workflow.taskCount(); task++) {
            if (!forecast.isReused(task) || doubts.contains(task)) {
                read.addAll(Ints.asList(workflow.reads(task)));
            }
        }
        Map<Integer, Path> needed = new TreeMap<>();
        long remote = AtSite.remoteSites(scan.problem.platform());
        for (int file = 0; file < workflow.fileCount(); file++) {
            Version version = forecast.version(file).orElse(null);
            // The coordinator itself reads the source layers.
            if (version != null
                    && (workflow.isSourceLayer(file)
                            || (read.contains(file)
                                    && scan.graph.file(file).needsStaging(version)
                                    && (scan.sitesWith(file, version) & remote) == 0))) {
                checkMayGo(file);
                Path copy = copyHere(file, version).orElse(null);
                if (copy != null) {
                    needed.put(file, copy);
                }
            }
        }
        return needed;
    }

    private void checkMayGo(int file) {
        long closed = scan.problem.confinement().closedSites(file);
        if (closed != 0 && !SiteSets.contains(closed, destination.index())) {
            throw new BadInputException(scan.graph.path(file) + " is confined to site "
                    + String.join(" or ", scan.problem.platform().siteNames(closed))
                    + ", and lies only on this machine, from where --at would take it to site " + destination.name()
                    + "; put the coordinator at its own site, or the file under that site's data");
        }
    }

    /** Empty for an output that has to be made again. */
    private Optional<Path> copyHere(int file, Version version) {
        Platform platform = scan.problem.platform();
        long local = scan.problem.ownHolders(file) & ~AtSite.remoteSites(platform);
        FoundResult found = scan.past.results().get(file);
        if (local != 0 || (found != null && found.holds(version))) {
            return Optional.of(Path.of(scan.userFiles.at(
                    local == 0 || SiteSets.contains(local, platform.home()) ? platform.home() : SiteSets.first(local),
                    file)));
        }
        String key = ReplicaKey.of(scan.graph.path(file), version);
        return platform.nodes().stream()
                .filter(node ->
                        !node.remote() && scan.stores.ofNode(node.index()).containsSizes(key))
                .map(node -> StoreLayout.locate(state.store(platform.site(node.site()), node), key))
                .findFirst();
    }

    /** The results but for those that are reused and here already, which the sites would otherwise make again. */
    List<String> resultsToKeep() {
        return scan.problem.results().files().stream()
                .filter(file -> !scan.graph.isInput(file) && !isHere(file))
                .map(scan.graph::path)
                .toList();
    }

    private boolean isHere(int file) {
        FoundResult found = scan.past.results().get(file);
        return scan.forecast()
                .version(file)
                .filter(version -> (found != null && found.standsFor(version))
                        || copyHere(file, version).isPresent())
                .isPresent();
    }
}
