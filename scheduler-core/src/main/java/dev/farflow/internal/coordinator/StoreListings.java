package dev.farflow.internal.coordinator;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.ReplicaKey;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.session.SiteStores;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.SiteStorage;
import dev.farflow.internal.storage.Address;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the nodes' stores and the sites' storage hold when a run begins. */
final class StoreListings {
    private final List<Node> nodes;
    private final List<Rpc.ReplicaList> ofNodes = new ArrayList<>();
    private final List<Rpc.ReplicaList> ofStorages;
    private final BitSet seenFromLoginHost = new BitSet();

    StoreListings(SiteStores stores) throws IOException, InterruptedException {
        nodes = stores.platform().nodes();
        for (Site site : stores.platform().sites()) {
            // With a storage of another kind, a node reads from that, and not from the stores of others.
            boolean linksStores = site.hasQueuedNodes()
                    && SiteStorage.of(site).map(Address::isMounted).orElse(true);
            Map<Integer, Rpc.ReplicaList> seen =
                    linksStores ? stores.remoteSites().listStores(site) : Map.of();
            for (Node node : site.allNodes()) {
                Optional<Rpc.Hello> hello = stores.remoteSites().hello(node);
                seenFromLoginHost.set(node.index(), hello.isEmpty() && seen.containsKey(node.index()));
                ofNodes.add(
                        node.remote()
                                ? hello.map(Rpc.Hello::getReplicas)
                                        .orElse(seen.getOrDefault(node.index(), Rpc.ReplicaList.getDefaultInstance()))
                                : stores.ofNode(node, Rpc.StoreRequest.newBuilder()));
            }
        }
        ofStorages = ParallelCalls.forAll(
                stores.platform().sites(), site -> stores.ofStorage(site, Rpc.StoreRequest.newBuilder()));
    }

    /** Whether the store is that of a batch node which is not there, and lies on a disk that the site shares. */
    boolean isSeenFromLoginHost(int store) {
        return seenFromLoginHost.get(store);
    }

    Rpc.ReplicaList ofNode(int node) {
        return ofNodes.get(node);
    }

    Rpc.ReplicaList ofStorage(int site) {
        return ofStorages.get(site);
    }

    /** The set of the sites that hold this version of a file. */
    long sitesWith(String path, Version version) {
        String key = ReplicaKey.of(path, version);
        long sites = 0;
        for (Node node : nodes) {
            if (ofNode(node.index()).containsSizes(key)
                    || ofStorage(node.site()).containsSizes(key)) {
                sites |= SiteSets.only(node.site());
            }
        }
        return sites;
    }
}
