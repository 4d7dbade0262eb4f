package dev.farflow.internal.coordinator;

import com.google.common.primitives.Ints;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.reuse.FoundResult;
import dev.farflow.internal.core.reuse.ReuseForecast;
import dev.farflow.internal.format.HomeSnapshot;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.store.Pack;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.SiteOnlyFiles;
import dev.farflow.internal.workflow.Uris;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds which of the files that only this machine has a coordinator at a site will need, and which results it need not keep. */
final class HomeFiles {

    private final RunScan scan;
    private final Map<Path, Pack> packs = new HashMap<>();
    private final StateFolder state;
    private final Site destination;
    private final long remoteSites;
    private final Map<String, Handover.Copy> needed = new LinkedHashMap<>();
    private final Map<String, Version> foreseenInputs = new HashMap<>();
    private final Set<String> left = new HashSet<>();

    /** @param future null unless the workflow can grow */
    HomeFiles(RunScan scan, StateFolder state, Site destination, HomeSnapshot.@Nullable Taken future)
            throws IOException {
        this.scan = scan;
        this.state = state;
        this.destination = destination;
        remoteSites = AtSite.remoteSites(scan.problem.platform());
        Workflow workflow = scan.problem.workflow();
        Set<Integer> read = readByKnownTasks();
        if (future != null) {
            Stream.concat(future.inputs().keySet().stream(), future.outputs().stream())
                    .flatMapToInt(path -> workflow.findFile(path).stream())
                    .filter(this::mayGo)
                    .forEach(read::add);
            addSourcesOfLostFiles(read);
            for (Map.Entry<String, InputFile> input : future.inputs().entrySet()) {
                if (workflow.findFile(input.getKey()).isEmpty()) {
                    foresee(input.getKey(), input.getValue());
                }
            }
        }
        for (int file = 0; file < workflow.fileCount(); file++) {
            // The coordinator itself reads the source layers.
            if (workflow.isSourceLayer(file) || (read.contains(file) && isAtNoSite(file))) {
                send(file);
            } else if (future != null && isAtNoSite(file)) {
                left.add(workflow.path(file));
            }
        }
    }

    /** By path, the files that a task which may run reads, and that no remote site has. */
    Map<String, Handover.Copy> needed() {
        return needed;
    }

    /** See {@link Baseline#foreseenInputs}. */
    Map<String, Version> foreseenInputs() {
        return foreseenInputs;
    }

    /** See {@link AtSite#leftAtHome}. */
    Set<String> left() {
        return left;
    }

    private Set<Integer> readByKnownTasks() {
        ReuseForecast forecast = scan.forecast();
        Set<Integer> doubts = forecast.doubts().keySet();
        Set<Integer> read = new HashSet<>();
        for (int task = 0; task < scan.graph.taskCount(); task++) {
            if (!forecast.isReused(task) || doubts.contains(task)) {
                read.addAll(Ints.asList(scan.graph.reads(task)));
            }
        }
        return read;
    }

    /** An output of which no copy is left is made again if a later task reads it. */
    private void addSourcesOfLostFiles(Set<Integer> read) {
        Deque<Integer> unvisited = new ArrayDeque<>(read);
        for (Integer file = unvisited.poll(); file != null; file = unvisited.poll()) {
            if (!scan.graph.isInput(file) && isAtNoSite(file) && !isHere(file)) {
                Arrays.stream(scan.graph.reads(scan.graph.producer(file)))
                        .filter(read::add)
                        .forEach(unvisited::add);
            }
        }
    }

    private boolean isAtNoSite(int file) {
        return scan.forecast()
                .version(file)
                .filter(version -> scan.graph.file(file).needsStaging(version)
                        && (scan.sitesWith(file, version) & remoteSites) == 0)
                .isPresent();
    }

    private void send(int file) throws IOException {
        checkMayGo(file);
        Version version = scan.forecast().version(file).orElseThrow();
        String path = scan.graph.path(file);
        Optional<Path> own = usersCopy(file, version);
        Optional<Path> store = storeHere(file, version);
        // With neither, it is an output that has to be made again.
        if (own.isPresent() || store.isPresent()) {
            Path place = own.isPresent() ? own.get() : packOf(store.get()).unpack(Messages.file(path, version));
            needed.put(path, new Handover.Copy(version, place));
        }
    }

    /** For an input that no task reads as yet. One that this machine lacks is identified at its site. */
    private void foresee(String path, InputFile input) throws IOException {
        Platform platform = scan.problem.platform();
        boolean atASite = !Collections.disjoint(input.sites(), platform.siteNames(remoteSites));
        Path place;
        Version version;
        if (Uris.isUri(path)) {
            if (!input.sites().isEmpty()) {
                return;
            }
            Downloads downloads = new Downloads(state, true);
            version = downloads.identify(path, scan.digests);
            place = downloads.copyOf(path);
        } else {
            place = input.atHome()
                    ? scan.problem.workflow().folder().resolve(path)
                    : atASite ? null : inLocalData(path, input);
            if (place == null || !Files.isReadable(place)) {
                return;
            }
            version = scan.digests.identify(place);
        }
        foreseenInputs.put(path, version);
        if (!atASite && !path.startsWith("/") && (scan.stores.sitesWith(path, version) & remoteSites) == 0) {
            needed.put(path, new Handover.Copy(version, place));
        }
    }

    /** Null if that data is on a server. */
    private @Nullable Path inLocalData(String path, InputFile input) {
        String address = scan.remoteSites.inData(
                scan.problem.platform().findSite(SiteOnlyFiles.siteOf(input)).orElseThrow(), path);
        return Uris.isUri(address) ? null : Path.of(address);
    }

    private boolean mayGo(int file) {
        long closed = scan.problem.confinement().closedSites(file);
        return closed == 0 || SiteSets.contains(closed, destination.index());
    }

    private void checkMayGo(int file) {
        long closed = scan.problem.confinement().closedSites(file);
        if (!mayGo(file)) {
            throw new BadInputException(scan.graph.path(file) + " is confined to site "
                    + String.join(" or ", scan.problem.platform().siteNames(closed))
                    + ", and lies only on this machine, from where --at would take it to site " + destination.name()
                    + "; put the coordinator at its own site, or the file under that site's data");
        }
    }

    private Optional<Path> usersCopy(int file, Version version) {
        Platform platform = scan.problem.platform();
        long local = scan.problem.ownHolders(file) & ~remoteSites;
        FoundResult found = scan.past.results().get(file);
        if (local != 0 || (found != null && found.holds(version))) {
            return Optional.of(Path.of(scan.userFiles.at(
                    local == 0 || SiteSets.contains(local, platform.home()) ? platform.home() : SiteSets.first(local),
                    file)));
        }
        return Optional.empty();
    }

    /** The root of a store on this machine that holds the file. */
    private Optional<Path> storeHere(int file, Version version) {
        Platform platform = scan.problem.platform();
        String key = ReplicaKey.of(scan.graph.path(file), version);
        return platform.nodes().stream()
                .filter(node ->
                        !node.remote() && scan.stores.ofNode(node.index()).containsSizes(key))
                .map(node -> state.store(platform.site(node.site()), node))
                .findFirst();
    }

    private Pack packOf(Path store) throws IOException {
        Pack pack = packs.get(store);
        if (pack == null) {
            pack = new Pack(store);
            packs.put(store, pack);
        }
        return pack;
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
                        || usersCopy(file, version).isPresent()
                        || storeHere(file, version).isPresent())
                .isPresent();
    }
}
