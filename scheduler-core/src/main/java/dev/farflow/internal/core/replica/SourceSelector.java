package dev.farflow.internal.core.replica;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.site.Network;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses the site, the store and the node from which a file is copied. */
record SourceSelector(TaskGraph graph, Cluster cluster, ReplicaCatalog catalog) {
    /** A site that made the file or held it at the start, by the fastest link. After each fault, the next choice. */
    int site(int file, int to, int faults) {
        Network network = cluster.topology().network();
        List<Integer> sites = IntStream.range(0, cluster.topology().siteCount())
                .filter(site -> catalog.isAtSite(file, site) && graph.file(file).mayGo(site, to))
                .boxed()
                .sorted(Comparator.comparing((Integer site) -> !SiteSets.contains(catalog.nativeSites(file), site))
                        .thenComparing(site -> -network.link(site, to).bytesPerSecond()))
                .toList();
        return sites.get(faults % sites.size());
    }

    /**
     * A store from which the transfer can read. A file system that keeps the file on the receiver's own disk comes
     * first, and then live nodes' stores, which take turns.
     */
    Optional<StoreSpec> store(Transfer transfer, long turn) {
        List<StoreSpec> holders = catalog.holders(transfer.file)
                .filter(cluster::isReachable)
                .mapToObj(cluster::store)
                .filter(store -> store.site() == transfer.fromSite)
                .toList();
        List<StoreSpec> served = holders.stream()
                .filter(store -> cluster.nodeOn(store.id()) != null)
                .toList();
        boolean withinSite = transfer.kind == Transfer.Kind.WITHIN_SITE;
        Optional<StoreSpec> durable = holders.stream()
                .filter(store -> cluster.nodeOn(store.id()) == null)
                .filter(store -> withinSite || (transfer.crossesSites() && store.isUsers()))
                .findFirst();
        if (served.isEmpty()
                || (durable.isPresent() && withinSite && catalog.liesOn(transfer.file, transfer.receiver.spec()))) {
            return durable;
        }
        return Optional.of(served.get((int) (turn % served.size())));
    }

    /** The order that starts a transfer now. Empty if its source or its receiver has gone, or it has nothing to do. */
    Optional<Action.Copy> order(Transfer transfer, ReplicaRequest purpose, long id, double now) {
        StoreSpec from = store(transfer, id).orElse(null);
        if (from == null) {
            return Optional.empty();
        }
        ClusterNode holder = cluster.nodeOn(from.id());
        ClusterNode receiver = switch (transfer.kind) {
            case BETWEEN_SITES -> receiverOfInput(transfer, purpose, now);
            case WITHIN_SITE -> transfer.receiver;
            case DELIVERY -> transfer.crossesSites() ? cluster.copier(purpose.site(), id) : holder;
        };
        if (receiver == null || !receiver.isLive()) {
            return Optional.empty();
        }
        StoreSpec to = transfer.kind == Transfer.Kind.DELIVERY
                ? purpose.store()
                : receiver.spec().store();
        if (transfer.kind != Transfer.Kind.DELIVERY && catalog.isIn(transfer.file, to.id())) {
            return Optional.empty();
        }
        transfer.receiver = receiver;
        ClusterNode sender =
                holder != null ? holder : transfer.crossesSites() ? reader(transfer.file, from.site(), id) : receiver;
        return Optional.of(
                new Action.Copy(id, receiver.spec(), sender.spec(), transfer.file, transfer.version, from, to));
    }

    /** A file that would arrive after the node's job has ended goes to the node that outlasts the jobs. */
    private @Nullable ClusterNode receiverOfInput(Transfer transfer, ReplicaRequest purpose, double now) {
        ClusterNode node = cluster.copierNear(purpose.store());
        if (node == null || (purpose.scope() == ReplicaRequest.Scope.SITE && !cluster.hasWorker(purpose.site()))) {
            return null;
        }
        double seconds = cluster.topology()
                .network()
                .link(transfer.fromSite, purpose.site())
                .secondsFor(transfer.version.bytes());
        return seconds > node.secondsLeft(now)
                ? Objects.requireNonNullElse(cluster.server(purpose.site()), node)
                : node;
    }

    /** The node that reads a file from its site's file system, to send it: if possible, one whose own disk has it. */
    private ClusterNode reader(int file, int site, long turn) {
        return catalog.hosts(file).stream()
                .filter(host -> host.site() == site)
                .flatMap(host -> cluster.activeOn(host).stream())
                .min(Comparator.comparing(node -> node.spec().id()))
                .orElseGet(() -> requireNonNull(cluster.copier(site, turn)));
    }
}
