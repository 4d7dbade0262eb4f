package dev.farflow.internal.site;

import java.util.Map;

/**
 * The links between sites.
 *
 * @param standard the link between any two sites that are not among the exceptions
 * @param emulate whether transfers between local sites are slowed to the links' bandwidth and latency
 * @param guests by site, the other site within which it lies, as the local ones do when the coordinator is at a remote one
 */
public record Network(
        Link standard, Map<Network.Pair, Link> exceptions, boolean emulate, Map<Integer, Integer> guests) {
    private static final Link WITHIN_A_SITE = new Link(1e9, 0);

    public static final Network DEFAULT = new Network(Link.DEFAULT, Map.of(), false);

    /** An ordered pair of site numbers. */
    public record Pair(int from, int to) {}

    public Network(Link standard, Map<Network.Pair, Link> exceptions, boolean emulate) {
        this(standard, exceptions, emulate, Map.of());
    }

    /** The site at which this one's files really lie. */
    public int location(int site) {
        return guests.getOrDefault(site, site);
    }

    public Link link(int from, int to) {
        return from != to && location(from) == location(to)
                ? WITHIN_A_SITE
                : exceptions.getOrDefault(new Pair(location(from), location(to)), standard);
    }
}
