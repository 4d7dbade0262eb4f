package dev.farflow.internal.decision;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.site.Node;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Each file's current version and where it lies: as a replica in nodes' stores, or as an original, which is a
 * user's own copy that every node of a site can read.
 */
final class Whereabouts {
    private final Problem problem;
    private final List<Node> nodes;
    private final @Nullable Version[] versions;
    private final BitSet[] holders;
    private final long[] originals;

    Whereabouts(Problem problem, Map<Integer, Version> inputs) {
        this.problem = problem;
        nodes = problem.platform().nodes();
        int files = problem.workflow().fileCount();
        versions = new Version[files];
        holders = new BitSet[files];
        Arrays.setAll(holders, file -> new BitSet(0));
        originals = new long[files];
        inputs.forEach((file, version) -> {
            versions[file] = version;
            originals[file] = problem.holders(file);
        });
    }

    Node node(int node) {
        return nodes.get(node);
    }

    Version version(int file) {
        return requireNonNull(versions[file]);
    }

    boolean isKnown(int file) {
        return versions[file] != null;
    }

    boolean isCurrent(int file, Version version) {
        return version.equals(versions[file]);
    }

    List<Version> versions(int[] files) {
        return Arrays.stream(files).mapToObj(this::version).toList();
    }

    /** Replaces the version, or withdraws it, and forgets every copy of the old one. */
    void setVersion(int file, @Nullable Version version) {
        versions[file] = version;
        holders[file].clear();
        originals[file] = 0;
    }

    void setReplica(int file, int node, boolean present) {
        holders[file].set(node, present);
    }

    void setOriginal(int file, int site, boolean present) {
        originals[file] = present ? originals[file] | 1L << site : originals[file] & ~(1L << site);
    }

    boolean exists(int file) {
        return originals[file] != 0 || !holders[file].isEmpty();
    }

    boolean hasOriginal(int file, int site) {
        return (originals[file] >>> site & 1) != 0;
    }

    boolean isAtSite(int file, int site) {
        return hasOriginal(file, site) || holderAt(file, site, 0) >= 0;
    }

    long sitesWith(int file) {
        return holders(file)
                .mapToLong(node -> SiteSets.only(node(node).site()))
                .reduce(originals[file], (a, b) -> a | b);
    }

    boolean isOnNode(int file, int node) {
        return holders[file].get(node);
    }

    IntStream holders(int file) {
        return holders[file].stream();
    }

    /** A node of the site with a replica, or -1. Different turns start the search at different nodes. */
    int holderAt(int file, int site, long turn) {
        List<Node> there = problem.platform().site(site).nodes();
        int first = there.get(0).index();
        int end = first + there.size();
        int node = holders[file].nextSetBit(first + (int) (turn % there.size()));
        if (node < 0 || node >= end) {
            node = holders[file].nextSetBit(first);
        }
        return node < end ? node : -1;
    }

    long bytesRead(int task) {
        return Arrays.stream(problem.workflow().reads(task))
                .mapToLong(file -> version(file).bytes())
                .sum();
    }

    /** The bytes of a task's input that lie at a site. */
    long bytesAt(int task, int site) {
        long bytes = 0;
        for (int file : problem.workflow().reads(task)) {
            bytes += isAtSite(file, site) ? version(file).bytes() : 0;
        }
        return bytes;
    }

    /** The node of the favourite's site that holds most of a task's input; the favourite wins a tie. */
    Node richestNode(int task, Node favourite) {
        List<Node> there = problem.platform().site(favourite.site()).nodes();
        if (there.size() == 1) {
            return favourite;
        }
        int first = there.get(0).index();
        long[] bytes = new long[there.size()];
        for (int file : problem.workflow().reads(task)) {
            BitSet held = holders[file];
            for (int node = held.nextSetBit(first);
                    node >= 0 && node < first + bytes.length;
                    node = held.nextSetBit(node + 1)) {
                bytes[node - first] += version(file).bytes();
            }
        }
        int best = favourite.index() - first;
        for (int node = 0; node < bytes.length; node++) {
            best = bytes[node] > bytes[best] ? node : best;
        }
        return there.get(best);
    }
}
