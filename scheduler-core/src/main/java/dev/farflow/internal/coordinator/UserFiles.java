package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.reuse.FoundResult;
import dev.farflow.internal.foldersync.FolderSync;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteDigests;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Uris;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the user's own copies of files lie: inputs, and results once delivered. */
final class UserFiles {
    private Problem problem;
    private Workflow workflow;
    private final Platform platform;
    private final RunSettings settings;
    private final RemoteSites remoteSites;
    private final Downloads downloads;
    private final Path results;
    private final @Nullable AtSite atSite;
    private final FolderSync.Places places;
    private final Map<String, String> deliveredDigests;

    UserFiles(
            Problem problem,
            RunSettings settings,
            Map<String, String> deliveredDigests,
            RemoteSites remoteSites,
            Downloads downloads) {
        this.problem = problem;
        this.settings = settings;
        this.remoteSites = remoteSites;
        this.downloads = downloads;
        this.deliveredDigests = new HashMap<>(deliveredDigests);
        this.results = settings.results();
        this.atSite = settings.atSite();
        this.places = new FolderSync.Places(
                results,
                settings.state(),
                StateFolder.in(results)
                        .path()
                        .resolve("replaced")
                        .resolve(Instant.now().truncatedTo(ChronoUnit.MILLIS).toString()));
        this.workflow = problem.workflow();
        this.platform = problem.platform();
    }

    /** For a larger workflow, without disturbing this one. It knows of no delivery. */
    UserFiles of(Problem grown) {
        return new UserFiles(grown, settings, Map.of(), remoteSites, downloads);
    }

    void follow(Problem grown) {
        problem = grown;
        workflow = grown.workflow();
    }

    FolderSync.Places places() {
        return places;
    }

    /** The path or URI of the copy that the site is to use. */
    String at(int site, int file) {
        String path = workflow.path(file);
        if (atSite != null && !platform.site(site).remote() && !workflow.isAwaited(file)) {
            return atSite.copyOf(path).toString();
        } else if (workflow.isSourceLayer(file) || workflow.isSideLayer(file) || workflow.isAwaited(file)) {
            return places.state().layer(path).toString();
        } else if (workflow.producer(file) != Workflow.NO_TASK) {
            return results.resolve(path).toString();
        } else if (workflow.isUri(file)) {
            return isDownloaded(file) ? downloads.copyOf(path).toString() : path;
        }
        return liesInData(problem, file, site) ? remoteSites.inData(platform.site(site), path) : reference(file);
    }

    /** Whether the site is to use the copy of an input under its data. */
    static boolean liesInData(Problem problem, int file, int site) {
        InputFile input = problem.workflow().input(file);
        Site there = problem.platform().site(site);
        // The home site has the folder itself, which a stale copy under its data must not hide.
        boolean inFolder = site == problem.platform().home() && !there.remote() && input.atHome();
        return !inFolder && !problem.workflow().isUri(file) && input.sites().contains(there.name());
    }

    private boolean isDownloaded(int uri) {
        return workflow.input(uri).sites().isEmpty();
    }

    Wire.Destination.Builder destination(int file) throws IOException {
        String path = workflow.path(file);
        Path place = Path.of(at(platform.home(), file));
        // What lies in the state folder is Farflow's own, and need not be set aside.
        String replaced = workflow.isAwaited(file) && Files.exists(place)
                ? Trees.identify(place).digest()
                : deliveredDigests.get(path);
        return Wire.Destination.newBuilder()
                .setPath(place.toString())
                .addAllReplaces(Stream.ofNullable(replaced).toList())
                .setSetAside(places.setAside().resolve(path).toString());
    }

    /** A later version, made in the same run, then replaces this one instead of setting it aside. */
    void delivered(int file, Version version) {
        deliveredDigests.put(workflow.path(file), version.digest());
    }

    boolean wasDelivered(int file) {
        return deliveredDigests.containsKey(workflow.path(file));
    }

    /** The copy that says what an input holds; another counts only if it proves to be the same. */
    private String reference(int file) {
        return workflow.input(file).atHome() || workflow.isAbsoluteInput(file)
                ? workflow.folder().resolve(workflow.path(file)).toString()
                : remoteSites.inData(witnesses(file).get(0), workflow.path(file));
    }

    /** The sites to ask about an input that is not at home, local ones first. */
    private List<Site> witnesses(int file) {
        return platform.sites().stream()
                .filter(site -> workflow.isAbsoluteInput(file)
                        ? site.remote()
                        : workflow.input(file).sites().contains(site.name()))
                // Reading a file for its digest takes it to the reader.
                .sorted(Comparator.comparing((Site site) ->
                                !SiteSets.contains(problem.confinement().closedSites(file), site.index()))
                        .thenComparing(Site::remote))
                .toList();
    }

    /** Copies under several sites' data are all compared, since none has a better claim to be the right one. */
    private List<Site> firstWitnesses(int file) {
        List<Site> witnesses = witnesses(file);
        if (workflow.isUri(file) || workflow.isAbsoluteInput(file)) {
            return witnesses.subList(0, 1);
        }
        long closed = problem.confinement().closedSites(file);
        Map<String, Site> byCopy = new LinkedHashMap<>();
        witnesses.stream()
                .filter(site -> closed == 0
                        || SiteSets.contains(closed, site.index())
                        || !Address.isUri(remoteSites.data(site)))
                .forEach(site -> byCopy.putIfAbsent(SiteDigests.name(site, at(site.index(), file)), site));
        return List.copyOf(byCopy.values());
    }

