package dev.farflow.internal.history.inventory;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.PublicationTable;
import dev.farflow.internal.journal.RecordedOutput;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.provider.CoordinatorInstaller;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteDigests;
import dev.farflow.internal.session.SiteStores;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.SiteStorage;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.workflow.Uris;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What {@code farflow clean} would remove from remote nodes' stores, and from the sites' storage. Closing it ends the visits. */
public final class SiteCleanup implements AutoCloseable {
    /** A node's store or, with no node, the site's storage. */
    private record Listed(
            SiteStores stores, Site site, @Nullable Node node, Rpc.ReplicaList held) {
        Map<String, Long> sizes() {
            return held.getSizesMap();
        }
    }

    private final List<RecordedSites.Visit> visits = new CopyOnWriteArrayList<>();
    private final Map<String, SiteStores> storesBySite = new ConcurrentHashMap<>();

    /** By all that tells one store from another, since several sites files may name the same. */
    private final Map<List<Object>, Listed> listings = new ConcurrentHashMap<>();

    private final List<String> obstacles = new CopyOnWriteArrayList<>();
    private Set<String> keptKeys = Set.of();

    /** Visits and lists the sites. One that cannot be reached is left out, and is among the {@link #obstacles}. */
    public void add(RecordedSites sites) throws IOException, InterruptedException {
        sites.obstacle().ifPresent(obstacles::add);
        List<Site> all = sites.platform().map(Platform::sites).orElse(List.of());
        ParallelCalls.runAll(all, site -> {
            try {
                add(site, sites.visit(site));
            } catch (IOException e) {
                obstacles.add(Trees.describe(e));
            }
        });
    }

    private void add(Site site, RecordedSites.Visit visit) throws IOException, InterruptedException {
        visits.add(visit);
        SiteStores stores = visit.stores();
        storesBySite.putIfAbsent(site.name(), stores);
        String where = Arrays.asList(
                        site.name(),
                        site.access() == null ? null : site.access().ssh(),
                        site.storage())
                .toString();
        for (Node node : site.remote() ? site.allNodes() : List.<Node>of()) {
            listings.putIfAbsent(
                    List.of(where, String.valueOf(site.scratch()), node.name()),
                    new Listed(
                            stores,
                            site,
                            node,
                            stores.ofNode(node, Rpc.StoreRequest.newBuilder().setListFolders(true))));
        }
        // The journal knows the stores on a local site's mounted storage.
        if (site.remote()
                || SiteStorage.of(site).filter(storage -> !storage.isMounted()).isPresent()) {
            listings.putIfAbsent(
                    List.of(where),
                    new Listed(stores, site, null, stores.ofStorage(site, Rpc.StoreRequest.newBuilder())));
        }
    }

    /** Why some sites are left as they are. */
    public List<String> obstacles() {
        return obstacles;
    }

    void keep(Set<String> keys) {
        keptKeys = keys;
    }

    boolean holds(String key) {
        return listings.values().stream().anyMatch(listed -> listed.sizes().containsKey(key));
    }

    /** The paths of those results that a published copy still has, digest and all. */
    Set<String> stillPublished(List<PublicationTable.Row> rows, Map<String, RecordedOutput> results, Digests digests) {
        Set<String> paths = new HashSet<>();
        Map<List<String>, List<PublicationTable.Row>> byServer = rows.stream()
                .filter(row -> results.containsKey(row.path()) && storesBySite.containsKey(row.site()))
                .collect(Collectors.groupingBy(
                        row -> List.of(row.site(), Address.isUri(row.address()) ? Uris.server(row.address()) : "")));
        byServer.forEach((server, there) -> {
            SiteStores stores = requireNonNull(storesBySite.get(server.get(0)));
            Site site = stores.platform().findSite(server.get(0)).orElseThrow();
            try {
                Map<String, Version> found = new SiteDigests(stores.remoteSites(), site, digests)
                        .identify(
                                there.stream()
                                        .map(PublicationTable.Row::address)
                                        .distinct()
                                        .toList(),
                                () -> false);
                for (PublicationTable.Row row : there) {
                    Version copy = found.get(row.address());
                    if (copy != null
                            && copy.digest()
                                    .equals(requireNonNull(results.get(row.path()))
                                            .version()
                                            .digest())) {
                        paths.add(row.path());
                    }
                }
            } catch (IOException e) {
                // In doubt, the store's copy is spared.
            }
        });
        return paths;
    }

    private Map<String, Long> unwanted(Listed listed) {
        return Maps.filterKeys(listed.sizes(), key -> !keptKeys.contains(key));
    }

    long bytes() {
        return listings.values().stream()
                .flatMap(listed -> unwanted(listed).values().stream())
                .mapToLong(Long::longValue)
                .sum();
    }

    /** The size of each kept folder of a failed task. */
    List<Long> folders() {
        return listings.values().stream()
                .flatMap(listed -> listed.held().getFoldersMap().values().stream())
                .toList();
    }

    boolean hasReached(String site) {
        return storesBySite.containsKey(site);
    }

    int replicas() {
        return listings.values().stream()
                .mapToInt(listed -> unwanted(listed).size())
                .sum();
    }

    /** Removes all but what is to be kept. */
    public void carryOut(boolean logsToo) throws IOException, InterruptedException {
        for (Listed listed : listings.values()) {
            Rpc.StoreRequest.Builder request = Rpc.StoreRequest.newBuilder()
                    .addAllRemove(unwanted(listed).keySet())
                    .addAllRemoveFolders(listed.held().getFoldersMap().keySet())
                    .setRemoveLogs(logsToo);
            if (listed.node() == null) {
                listed.stores().ofStorage(listed.site(), request);
                if (listed.site().remote()) {
                    RemoteSites sites = listed.stores().remoteSites();
                    CoordinatorInstaller.removeLeftovers(
                            sites.launcher(listed.site()), sites.scratchOfLoginHost(listed.site()));
                }
            } else {
                listed.stores().ofNode(listed.node(), request);
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (RecordedSites.Visit visit : visits) {
            visit.close();
        }
    }
}
