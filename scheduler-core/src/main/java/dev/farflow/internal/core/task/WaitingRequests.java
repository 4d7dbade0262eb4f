package dev.farflow.internal.core.task;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.ReplicaRequest;
import dev.farflow.internal.core.replica.TransferScheduler;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The requests for files that only a node which is yet to join can send or receive. They keep the run from ending. */
public final class WaitingRequests {
    private final ReplicaCatalog catalog;
    private final TransferScheduler transfers;
    /** By the site of the node. */
    private final Map<Integer, Set<ReplicaRequest>> requests = new TreeMap<>();

    private final Set<Integer> wantedStores = new TreeSet<>();

    public WaitingRequests(ReplicaCatalog catalog, TransferScheduler transfers) {
        this.catalog = catalog;
        this.transfers = transfers;
    }

    void add(int site, ReplicaRequest request) {
        requests.computeIfAbsent(site, unused -> new LinkedHashSet<>()).add(request);
    }

    /** For a file that only this store's node can tell whether it has. */
    void addForNode(StoreSpec store, ReplicaRequest request) {
        add(store.site(), request);
        wantedStores.add(store.id());
    }

    /** The stores whose nodes are wanted for their files, whether or not there is work for them. */
    public Set<Integer> wantedStores(Cluster cluster) {
        wantedStores.removeIf(store -> !requireNonNull(cluster.poolOf(store)).isUntried(store));
        return Collections.unmodifiableSet(wantedStores);
    }

    /** For when the site's nodes have changed. The requests that still wait are added again. */
    public void review(int site) {
        Set<ReplicaRequest> waited = requests.remove(site);
        if (waited != null) {
            waited.stream().mapToInt(ReplicaRequest::file).distinct().forEach(transfers::review);
        }
    }

    /** For when a site has gained its first node or lost its last, which changes what any request can count on. */
    public void reviewAll() {
        requests.clear();
        transfers.reviewAll();
    }

    public boolean isEmpty() {
        for (Set<ReplicaRequest> waiting : requests.values()) {
            for (Iterator<ReplicaRequest> next = waiting.iterator(); next.hasNext(); next.remove()) {
                ReplicaRequest request = next.next();
                if (request.requester().isLive() && !request.isSatisfied(catalog)) {
                    return false;
                }
            }
        }
        return true;
    }
}