    private BadInputException copiesDiffer(int file) {
        return unreadable(
                file,
                "the copies of " + workflow.path(file) + " at "
                        + String.join(
                                " and ", new TreeSet<>(workflow.input(file).sites()))
                        + " differ; remove one, or put the right one in the workflow's folder");
    }

    /** Learns the version of every input from this number on, each where it lies; once the run is cancelled, no more of them. */
    Map<Integer, Version> identifyInputs(int firstFile, Digests digests, BooleanSupplier cancelled)
            throws IOException, InterruptedException {
        Map<Integer, Version> versions = new ConcurrentHashMap<>(foreseen(firstFile));
        Map<Boolean, List<Integer>> near = IntStream.range(firstFile, workflow.fileCount())
                .filter(file -> workflow.producer(file) == Workflow.NO_TASK
                        && !workflow.isSourceLayer(file)
                        && !versions.containsKey(file))
                .boxed()
                .collect(Collectors.partitioningBy(file -> workflow.isUri(file)
                        ? isDownloaded(file)
                        : workflow.input(file).atHome()));
        versions.putAll(requireNonNull(near.get(true)).parallelStream()
                .filter(file -> !cancelled.getAsBoolean())
                .collect(Collectors.toMap(file -> file, file -> identify(digests, file))));
        List<Integer> far = new ArrayList<>(requireNonNull(near.get(false)));
        for (int turn = 0; !far.isEmpty() && !cancelled.getAsBoolean(); turn++) {
            ListMultimap<Site, Integer> shares = MultimapBuilder.treeKeys(Comparator.comparing(Site::index))
                    .arrayListValues()
                    .build();
            for (int file : far) {
                List<Site> witnesses = witnesses(file);
                if (turn >= witnesses.size()) {
                    throw unreadable(file, workflow.path(file) + " is neither here nor on any site's login host");
                }
                (turn == 0 ? firstWitnesses(file) : List.of(witnesses.get(turn)))
                        .forEach(site -> shares.put(site, file));
            }
            List<Site> sites = List.copyOf(shares.keySet());
            List<Map<Integer, Version>> found =
                    ParallelCalls.forAll(sites, site -> identifyAt(site, shares.get(site), digests, cancelled));
            found.forEach(copies -> copies.forEach((file, version) -> {
                Version first = versions.putIfAbsent(file, version);
                if (first != null && !first.digest().equals(version.digest())) {
                    throw copiesDiffer(file);
                }
            }));
            far.removeIf(versions::containsKey);
        }
        return versions;
    }

    /** Of the inputs from this number on, those that were identified before the run went to a site. */
    private Map<Integer, Version> foreseen(int firstFile) {
        Map<Integer, Version> versions = new HashMap<>();
        if (settings.resumption() != null) {
            settings.resumption()
                    .baseline()
                    .foreseenInputs()
                    .forEach((path, version) -> workflow.findFile(path).stream()
                            .filter(file -> file >= firstFile && workflow.producer(file) == Workflow.NO_TASK)
                            .forEach(file -> versions.put(file, version)));
        }
        return versions;
    }

    private Map<Integer, Version> identifyAt(
            Site site, Collection<Integer> files, Digests digests, BooleanSupplier cancelled)
            throws IOException, InterruptedException {
        SiteDigests there = new SiteDigests(remoteSites, site, digests);
        Map<Integer, Version> versions = new HashMap<>();
        // Each node has its own absolute inputs, and a query's URIs must be of one server.
        for (List<Integer> group : files.stream()
                .collect(Collectors.groupingBy(file -> serverOf(site, file)))
                .values()) {
            Map<String, int[]> holders = new HashMap<>();
            group.forEach(file -> holders.put(at(site.index(), file), problem.nodesHolding(file)));
            try {
                Map<String, Version> found = workflow.isAbsoluteInput(group.get(0))
                        ? there.identify(holders.keySet(), cancelled)
                        : there.identifyOnNodes(holders, cancelled);
                group.forEach(file -> Optional.ofNullable(found.get(at(site.index(), file)))
                        .ifPresent(version -> versions.put(file, version)));
            } catch (AccessDeniedException e) {
                throw new BadInputException("cannot read an input: " + Trees.describe(e));
            }
        }
        return versions;
    }

    private String serverOf(Site site, int file) {
        return workflow.isUri(file)
                ? Uris.server(workflow.path(file))
                : workflow.isAbsoluteInput(file) ? "/" : site.name();
    }

    /** What lies in the workflow's folder at the paths of some results. One that cannot be read counts as absent. */
    Map<Integer, FoundResult> identifyResults(Digests digests, IntPredicate which) {
        Map<Integer, FoundResult> found = new ConcurrentHashMap<>();
        Stream.concat(
                        problem.results().files().stream(),
                        workflow.awaitedFiles().boxed())
                .filter(file -> problem.results().comesHome(file) && which.test(file))
                .parallel()
                .forEach(file -> {
                    String path = workflow.path(file);
                    try {
                        found.put(
                                file,
                                new FoundResult(
                                        digests.identifyWhole(Path.of(at(platform.home(), file)))
                                                .digest(),
                                        deliveredDigests.get(path)));
                    } catch (IOException e) {
                        // It is delivered again, and whatever is in the way is set aside.
                    }
                });
        return found;
    }

    private Version identify(Digests digests, int file) {
        try {
            return workflow.isUri(file)
                    ? downloads.identify(workflow.path(file), digests)
                    : digests.identify(Path.of(reference(file)));
        } catch (IOException e) {
            throw unreadable(file, Trees.describe(e));
        }
    }

    private BadInputException unreadable(int file, String cause) {
        Task reader = workflow.task(workflow.readers(file)[0]);
        return new BadInputException(reader.location(), "cannot read an input of task " + reader.id() + ": " + cause);
    }
}
