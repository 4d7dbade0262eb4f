package dev.farflow.internal.decision;

import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Adds up bytes as agents report them. Nothing here is worked out from the plan. */
final class Ledger {
    private final Problem problem;
    private final long[][] verified;
    private final long[][] wire;
    private final long[] nativeSites;
    private long crossSiteBytes;
    private long remoteReadBytes;
    private long accessedBytes;

    Ledger(Problem problem) {
        this.problem = problem;
        int sites = problem.platform().sites().size();
        verified = new long[sites][sites];
        wire = new long[sites][sites];
        nativeSites = new long[problem.workflow().fileCount()];
        Arrays.setAll(
                nativeSites, file -> problem.workflow().producer(file) == Workflow.NO_TASK ? problem.holders(file) : 0);
    }

    void moved(int from, int to, long bytes, boolean wasVerified) {
        wire[from][to] += bytes;
        if (wasVerified) {
            verified[from][to] += bytes;
            crossSiteBytes += bytes;
        }
    }

    void executed(int task, int site, Whereabouts files) {
        for (int file : problem.workflow().reads(task)) {
            long bytes = files.version(file).bytes();
            accessedBytes += bytes;
            remoteReadBytes += isNative(file, site) ? 0 : bytes;
        }
        for (int file : problem.workflow().writes(task)) {
            accessedBytes += files.version(file).bytes();
            madeAt(file, site);
        }
    }

    void madeAt(int file, int site) {
        nativeSites[file] |= 1L << site;
    }

    /** The site's copy of an input has turned out to be another file. */
    void neverHeld(int file, int site) {
        if (problem.workflow().producer(file) == Workflow.NO_TASK) {
            nativeSites[file] &= ~(1L << site);
        }
    }

    /** Whether the site made the file or held it at the start. */
    boolean isNative(int file, int site) {
        return (nativeSites[file] >>> site & 1) != 0;
    }

    long crossSiteBytes() {
        return crossSiteBytes;
    }

    Traffic traffic() {
        List<Traffic.Flow> links = new ArrayList<>();
        for (Site from : problem.platform().sites()) {
            for (Site to : problem.platform().sites()) {
                long wireBytes = wire[from.index()][to.index()];
                if (wireBytes > 0) {
                    links.add(new Traffic.Flow(from.name(), to.name(), verified[from.index()][to.index()], wireBytes));
                }
            }
        }
        return new Traffic(links, remoteReadBytes, accessedBytes);
    }
}
