package dev.farflow.internal.core.replica;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.farflow.internal.core.cluster.Cluster;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/** Satisfies requests with transfers. A file enters a site once, and spreads from there. */
public final class TransferScheduler {

    private final TaskGraph graph;
    private final Cluster cluster;
    private final ReplicaCatalog catalog;
    private final StepQueue steps;
    private final TransferQueue queue;
    private final SourceSelector sources;
    private final Map<Integer, List<ReplicaRequest>> requests = new HashMap<>();
    private final Map<Transfer.Key, Transfer> pending = new HashMap<>();
    private final Multiset<Integer> movingFiles = HashMultiset.create();
    private final TransferFaults faults;

    /** By file and site, the transfer that takes it there. */
    private final Map<Transfer.Key, Transfer> crossings = new HashMap<>();

    public TransferScheduler(
            TaskGraph graph, Cluster cluster, ReplicaCatalog catalog, StepQueue steps, TransferQueue queue) {
        this.graph = graph;
        this.cluster = cluster;
        this.catalog = catalog;
        this.steps = steps;
        this.queue = queue;
        this.sources = new SourceSelector(graph, cluster, catalog);
        this.faults = new TransferFaults(graph, cluster, catalog, steps);
    }

    /** Says whether the request is satisfied already. If not, its requester hears when it is. */
    public boolean request(ReplicaRequest request) {
        if (request.isSatisfied(catalog)) {
            return true;
        }
        requests.computeIfAbsent(request.file(), file -> new ArrayList<>()).add(request);
        pursue(request);
        return false;
    }

    /** Looks again at the requests for a file, after it has appeared or vanished somewhere. */
    public void review(int file) {
        steps.touch(file);
        for (ReplicaRequest request : Objects.requireNonNullElse(requests.remove(file), List.<ReplicaRequest>of())) {
            if (request.requester().isLive() && request(request)) {
                steps.next(request.requester()::satisfied);
            }
        }
    }

    /** For when a site gains its first node or loses its last, which changes what can be reached. */
    public void reviewAll() {
        List.copyOf(requests.keySet()).forEach(this::review);
    }

    private void pursue(ReplicaRequest request) {
        int file = request.file();
        ClusterNode receiver = cluster.copierNear(request.store());
        boolean early = request.scope() == ReplicaRequest.Scope.SITE && !cluster.hasWorker(request.site());
        if (request.hasDestination() && receiver == null && !early) {
            steps.next(() -> request.requester().refused(request));
        } else if (isForbidden(request)) {
            steps.fail(Failure.of(
                    Failure.Kind.TRANSFER,
                    graph.path(file) + " is confined, and may not be sent to site "
                            + cluster.topology().name(request.site())));
            steps.next(() -> request.requester().refused(request));
        } else if (!catalog.canReach(file, request.site())
                || (!catalog.isAtSite(file, request.site())
                        && request.requester().willBeMadeThere(request))) {
            steps.next(() -> request.requester().unobtainable(request));
        } else if (early || receiver == null) {
            steps.next(() -> request.requester().deferred(request));
        } else if (request.scope() == ReplicaRequest.Scope.DELIVERED) {
            ensure(Transfer.Kind.DELIVERY, request, receiver, false);
        } else {
            boolean there = catalog.isAtSite(file, request.site());
            ensure(there ? Transfer.Kind.WITHIN_SITE : Transfer.Kind.BETWEEN_SITES, request, receiver, false);
        }
    }

    /** Whether the file can be made only at sites that it may not leave, so that making it again would not help. */
    private boolean isForbidden(ReplicaRequest request) {
        int file = request.file();
        return request.hasDestination()
                && !graph.isInput(file)
                && (graph.allowedSites(graph.producer(file))
                                & (~graph.file(file).closedSites() | SiteSets.only(request.site())))
                        == 0;
    }

    private void ensure(Transfer.Kind kind, ReplicaRequest request, ClusterNode receiver, boolean firstHop) {
        int file = request.file();
        Transfer.Key key = Transfer.Key.of(kind, request, receiver);
        Transfer existing = pending.get(key);
        if (existing != null) {
            if (existing.givenUp) {
                steps.next(() -> request.requester().refused(request));
            }
            return;
        }
        int fromSite = catalog.isAtSite(file, receiver.site())
                ? receiver.site()
                : sources.site(file, receiver.site(), faults.count(key));
        Transfer transfer = new Transfer(key, catalog.version(file), fromSite, receiver, firstHop);
        if (sources.store(transfer, 0).isEmpty()) {
            ensure(Transfer.Kind.WITHIN_SITE, request, requireNonNull(cluster.copier(fromSite, file)), true);
        } else if (!transfer.crossesSites() || crossings.putIfAbsent(transfer.crossing(), transfer) == null) {
            pending.put(key, transfer);
            movingFiles.add(file);
            enqueue(transfer, request.store());
        }
    }

