package dev.farflow.internal.coordinator;

import com.google.common.collect.Maps;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.session.NodeNews;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;

/** The events by which the core learns of the sites file's stores, pools and nodes. An agent goes by the number of its store. */
final class NodeEvents {
    private final PlatformModel platform;
    private final NodeDirectory directory;
    private final DoubleSupplier elapsedSeconds;

    NodeEvents(PlatformModel platform, NodeDirectory directory, DoubleSupplier elapsedSeconds) {
        this.platform = platform;
        this.directory = directory;
        this.elapsedSeconds = elapsedSeconds;
    }

    /** Adds the stores and the pools, and has the nodes join that are there. */
    List<Event> opening(StoreListings listings, RemoteSites remoteSites, List<Node> nodes) {
        List<Event> events = new ArrayList<>();
        platform.stores()
                .forEach(store -> events.add(
                        new Event.StoreAdded(listings.isSeenFromLoginHost(store.id()) ? store.asDurable() : store)));
        platform.pools().forEach(pool -> events.add(new Event.PoolAdded(pool)));
        nodes.stream()
                .map(Node::site)
                .distinct()
                .forEach(site -> platform.storage(site)
                        .ifPresent(storage -> events.add(found(storage, listings.ofStorage(site)))));
        for (Node node : nodes) {
            int store = node.index();
            Optional<NodeNews.Joined> joined = remoteSites.atStart(node);
            if (!node.remote()) {
                events.add(new Event.NodeJoined(
                        platform.node(directory.join(store), store, ""),
                        listings.ofNode(store).getSizesMap()));
            } else if (joined.isPresent()) {
                events.add(joined(store, joined.get()));
            } else {
                events.add(found(store, listings.ofNode(store)));
            }
            if (remoteSites.isExpected(node)) {
                events.add(new Event.NodeExpected(store));
            }
        }
        return events;
    }

    private Event found(int store, Rpc.ReplicaList replicas) {
        int site = platform.stores().get(store).site();
        return new Event.ReplicasFound(
                store,
                replicas.getSizesMap(),
                Maps.transformValues(
                        replicas.getHostsMap(),
                        hosts -> hosts.getNamesList().stream()
                                .map(name -> new Host(site, name))
                                .collect(Collectors.toSet())));
    }

    /** Lets a node that was given up join again, under a new id. */
    void recalled(int store) {
        directory.recall(store);
    }

    List<Event> changed(int store, NodeNews news) {
        if (news instanceof NodeNews.Joined joined) {
            return joined.recalled() && !directory.isRecalled(store) ? List.of() : List.of(joined(store, joined));
        } else if (news instanceof NodeNews.Lost lost) {
            return directory.lost(store, lost.cause(), lost.outOfMemory());
        } else if (news instanceof NodeNews.Pending pending) {
            return List.of(new Event.NodePending(store, pending.reason(), inRun(pending.startsAt())));
        } else if (news instanceof NodeNews.Refused refused) {
            return List.of(new Event.NodeRefused(store, refused.cause(), refused.permanent()));
        }
        return directory.ofNode(store, id -> new Event.NodeExpires(id, inRun(((NodeNews.Expires) news).at())));
    }

    private Event joined(int store, NodeNews.Joined news) {
        Rpc.Hello hello = news.hello();
        NodeSpec node =
                platform.node(directory.join(store), store, hello.getHost()).expiringAt(inRun(news.expiresAt()));
        return new Event.NodeJoined(
                hello.getSharedStore() ? node.withDurableStore() : node,
                hello.getReplicas().getSizesMap());
    }

    /** Turns a moment of the news into a second of the run. */
    private double inRun(double moment) {
        return moment - NodeNews.now() + elapsedSeconds.getAsDouble();
    }

    String name(int store) {
        return platform.stores().get(store).name();
    }

    List<Event> reported(int store, Wire.Report report) {
        if (report.hasDataDiffers()) {
            int data = platform.dataStore(platform.stores().get(store).site()).orElse(store);
            return directory.translateLoss(data, report.getDataDiffers());
        }
        return directory.translate(store, report);
    }
}
