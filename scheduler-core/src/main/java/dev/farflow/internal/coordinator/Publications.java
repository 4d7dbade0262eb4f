package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.reuse.FoundResult;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.PublicationTable;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Results;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteDigests;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.storage.Address;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The places at which this run's results are published: their addresses, what lies there, and what Farflow put there. */
final class Publications {
    private Problem problem;
    private final PlatformModel model;
    private final RemoteSites remoteSites;
    private final Digests digests;

    /** By store, the place's URI or absolute path. */
    private final Map<Integer, String> roots = new HashMap<>();

    /** By {@link #place}, the versions that Farflow has put there or has set out to. */
    private final SetMultimap<String, PublicationTable.Row> recorded = HashMultimap.create();

    /** The places at which this run found somebody else's file. If that has the right content, it stands, and stays theirs. */
    private final Set<String> foreignPlaces = new HashSet<>();

    Publications(
            Problem problem, PlatformModel model, RemoteSites remoteSites, @Nullable Journal journal, Digests digests)
            throws IOException, InterruptedException {
        this.problem = problem;
        this.model = model;
        this.remoteSites = remoteSites;
        this.digests = digests;
        if (!problem.platform().publications().isEmpty()) {
            PublicationTable.read(journal).forEach(row -> recorded.put(place(row.site(), row.address()), row));
        }
        follow(problem);
    }

    /** Finds the places to which this workflow's results go. */
    void follow(Problem grown) throws IOException, InterruptedException {
        problem = grown;
        for (Results.Target target : filesByTarget(0).keySet()) {
            String place = problem.platform().publications().get(target.entry()).place();
            for (int store : Iterables.filter(model.publicStores(target), one -> !roots.containsKey(one))) {
                roots.put(
                        store,
                        siteOf(store).remote() && !Address.isUri(place)
                                ? remoteSites
                                        .queryFiles(siteOf(store), Rpc.FileQuery.Kind.RESOLVE, List.of(place))
                                        .get(0)
                                        .getAddress()
                                : place);
            }
        }
    }

    private ListMultimap<Results.Target, Integer> filesByTarget(int firstFile) {
        ListMultimap<Results.Target, Integer> files = LinkedListMultimap.create();
        problem.results().files().stream()
                .filter(file -> file >= firstFile)
                .forEach(file -> problem.results().targets(file).forEach(target -> files.put(target, file)));
        return files;
    }

    private Site siteOf(int store) {
        return problem.platform().site(model.stores().get(store).site());
    }

    /** The URI or absolute path of the file in one of the stores for publishing. */
    String address(int file, int store) {
        return Address.parse(requireNonNull(roots.get(store)))
                .resolve(problem.workflow().path(file))
                .toString();
    }

    /** The address as the user would write it, which is the same whichever site writes to a URI. */
    private static String place(String site, String address) {
        return Address.isUri(address) ? address : site + ":" + address;
    }

    private String place(int file, int store) {
        return place(siteOf(store).name(), address(file, store));
    }

    /**
     * By file from this number on and by store, what lies at the places now. Nothing is read that has not changed since it was published.
     *
     * @param warnings told of each file that is in the way, since its task may take long to find that out
     */
    Map<Integer, Map<Integer, FoundResult>> identify(
            int firstFile, BooleanSupplier cancelled, Consumer<String> warnings)
            throws IOException, InterruptedException {
        Map<Integer, Map<Integer, FoundResult>> found = new HashMap<>();
        List<String> foreign = new ArrayList<>();
        for (Map.Entry<Results.Target, Collection<Integer>> target :
                filesByTarget(firstFile).asMap().entrySet()) {
            int store = storeThatAnswers(
                    model.publicStores(target.getKey()),
                    target.getValue().iterator().next());
            Map<String, Integer> files = Maps.uniqueIndex(target.getValue(), file -> address(file, store));
            new SiteDigests(remoteSites, siteOf(store), digests)
                    .identify(files.keySet(), cancelled)
                    .forEach((address, version) -> {
                        int file = requireNonNull(files.get(address));
                        Set<PublicationTable.Row> rows = recorded.get(place(file, store));
                        found.computeIfAbsent(file, unused -> new HashMap<>())
                                .put(store, judge(version.digest(), rows));
                        if (rows.stream().noneMatch(row -> row.digest().equals(version.digest()))) {
                            foreignPlaces.add(place(file, store));
                        }
                        if (rows.isEmpty()) {
                            foreign.add(place(file, store));
                        }
                    });
        }
        if (!foreign.isEmpty()) {
            warnings.accept(
                    foreign.get(0) + (foreign.size() > 1 ? " and " + (foreign.size() - 1) + " more are" : " is")
                            + " there already, and not from a recorded run. A result that differs from such a file will not be published");
        }
        return found;
    }

    private static FoundResult judge(String digest, Set<PublicationTable.Row> rows) {
        FoundResult found = new FoundResult(
                digest,
                rows.stream()
                        .filter(PublicationTable.Row::done)
                        .map(PublicationTable.Row::digest)
                        .findFirst()
                        .orElse(null));
        return rows.stream().anyMatch(row -> row.digest().equals(digest)) ? found.writtenByATask() : found;
    }

    /** The site that published the file before, since it has the file's stamp. Otherwise, the first site that can tell. */
    private int storeThatAnswers(List<Integer> stores, int file) throws IOException, InterruptedException {
        Optional<Integer> earlier = stores.stream()
                .filter(store -> stores.size() == 1
                        || recorded.get(place(file, store)).stream()
                                .anyMatch(row -> row.done()
                                        && row.site().equals(siteOf(store).name())))
                .findFirst();
        if (earlier.isPresent()) {
            return earlier.get();
        }
        return ParallelCalls.firstOf(stores, store -> {
            remoteSites.queryFiles(siteOf(store), Rpc.FileQuery.Kind.DESCRIBE, List.of(address(file, store)));
            return store;
        });
    }

    Wire.Destination.Builder destination(int file, int store) {
        String address = address(file, store);
        return Wire.Destination.newBuilder()
                .setPath(address)
                .setPublish(true)
                .setKnown(new SiteDigests(remoteSites, siteOf(store), digests).lastKnown(address))
                .addAllReplaces(recorded.get(place(file, store)).stream()
                        .map(PublicationTable.Row::digest)
                        .toList());
    }

    /** Notes the entry, and returns its row for the journal, if it gets one. */
    Optional<PublicationTable.Row> record(Action.RecordPublication entry) {
        int store = entry.place().id();
        PublicationTable.Row row = new PublicationTable.Row(
                address(entry.file(), store),
                siteOf(store).name(),
                entry.version().digest(),
                problem.workflow().path(entry.file()),
                entry.done());
        if (entry.done()) {
            recorded.removeAll(place(entry.file(), store));
        }
        recorded.put(place(entry.file(), store), row);
        return foreignPlaces.contains(place(entry.file(), store)) ? Optional.empty() : Optional.of(row);
    }

    /** Where the results lie that this run or an earlier one has published in their present versions. */
    List<RunReport.Published> published(IntFunction<Optional<Version>> versions) {
        List<RunReport.Published> published = new ArrayList<>();
        filesByTarget(0).forEach((target, file) -> {
            String place = place(file, model.publicStores(target).get(0));
            String digest = versions.apply(file).map(Version::digest).orElse("");
            if (recorded.get(place).stream()
                    .anyMatch(row -> row.done() && row.digest().equals(digest))) {
                published.add(new RunReport.Published(problem.workflow().path(file), place));
            }
        });
        return published;
    }
}
