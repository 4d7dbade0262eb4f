package dev.farflow.internal.core.task;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.ReplicaRequest;
import dev.farflow.internal.core.replica.TransferScheduler;
import dev.farflow.internal.plan.SiteSets;
import java.util.BitSet;
import java.util.List;

/** Asks for each result where the user wants it: in the workflow's folder, at places for publishing, or in any store. */
final class ResultRequests {
    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final TaskTable tasks;
    private final StepQueue steps;
    private final TransferScheduler transfers;
    private final WaitingRequests waiting;
    private final Lifecycle lifecycle;

    /** By store for publishing, the files that were sent by it though they had another way. */
    private final SetMultimap<Integer, Integer> triedBy = LinkedHashMultimap.create();

    /** The stores for publishing that their sites have turned out not to reach. */
    private final BitSet unusable = new BitSet();

    private final BitSet deserted = new BitSet();

    ResultRequests(RunState state, TransferScheduler transfers, WaitingRequests waiting, Lifecycle lifecycle) {
        this.graph = state.graph();
        this.cluster = state.cluster();
        this.catalog = state.catalog();
        this.tasks = state.tasks();
        this.steps = state.steps();
        this.transfers = transfers;
        this.waiting = waiting;
        this.lifecycle = lifecycle;
    }

    /** Does nothing for a file that is no result. */
    void request(int file) {
        FileSpec spec = graph.file(file);
        if (spec.goal() == FileSpec.Goal.DELIVER) {
            deliver(file);
        } else if (spec.goal() == FileSpec.Goal.KEEP) {
            ask(file, ReplicaRequest.Scope.KEPT, cluster.homeFolder(), List.of());
        }
        spec.publications().forEach(ways -> publish(file, ways));
    }

    void deliver(int file) {
        ask(file, ReplicaRequest.Scope.DELIVERED, cluster.homeFolder(), List.of());
    }

    /** By a site that has the file, if one can reach the place, so that the file crosses no other link first. */
    private void publish(int file, List<Integer> ways) {
        long near = catalog.isReachable(file) ? catalog.sitesWith(file) : catalog.nativeSites(file);
        int fallback = ways.get(ways.size() - 1);
        int chosen = ways.stream()
                .filter(store -> !unusable.get(store)
                        && SiteSets.contains(near, cluster.store(store).site()))
                .findFirst()
                .orElse(fallback);
        if (chosen != fallback) {
            triedBy.put(chosen, file);
        }
        if (!catalog.isPublished(file, ways)) {
            ask(file, ReplicaRequest.Scope.DELIVERED, cluster.store(chosen), ways);
        }
    }

    private void ask(int file, ReplicaRequest.Scope scope, StoreSpec store, List<Integer> ways) {
        transfers.request(new ReplicaRequest(file, scope, store, new ForUser(file, store, ways)));
    }

    /** Has all that was to be published by this store go another way. */
    private void avoid(StoreSpec store, String cause) {
        unusable.set(store.id());
        steps.tell("site " + cluster.topology().name(store.site()) + " cannot publish at " + store.name()
                + ", so its results go by another site: " + cause);
        steps.next(() -> {
            transfers.stopUnwanted();
            for (int file : triedBy.removeAll(store.id())) {
                graph.file(file).publications().stream()
                        .filter(ways -> ways.contains(store.id()) && catalog.isKnown(file))
                        .forEach(ways -> publish(file, ways));
            }
        });
    }

    private final class ForUser implements ReplicaRequest.Requester {
        private final int file;
        private final StoreSpec store;
        private final List<Integer> ways;

        ForUser(int file, StoreSpec store, List<Integer> ways) {
            this.file = file;
            this.store = store;
            this.ways = ways;
        }

        @Override
        public boolean isLive() {
            return !unusable.get(store.id())
                    && !catalog.isPublished(file, ways)
                    && (graph.isInput(file) || !tasks.isCancelled(graph.producer(file)));
        }

        @Override
        public void satisfied() {}

        @Override
        public void unobtainable(ReplicaRequest request) {
            lifecycle.obtain(request);
        }

        @Override
        public boolean willBeMadeThere(ReplicaRequest request) {
            return lifecycle.willBeMadeAt(file, request.site());
        }

        @Override
        public void refused(ReplicaRequest request) {
            int site = store.site();
            String cause = "site " + cluster.topology().name(site) + " has no node left" + cluster.lastLoss(site);
            if (cluster.isAwaited(site)) {
                waiting.add(site, request);
            } else if (isLive()
                    && !ways.isEmpty()
                    && !cluster.hasLiveNode(site)
                    && !goesAnotherWay(request, cause)
                    && !deserted.get(store.id())) {
                deserted.set(store.id());
                steps.fail(Failure.of(
                        Failure.Kind.TRANSFER,
                        "could not publish " + graph.path(file) + " at " + store.name() + ": " + cause));
            }
        }

        @Override
        public boolean goesAnotherWay(ReplicaRequest request, String cause) {
            boolean hasAnother = !ways.isEmpty() && store.id() != ways.get(ways.size() - 1);
            if (hasAnother) {
                avoid(store, cause);
            }
            return hasAnother;
        }
    }
}
