package dev.farflow.internal.core.task;

import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.plan.SiteSets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Chooses the site for a task that is ready, and the store whose node it prefers. It keeps to the plan while it can. */
public record NodeSelector(
        TaskGraph graph,
        Cluster cluster,
        ReplicaCatalog catalog,
        Dispatcher dispatcher,
        FetchPolicy fetching,
        Durations durations) {
    /** The store may have no node now. Null if no site has or can get a node that could take the instance. */
    @Nullable
    StoreSpec storeFor(TaskInstance instance) {
        StoreSpec holder = graph.staysWithInput(instance.task()) && !instance.sentAway ? holderOfInput(instance) : null;
        if (holder != null) {
            return holder;
        }
        return !fetching.isOnDemand() && isServed(instance, instance.site())
                ? instance.store()
                : atSiteWithMostInput(instance);
    }

    /**
     * On demand, an idle site may take the instance unless fetching the further inputs would take longer than running
     * it. That limit is waived while its time is only a guess, or its own site has no slot.
     */
    Offer offerOf(TaskInstance instance) {
        int task = instance.task();
        int own = instance.site();
        long others = graph.allowedSites(task) & ~SiteSets.only(own);
        if (!fetching.isOnDemand() || graph.staysWithInput(task) || instance.leadsGang() || others == 0) {
            return Offer.NONE;
        }
        double seconds = cluster.activeSlots(own) == 0
                ? Double.POSITIVE_INFINITY
                : durations.known(instance, own).orElse(Double.POSITIVE_INFINITY);
        long here = catalog.bytesAt(task, own);
        long takers = 0;
        boolean indifferent = true;
        for (long left = others; left != 0; left = SiteSets.rest(left)) {
            int site = SiteSets.first(left);
            long further = here - catalog.bytesAt(task, site);
            indifferent &= further <= 0;
            if (further / cluster.topology().network().link(own, site).bytesPerSecond() <= seconds) {
                takers |= SiteSets.only(site);
            }
        }
        return new Offer(takers, indifferent);
    }

    private StoreSpec storeAt(int site, TaskInstance instance) {
        ClusterNode worker = cluster.worker(site, instance.number(), instance.demand());
        return worker == null ? anyStoreAt(site) : worker.spec().store();
    }

    /** It waits for a node there if need be, since anywhere else its whole input would have to travel. */
    private @Nullable StoreSpec holderOfInput(TaskInstance instance) {
        return catalog.holders(graph.firstInput(instance.task()))
                .mapToObj(cluster::store)
                .filter(store -> graph.mayRunAt(instance.task(), store.site()) && isServed(instance, store.site()))
                .min(Comparator.comparing(store -> store.site() != instance.site()))
                .map(store -> store.site() == instance.site() ? instance.store() : storeAt(store.site(), instance))
                .orElse(null);
    }

    /** A local site has nodes but no pools, and a batch site may have only pools. */
    boolean isServed(TaskInstance instance, int site) {
        return cluster.serves(site, instance.demand(), durations.required(instance, site));
    }

    Failure whyNone(TaskInstance instance) {
        String id = graph.task(instance.task()).id();
        int site = instance.site();
        return Failure.ofTask(
                Failure.Kind.SYSTEM,
                "task " + id + " cannot run: "
                        + (cluster.serves(site, instance.demand(), 0)
                                ? "it needs more than the time limit of the jobs that fit it at site "
                                        + cluster.topology().name(site) + "; give them more time"
                                : "every node that could take it is lost" + cluster.lastLoss(site)),
                id);
    }

    /** Prefers a site with a node that takes work. The instance's own site wins a tie. */
    private @Nullable StoreSpec atSiteWithMostInput(TaskInstance instance) {
        int siteCount = cluster.topology().siteCount();
        StoreSpec best = null;
        long most = Long.MIN_VALUE;
        for (int step = -1; step < siteCount; step++) {
            int site = step < 0 ? instance.site() : (instance.number() + step) % siteCount;
            if (graph.mayRunAt(instance.task(), site) && isServed(instance, site)) {
                ClusterNode own = step < 0 ? cluster.nodeOn(instance.store().id()) : null;
                ClusterNode node = own != null && own.isActive() && own.fits(instance.demand())
                        ? own
                        : cluster.worker(site, instance.number(), instance.demand());
                boolean promising = node == null ? fetching.isOnDemand() : dispatcher.takesWork(node);
                long bytes = promising ? catalog.bytesAt(instance.task(), site) : -1;
                if (bytes > most) {
                    most = bytes;
                    best = node == null ? anyStoreAt(site) : node.spec().store();
                }
            }
        }
        return best;
    }

    private StoreSpec anyStoreAt(int site) {
        return cluster.store(cluster.poolsAt(site).get(0).spec().stores().get(0));
    }

    /** The store of the site's node that holds most of the task's input. The instance's own wins a tie. */
    StoreSpec withMostInput(TaskInstance instance) {
        int site = instance.site();
        List<ClusterNode> workers = cluster.workersAt(site);
        if (workers.size() <= 1) {
            return workers.isEmpty() ? instance.store() : workers.get(0).spec().store();
        }
        Map<Integer, Long> bytes = new TreeMap<>();
        for (int file : graph.reads(instance.task())) {
            long size = catalog.version(file).bytes();
            catalog.holders(file).forEach(store -> bytes.merge(store, size, Long::sum));
            // A node on which the site's file system keeps an input loads it from its own disk.
            for (Host host : catalog.hosts(file)) {
                cluster.activeOn(host).stream()
                        .filter(node -> !catalog.isIn(file, node.store()))
                        .forEach(node -> bytes.merge(node.store(), size, Long::sum));
            }
        }
        bytes.keySet().removeIf(store -> {
            ClusterNode node = cluster.nodeOn(store);
            return node == null || node.site() != site || !node.isActive() || !node.fits(instance.demand());
        });
        int best = instance.store().id();
        for (Map.Entry<Integer, Long> held : bytes.entrySet()) {
            if (held.getValue() > bytes.getOrDefault(best, 0L)) {
                best = held.getKey();
            }
        }
        return cluster.store(best);
    }
}
