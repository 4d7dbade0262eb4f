package dev.farflow.internal.site;

import java.util.Map;

/**
 * The wide area.
 *
 * @param exceptions the links that differ from the standard one
 * @param emulate transfers between local sites are held to these figures
 */
public record Network(Link standard, Map<Network.Pair, Link> exceptions, boolean emulate) {
    public static final Network DEFAULT = new Network(Link.DEFAULT, Map.of(), false);

    /** A direction between two sites, by their numbers. */
    public record Pair(int from, int to) {}

    public Link link(int from, int to) {
        return exceptions.getOrDefault(new Pair(from, to), standard);
    }
}
