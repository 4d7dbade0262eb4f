package dev.farflow.internal.core.replica;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.farflow.internal.core.cluster.ClusterNode;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.event.StepQueue;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.site.Network;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Starts transfers when their links have room, and counts the bytes that they report. */
public final class TransferQueue {
    /** A transfer that has started, with its order. */
    record Started(Transfer transfer, Action.Copy copy) {}

    private final Network network;
    private final StepQueue steps;
    private final TrafficCounter traffic;
    private final Map<Network.Pair, LinkQueue> links = new HashMap<>();
    private final Set<LinkQueue> changedLinks = new LinkedHashSet<>();
    private final Queue<Transfer> withinSites = new ArrayDeque<>();
    private final Map<Long, Started> underWay = new LinkedHashMap<>();
    /** By the ids of their senders and receivers. */
    private final SetMultimap<Integer, Long> byNode = LinkedHashMultimap.create();

    private final Map<Long, Started> abandoned = new HashMap<>();

    public TransferQueue(Network network, StepQueue steps, TrafficCounter traffic) {
        this.network = network;
        this.steps = steps;
        this.traffic = traffic;
    }

    void add(Transfer transfer) {
        if (transfer.crossesSites()) {
            touchLink(transfer).add(transfer);
        } else {
            withinSites.add(transfer);
        }
    }

    private LinkQueue touchLink(Transfer transfer) {
        LinkQueue link = links.computeIfAbsent(
                new Network.Pair(transfer.fromSite, transfer.receiver.site()),
                pair -> new LinkQueue(network.link(pair.from(), pair.to())));
        changedLinks.add(link);
        return link;
    }

    /** Starts each transfer whose turn has come with the order that it is given, and forgets one that is given none. */
    void dispatch(boolean betweenSitesToo, Function<Transfer, Optional<Action.Copy>> orders) {
        for (Transfer transfer = withinSites.poll(); transfer != null; transfer = withinSites.poll()) {
            start(transfer, orders);
        }
        if (!betweenSitesToo) {
            return;
        }
        for (LinkQueue link : changedLinks) {
            for (Transfer transfer = link.poll(); transfer != null; transfer = link.poll()) {
                if (start(transfer, orders)) {
                    link.began(transfer);
                }
            }
        }
        changedLinks.clear();
    }

    private boolean start(Transfer transfer, Function<Transfer, Optional<Action.Copy>> orders) {
        Optional<Action.Copy> order = orders.apply(transfer);
        order.ifPresent(copy -> {
            underWay.put(copy.id(), new Started(transfer, copy));
            byNode.put(copy.node().id(), copy.id());
            byNode.put(copy.sender().id(), copy.id());
            steps.emit(copy);
        });
        return order.isPresent();
    }

    /** The transfer that has ended, or null if it had ended or been abandoned before. */
    @Nullable
    Started ended(Event.TransferEnded event) {
        Started started = release(event.id());
        Started counted = started == null ? abandoned.remove(event.id()) : started;
        if (counted != null && counted.transfer().crossesSites()) {
            traffic.transferEnded(counted.copy(), event);
        }
        return started;
    }

    private @Nullable Started release(long id) {
        Started started = underWay.remove(id);
        if (started == null) {
            return null;
        }
        byNode.remove(started.copy().node().id(), id);
        byNode.remove(started.copy().sender().id(), id);
        if (started.transfer().crossesSites()) {
            touchLink(started.transfer()).ended(started.transfer());
        }
        return started;
    }

    /** Stops and returns the transfers to or from a node. If they report after all, their bytes still count. */
    List<Transfer> abandon(ClusterNode node) {
        List<Started> affected = byNode.get(node.id()).stream()
                .map(id -> requireNonNull(underWay.get(id)))
                .toList();
        for (Started started : affected) {
            stop(started);
            release(started.copy().id());
            abandoned.put(started.copy().id(), started);
        }
        return affected.stream().map(Started::transfer).toList();
    }

    void stopIf(Predicate<Transfer> which) {
        underWay.values().stream()
                .filter(started -> which.test(started.transfer()))
                .forEach(this::stop);
    }

    private void stop(Started started) {
        steps.emit(new Action.Stop(started.copy().id(), started.copy().node()));
    }

    boolean involves(ClusterNode node) {
        return byNode.containsKey(node.id());
    }

    public boolean isBusy() {
        return !underWay.isEmpty();
    }

    /** By file, the set of the sites to which it is on its way. */
    public Map<Integer, Long> destinations() {
        Map<Integer, Long> sites = new HashMap<>();
        for (Started started : underWay.values()) {
            sites.merge(started.copy().file(), SiteSets.only(started.copy().to().site()), (a, b) -> a | b);
        }
        return sites;
    }
}
