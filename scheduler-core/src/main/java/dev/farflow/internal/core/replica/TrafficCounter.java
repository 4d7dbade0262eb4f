package dev.farflow.internal.core.replica;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.Topology;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Network;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Adds up bytes as agents report them. Nothing here is worked out from the plan. */
public final class TrafficCounter {
    private final Topology topology;
    private final TaskGraph graph;
    private final ReplicaCatalog catalog;
    private final long[][] verified;
    private final long[][] wire;
    private final Map<Network.Pair, Map<Wire.Route.Kind, Long>> routes = new HashMap<>();
    private long crossSiteBytes;
    private long remoteReadBytes;
    private long accessedBytes;
    private final Multiset<Integer> hostedReads = TreeMultiset.create();
    private final Multiset<Integer> siteLocalReads = HashMultiset.create();
    private final Multiset<Integer> nodeLocalReads = HashMultiset.create();

    public TrafficCounter(Topology topology, TaskGraph graph, ReplicaCatalog catalog) {
        this.topology = topology;
        this.graph = graph;
        this.catalog = catalog;
        verified = new long[topology.siteCount()][topology.siteCount()];
        wire = new long[topology.siteCount()][topology.siteCount()];
    }

    void transferEnded(Action.Copy copy, Event.TransferEnded end) {
        int from = topology.network().location(copy.from().site());
        int to = topology.network().location(copy.to().site());
        if (from == to) {
            return;
        }
        end.bytesByRoute().forEach((route, bytes) -> sent(from, to, wayOf(route), bytes));
        if (end.outcome() == Wire.TransferOutcome.VERIFIED) {
            verified[from][to] += copy.version().bytes();
            crossSiteBytes += copy.version().bytes();
        }
    }

    /** The connections of a coordinator that is at a site are between login hosts, and do not touch home. */
    private Wire.Route.Kind wayOf(Wire.Route.Kind route) {
        return route == Wire.Route.Kind.HOME_CONNECTION
                        && !topology.network().guests().isEmpty()
                ? Wire.Route.Kind.LOGIN_HOSTS
                : route;
    }

    /** A byte that the coordinator relays crosses twice, unless one end is home. */
    private void sent(int from, int to, Wire.Route.Kind route, long bytes) {
        int home = topology.network().location(topology.home());
        if (route == Wire.Route.Kind.COORDINATOR && from != home && to != home) {
            wire[from][home] += bytes;
            wire[home][to] += bytes;
        } else {
            wire[from][to] += bytes;
        }
        routes.computeIfAbsent(new Network.Pair(from, to), pair -> new EnumMap<>(Wire.Route.Kind.class))
                .merge(route, bytes, Long::sum);
    }

    /** Counts what a successful attempt read and wrote. */
    public void executed(int task, NodeSpec node) {
        int site = node.site();
        for (int file : graph.reads(task)) {
            countLocality(file, node);
            long bytes = graph.file(file).bytesRead(catalog.version(file));
            accessedBytes += bytes;
            remoteReadBytes += SiteSets.contains(catalog.nativeSites(file), site) ? 0 : bytes;
        }
        for (int file : graph.writes(task)) {
            accessedBytes += catalog.version(file).bytes();
        }
    }

    private void countLocality(int file, NodeSpec node) {
        Set<Host> hosts = graph.file(file).hosts();
        if (hosts.stream().anyMatch(host -> host.site() == node.site())) {
            hostedReads.add(node.site());
            siteLocalReads.add(node.site());
            nodeLocalReads.add(node.site(), catalog.liesOn(file, node) ? 1 : 0);
        } else {
            hosts.stream().mapToInt(Host::site).min().ifPresent(hostedReads::add);
        }
    }

    public long crossSiteBytes() {
        return crossSiteBytes;
    }

    public Traffic total() {
        List<Traffic.Flow> links = new ArrayList<>();
        for (int from = 0; from < topology.siteCount(); from++) {
            for (int to = 0; to < topology.siteCount(); to++) {
                if (wire[from][to] > 0 || verified[from][to] > 0) {
                    links.add(new Traffic.Flow(
                            topology.name(from),
                            topology.name(to),
                            verified[from][to],
                            wire[from][to],
                            Maps.immutableEnumMap(routes.getOrDefault(new Network.Pair(from, to), Map.of()))));
                }
            }
        }
        List<Traffic.Locality> localities = hostedReads.elementSet().stream()
                .map(site -> new Traffic.Locality(
                        topology.name(site),
                        hostedReads.count(site),
                        siteLocalReads.count(site),
                        nodeLocalReads.count(site)))
                .toList();
        return new Traffic(links, remoteReadBytes, accessedBytes, localities);
    }
}
