package dev.farflow.internal.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.format.UriFiles;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.rpc.Threads;
import dev.farflow.internal.runtime.FileProbe;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.InputFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that URIs name, without reading them, and who is to read them. A server that sites name as their
 * storage or data is read by those sites alone. Any other is read by each remote site that can reach it, and by this
 * machine. A site is visited only when it is first needed.
 */
final class UriResolver implements UriFiles, AutoCloseable {
    /** A site with no way out may drop packets instead of refusing, and is not worth a longer wait. */
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(10);

    private final Platform platform;
    private final StateFolder state;
    private final Map<Integer, RemoteSites> visits = new ConcurrentHashMap<>();

    private final @Nullable RemoteSites ofRun;

    /** Given a run's connections, it visits no site. */
    UriResolver(Platform platform, StateFolder state, @Nullable RemoteSites ofRun) {
        this.ofRun = ofRun;
        this.platform = platform;
        this.state = state;
    }

    @Override
    public List<String> list(String directoryUri) {
        List<String> uris = List.of(directoryUri);
        List<Site> owners = owners(uris);
        Stream<Rpc.FileStatus> entries = owners.isEmpty()
                ? askAnyone(Rpc.FileQuery.Kind.LIST, uris).files().stream()
                : owners.stream().flatMap(site -> query(site, Rpc.FileQuery.Kind.LIST, uris).stream());
        return entries.map(Rpc.FileStatus::getAddress).distinct().sorted().toList();
    }

    @Override
    public Map<String, InputFile> find(Collection<String> uris) {
        List<Site> owners = owners(uris);
        Map<String, InputFile> files = new HashMap<>();
        for (Site site : owners) {
            ofRightKind(query(site, Rpc.FileQuery.Kind.DESCRIBE, uris))
                    .forEach(found -> files.merge(found.getAddress(), at(site, found), this::nearer));
        }
        if (owners.isEmpty() && !uris.isEmpty()) {
            Answer answer = askAnyone(Rpc.FileQuery.Kind.DESCRIBE, uris);
            // Without a stamp, a server may give each reader something else, so only one copy is taken.
            Set<String> readers = answer.files().stream()
                    .filter(found -> !found.getStamp().isEmpty())
                    .findFirst()
                    .map(this::sitesThatSee)
                    .orElse(Set.of());
            ofRightKind(answer.files())
                    .forEach(found -> files.put(found.getAddress(), readBy(readers, found, answer.site())));
        }
        return files;
    }

    private static InputFile readBy(Set<String> readers, Rpc.FileStatus found, @Nullable Site witness) {
        Set<String> sites = new HashSet<>(found.getStamp().isEmpty() ? Set.of() : readers);
        if (witness != null) {
            sites.add(witness.name());
        }
        return new InputFile(found.getBytes(), witness == null, Set.copyOf(sites));
    }

    private static InputFile at(Site site, Rpc.FileStatus found) {
        return new InputFile(
                found.getBytes(),
                false,
                Set.of(site.name()),
                found.getHostsList().stream()
                        .map(host -> site.name() + "/" + host)
                        .collect(Collectors.toSet()));
    }

    /** Merges two sites' answers. A site with no replica on its nodes would read across the wide area, so it counts only if neither has one. */
    private InputFile nearer(InputFile one, InputFile other) {
        if (isOnANode(one) != isOnANode(other)) {
            return isOnANode(one) ? one : other;
        }
        return new InputFile(
                one.bytes(),
                false,
                Set.copyOf(Sets.union(one.sites(), other.sites())),
                Set.copyOf(Sets.union(one.hosts(), other.hosts())));
    }

    private boolean isOnANode(InputFile file) {
        return file.hosts().stream().anyMatch(host -> platform.nodeOn(host).isPresent());
    }

    /** The sites that name the server of these URIs. They are parsed here, so that a malformed one is reported as bad input. */
    private List<Site> owners(Collection<String> uris) {
        try {
            return uris.stream().map(Address::parse).toList().stream()
                    .findFirst()
                    .map(platform::sitesWithServerOf)
                    .orElse(List.of());
        } catch (IllegalArgumentException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }

    /** The site is null for this machine. */
    private record Answer(@Nullable Site site, List<Rpc.FileStatus> files) {}

    /** Asks this machine and, if that fails, as it does without the keys to a bucket, the remote sites in turn. */
    private Answer askAnyone(Rpc.FileQuery.Kind kind, Collection<String> uris) {
        try {
            return new Answer(null, query(null, kind, uris));
        } catch (BadInputException atHome) {
            for (Site site : candidates(uris.iterator().next())) {
                try {
                    return new Answer(site, query(site, kind, uris));
                } catch (BadInputException e) {
                    atHome.addSuppressed(e);
                }
            }
            throw atHome;
        }
    }

    private List<Site> candidates(String uri) {
        return Platform.meansTheSameEverywhere(Address.parse(uri))
                ? platform.sites().stream()
                        .filter(site -> site.remote() && site.slots() > 0)
                        .toList()
                : List.of();
    }

    /** One file speaks for its server. A node that turns out not to reach it after all gets its files from another site. */
    private Set<String> sitesThatSee(Rpc.FileStatus sample) {
        try {
            List<Site> sites = candidates(sample.getAddress());
            List<Boolean> sees = ParallelCalls.forAll(sites, site -> sees(site, sample));
            return IntStream.range(0, sites.size())
                    .filter(sees::get)
                    .mapToObj(i -> sites.get(i).name())
                    .collect(Collectors.toSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    private boolean sees(Site site, Rpc.FileStatus sample) throws InterruptedException {
        try {
            RemoteSites visit = visit(site);
            return Threads.POOL
                    .submit(() -> visit.queryFiles(site, Rpc.FileQuery.Kind.DESCRIBE, List.of(sample.getAddress())))
                    .get(PROBE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                    .contains(sample);
        } catch (IOException | ExecutionException | TimeoutException e) {
            return false;
        }
    }

    private static Stream<Rpc.FileStatus> ofRightKind(List<Rpc.FileStatus> files) {
        return files.stream()
                .filter(found -> found.getDirectory() == found.getAddress().endsWith("/"));
    }

    private List<Rpc.FileStatus> query(@Nullable Site site, Rpc.FileQuery.Kind kind, Collection<String> uris) {
        if ((site == null || !site.remote()) && ofRun != null && ofRun.isAtSite()) {
            throw new BadInputException("no site can read " + uris.iterator().next());
        }
        try {
            return site != null && site.remote()
                    ? visit(site).queryFiles(site, kind, uris)
                    : FileProbe.query(kind, uris);
        } catch (IOException e) {
            throw new BadInputException(Trees.describe(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    /** No two threads ask for the same site. */
    private RemoteSites visit(Site site) throws IOException, InterruptedException {
        RemoteSites remoteSites = ofRun == null ? visits.get(site.index()) : ofRun;
        if (remoteSites == null) {
            remoteSites = new RemoteSites(platform, SiteWatcher.NONE);
            visits.put(site.index(), remoteSites);
            SiteException failure =
                    remoteSites.visit(state, List.of(site), false).get(site.index());
            if (failure != null) {
                requireNonNull(visits.remove(site.index())).close();
                throw failure;
            }
        }
        return remoteSites;
    }

    @Override
    public void close() throws IOException {
        for (RemoteSites remoteSites : visits.values()) {
            remoteSites.close();
        }
    }
}
