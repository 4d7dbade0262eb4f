package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import com.google.common.math.LongMath;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.PoolSpec;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.cluster.Topology;
import dev.farflow.internal.plan.Results;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Publication;
import dev.farflow.internal.site.Shape;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.SiteStorage;
import dev.farflow.internal.storage.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A sites file in the core's terms. Each node's store has the node's own number. After those come the stores for each
 * site's user files, and then those for {@code data}, {@code storage} and {@code publish}. On a mounted disk, the one
 * for {@code storage} stands for the stores of the nodes that the sites file no longer has.
 */
public final class PlatformModel {
    private final Platform platform;
    private final List<Node> nodes;
    private final List<StoreSpec> stores = new ArrayList<>();

    // By site.
    private final Map<Integer, Integer> dataStores = new HashMap<>();
    private final Map<Integer, Integer> storages = new HashMap<>();

    /** By the number of an entry under {@code publish}, and a site that may write to its place. */
    private final Table<Integer, Integer, Integer> publicStores = HashBasedTable.create();

    public PlatformModel(Platform platform) {
        this.platform = platform;
        nodes = platform.nodes();
        for (Node node : nodes) {
            boolean onSharedDisk = SiteStorage.of(platform.site(node.site()))
                    .filter(Address::isMounted)
                    .isPresent();
            stores.add(new StoreSpec(
                    node.index(), node.name(), node.site(), StoreSpec.Kind.NODE, onSharedDisk, cap(node, 1)));
        }
        platform.sites().forEach(site -> add(site.name(), site.index(), StoreSpec.Kind.USER, StoreSpec.NO_CAP));
        platform.sites().forEach(this::addDataAndStorage);
        IntStream.range(0, platform.publications().size()).forEach(this::addPublic);
    }

    private static long cap(Node node, int times) {
        return node.hasStoreCap() ? LongMath.saturatedMultiply(node.storeBytes(), times) : StoreSpec.NO_CAP;
    }

    private int add(String name, int site, StoreSpec.Kind kind, long cap) {
        stores.add(new StoreSpec(stores.size(), name, site, kind, true, cap));
        return stores.size() - 1;
    }

    /** A storage may hold as much as the stores of the site's nodes together. */
    private void addDataAndStorage(Site site) {
        if (site.hasMountedData()) {
            dataStores.put(site.index(), add(site.name(), site.index(), StoreSpec.Kind.DATA, StoreSpec.NO_CAP));
        }
        SiteStorage.of(site)
                .ifPresent(storage -> storages.put(
                        site.index(),
                        storage.isMounted()
                                ? add(site.name(), site.index(), StoreSpec.Kind.NODE, StoreSpec.NO_CAP)
                                : add(
                                        storage.toString(),
                                        site.index(),
                                        StoreSpec.Kind.STORAGE,
                                        cap(site.nodes().get(0), site.nodes().size()))));
    }

    private void addPublic(int entry) {
        Publication publication = platform.publications().get(entry);
        for (int site : publication.writers(platform)) {
            String name =
                    (publication.site().isPresent() ? platform.site(site).name() + ":" : "") + publication.place();
            publicStores.put(entry, site, add(name, site, StoreSpec.Kind.PUBLIC, StoreSpec.NO_CAP));
        }
    }

    public Topology topology(boolean resultsComeHome) {
        return new Topology(
                platform.sites().stream()
                        .map(site -> new Topology.SiteSpec(site.name(), site.speed()))
                        .toList(),
                platform.network(),
                platform.home(),
                resultsComeHome);
    }

    /** Each shape of a batch site is a pool. So is each other remote node by itself, since hosts fail one by one. */
    public List<PoolSpec> pools() {
        List<PoolSpec> pools = new ArrayList<>();
        for (Site site : platform.sites()) {
            if (site.hasQueuedNodes()) {
                site.shapes().forEach(shape -> pools.add(pool(shape, shape.job() != null)));
            }
            List<Node> hosts = site.hasQueuedNodes()
                    ? site.loginNode().stream().toList()
                    : site.access() == null ? List.of() : site.nodes();
            hosts.forEach(node -> pools.add(pool(new Shape(List.of(node)), false)));
        }
        return pools;
    }

    private static PoolSpec pool(Shape shape, boolean elastic) {
        return new PoolSpec(
                shape.nodes().get(0).site(),
                shape.nodes().stream().map(Node::index).toList(),
                shape.size(),
                shape.timeLimitSeconds(),
                elastic);
    }

    /** In order of their numbers. */
    public List<StoreSpec> stores() {
        return stores;
    }

    int userStore(int site) {
        return nodes.size() + site;
    }

    Optional<Integer> dataStore(int site) {
        return Optional.ofNullable(dataStores.get(site));
    }

    Optional<Integer> storage(int site) {
        return Optional.ofNullable(storages.get(site));
    }

    /** In the order of the target's writers. */
    List<Integer> publicStores(Results.Target target) {
        return target.writers().stream()
                .map(site -> requireNonNull(publicStores.get(target.entry(), site)))
                .toList();
    }

    /** The sites file's node of this number, under an id. The host is empty while it is not known. */
    public NodeSpec node(int id, int number, String host) {
        Node node = nodes.get(number);
        return new NodeSpec(
                id,
                node.name(),
                stores.get(number),
                Stream.of(node.name(), host)
                        .filter(name -> !name.isEmpty())
                        .map(name -> new Host(node.site(), name))
                        .collect(Collectors.toUnmodifiableSet()),
                node.slots(),
                node.memoryBytes(),
                node.resources(),
                node.remote(),
                NodeSpec.NEVER);
    }
}