    /** After a crash, the journal must be able to tell what Farflow put in a user's place from what the user did. */
    private void enqueue(Transfer transfer, StoreSpec to) {
        boolean delivery = transfer.kind == Transfer.Kind.DELIVERY;
        if (delivery && to.kind() == StoreSpec.Kind.PUBLIC) {
            steps.emit(new Action.RecordPublication(transfer.file, transfer.version, to, false));
            steps.afterCommit(() -> queue.add(transfer));
        } else if (delivery && to.kind() == StoreSpec.Kind.USER && catalog.wasEverDelivered(transfer.file)) {
            steps.emit(Action.RecordDelivery.withdrawn(transfer.file));
            steps.afterCommit(() -> queue.add(transfer));
        } else {
            queue.add(transfer);
        }
    }

    /** Starts the transfers that can start, and drops those that have lost their purpose or their source. */
    public void dispatch(boolean betweenSitesToo) {
        queue.dispatch(betweenSitesToo, transfer -> {
            Optional<Action.Copy> order = purposeOf(transfer)
                    .flatMap(purpose -> sources.order(transfer, purpose, steps.newId(), steps.now()));
            if (order.isEmpty()) {
                steps.next(() -> retire(transfer));
            }
            return order;
        });
    }

    private Optional<ReplicaRequest> purposeOf(Transfer transfer) {
        if (!catalog.isCurrent(transfer.file, transfer.version)) {
            return Optional.empty();
        }
        return requests.getOrDefault(transfer.file, List.of()).stream()
                .filter(request -> request.requester().isLive() && transfer.serves(request))
                .findFirst();
    }

    public boolean isMoving(int file) {
        return movingFiles.contains(file);
    }

    /** Whether the node sends or receives anything now. */
    public boolean involves(ClusterNode node) {
        return queue.involves(node);
    }

    /** Stops waiting for the transfers to and from a lost node. */
    public void abandon(ClusterNode node) {
        queue.abandon(node).forEach(this::retire);
    }

    /** Stops the transfers that nothing wants any more. */
    public void stopUnwanted() {
        queue.stopIf(transfer -> purposeOf(transfer).isEmpty());
    }

    /** Drops every request, also those for results. */
    public void withdrawAll() {
        requests.clear();
    }

    /** Returns the file, if the transfer showed that one of its replicas is gone. */
    public OptionalInt ended(Event.TransferEnded event) {
        TransferQueue.Started started = queue.ended(event);
        if (started == null) {
            return OptionalInt.empty();
        }
        Transfer transfer = started.transfer();
        if (!catalog.isCurrent(transfer.file, transfer.version)) {
            retire(transfer);
            return OptionalInt.empty();
        }
        switch (event.outcome()) {
            case VERIFIED -> arrived(transfer, started.copy(), event.cause());
            case SOURCE_LACKS_IT -> {
                faults.dropReplica(transfer.file, started.copy().from(), event.cause());
                retire(transfer);
            }
            case ABANDONED -> retire(transfer);
            default -> faulted(transfer, started.copy(), event);
        }
        return catalog.isIn(transfer.file, started.copy().from().id())
                ? OptionalInt.empty()
                : OptionalInt.of(transfer.file);
    }

    private void arrived(Transfer transfer, Action.Copy copy, String remark) {
        faults.clear(transfer.key);
        if (!remark.isEmpty()) {
            steps.remark(Remark.Kind.SET_ASIDE, graph.path(copy.file()), remark);
        }
        catalog.setReplica(copy.file(), copy.to().id(), true);
        if (copy.to().isUsers()) {
            catalog.setDelivered(copy.file(), copy.to().id());
        }
        if (copy.isDelivery()) {
            steps.emit(new Action.RecordDelivery(copy.file(), copy.version()));
        } else if (copy.to().kind() == StoreSpec.Kind.PUBLIC) {
            steps.emit(new Action.RecordPublication(copy.file(), copy.version(), copy.to(), true));
        }
        retire(transfer);
    }

    private void faulted(Transfer transfer, Action.Copy copy, Event.TransferEnded event) {
        if (event.outcome() == Wire.TransferOutcome.CANNOT_WRITE
                && purposeOf(transfer)
                        .map(purpose -> purpose.requester().goesAnotherWay(purpose, event.cause()))
                        .orElse(copy.to().kind() == StoreSpec.Kind.PUBLIC)) {
            retire(transfer);
        } else if (faults.isWorthAnotherTry(transfer.key, copy, event)) {
            steps.backOff(faults.count(transfer.key), () -> retire(transfer));
        } else {
            transfer.givenUp = true;
            crossings.remove(transfer.crossing(), transfer);
            review(transfer.file);
        }
    }

    /** For a replica that a node has found to be missing or changed. */
    public void dropReplica(int file, StoreSpec store) {
        faults.dropReplica(file, store, "");
    }

    /** Why the user's last copy of a file could not be read, as the end of a sentence. Empty if that is not known. */
    public String whyUnreadable(int file) {
        return faults.whyUnreadable(file);
    }

    private void retire(Transfer transfer) {
        pending.remove(transfer.key);
        crossings.remove(transfer.crossing(), transfer);
        movingFiles.remove(transfer.file);
        review(transfer.file);
    }
}
