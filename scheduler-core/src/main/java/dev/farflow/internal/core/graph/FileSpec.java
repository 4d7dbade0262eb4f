package dev.farflow.internal.core.graph;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.plan.SiteSets;
import java.util.List;
import java.util.Set;

/**
 * A file of the graph.
 *
 * @param userStores for an input, the stores that hold the user's own copies
 * @param hosts for an input in a distributed file system, those on which its blocks lie
 * @param publications for each place at which it is to be published, the stores by which sites reach that place. The
 *     last is the one to fall back on
 * @param closedSites the {@link SiteSets set} of the sites that it may not leave
 */
public record FileSpec(
        String path,
        Kind kind,
        Goal goal,
        List<Integer> userStores,
        Set<Host> hosts,
        List<List<Integer>> publications,
        long closedSites) {
    /** How a task gets to read the file. */
    public enum Kind {
        /** From a replica in its node's store, or in its site's data. */
        STAGED,
        /** From a pipe, if its writer and its reader can be started together. Otherwise it is staged. */
        STREAM,
        /** Every node has it already, so it is never copied. */
        ON_EVERY_NODE,
        /** The folder's source files, packed into one. It is staged, but a task reads only a little of it. */
        SOURCE_LAYER,
        /** What a task wrote beside its outputs. It is staged unless it is empty, as most are. */
        SIDE_LAYER
    }

    /** What the user wants done with the file, besides publishing it. */
    public enum Goal {
        NONE,
        /** It may stay in any store. */
        KEEP,
        /** It must reach the workflow's folder. */
        DELIVER
    }

    public FileSpec asStream() {
        return new FileSpec(path, Kind.STREAM, goal, userStores, hosts, publications, closedSites);
    }

    public boolean isResult() {
        return goal != Goal.NONE || !publications.isEmpty();
    }

    public boolean mayGo(int fromSite, int toSite) {
        return fromSite == toSite || !SiteSets.contains(closedSites, fromSite);
    }

    public boolean needsStaging(Version version) {
        return kind != Kind.ON_EVERY_NODE && (kind != Kind.SIDE_LAYER || version.bytes() > 0);
    }

    /** How much of this version counts as read by a task. */
    public long bytesRead(Version version) {
        return kind == Kind.SOURCE_LAYER ? 0 : version.bytes();
    }
}
