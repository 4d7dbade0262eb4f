package dev.farflow.internal.core.outcome;

import com.google.common.collect.Iterables;
import dev.farflow.internal.protocol.Wire;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The bytes of a run, all measured.
 *
 * @param links the directions on which anything moved
 * @param remoteReadBytes every read of a file at a site that neither made it nor held it at the start
 * @param accessedBytes every declared input and output of every task that ran
 */
public record Traffic(List<Flow> links, long remoteReadBytes, long accessedBytes, List<Locality> localities) {
    public static final Traffic NONE = new Traffic(List.of(), 0, 0, List.of());

    /**
     * How tasks read the inputs that one site keeps in Gfarm or HDFS.
     *
     * @param siteLocal the reads by a task that ran at the site; the others read a copy that was sent to them
     * @param nodeLocal the reads by a task that ran on a host which holds the file
     */
    public record Locality(String site, int reads, int siteLocal, int nodeLocal) {}
    /**
     * From one site to another.
     *
     * @param bytes verified deliveries
     * @param wireBytes all file data, that of failed transfers and of relays too, as it was sent
     * @param routes the data that set out at the one site for the other, by the way it took
     */
    public record Flow(String from, String to, long bytes, long wireBytes, Map<Wire.Route.Kind, Long> routes) {
        /** With every byte sent directly. */
        public Flow(String from, String to, long bytes, long wireBytes) {
            this(from, to, bytes, wireBytes, Map.of(Wire.Route.Kind.DIRECT, wireBytes));
        }
    }

    /** The sum of two parts of one run. */
    public Traffic plus(Traffic other) {
        Map<List<String>, Flow> flows = new LinkedHashMap<>();
        Iterables.concat(links, other.links)
                .forEach(flow -> flows.merge(List.of(flow.from(), flow.to()), flow, Traffic::sum));
        Map<String, Locality> bySite = new LinkedHashMap<>();
        Iterables.concat(localities, other.localities)
                .forEach(one -> bySite.merge(
                        one.site(),
                        one,
                        (a, b) -> new Locality(
                                a.site(),
                                a.reads() + b.reads(),
                                a.siteLocal() + b.siteLocal(),
                                a.nodeLocal() + b.nodeLocal())));
        return new Traffic(
                List.copyOf(flows.values()),
                remoteReadBytes + other.remoteReadBytes,
                accessedBytes + other.accessedBytes,
                List.copyOf(bySite.values()));
    }

    private static Flow sum(Flow one, Flow other) {
        Map<Wire.Route.Kind, Long> routes = new TreeMap<>(one.routes());
        other.routes().forEach((route, bytes) -> routes.merge(route, bytes, Long::sum));
        return new Flow(one.from(), one.to(), one.bytes() + other.bytes(), one.wireBytes() + other.wireBytes(), routes);
    }

    public long crossSiteBytes() {
        return links.stream().mapToLong(Flow::bytes).sum();
    }

    public long wireBytes() {
        return links.stream().mapToLong(Flow::wireBytes).sum();
    }
}
