package dev.farflow.internal.cwl.expression;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** The time and memory that one JavaScript expression has left. Only the thread that runs the expression may use it. */
final class Budget {
    record Limits(Duration time, long bytes) {
        static final Limits DEFAULT = new Limits(Duration.ofSeconds(60), 256L << 20);

        String outOfTime() {
            return "it ran past the limit of " + time.toSeconds() + " s";
        }

        String outOfMemory() {
            return "it needs more than the limit of " + (bytes >> 20) + " MiB of memory";
        }
    }

    /** An Error, since a script could catch an exception and go on. */
    static final class Exceeded extends Error {
        private static final long serialVersionUID = 1;

        Exceeded(String message) {
            super(message);
        }
    }

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Limits limits;
    private final long began = System.nanoTime();
    private final long heapAtStart = heapInUse();
    private long nextCollectionAt;

    Budget(Limits limits) {
        this.limits = limits;
        nextCollectionAt = THREADS.getCurrentThreadAllocatedBytes() + limits.bytes();
    }

    /**
     * The JVM cannot tell how much a thread keeps alive. So an expression is over its limit when it has allocated that
     * much, and the heap has grown by that much even after a collection.
     */
    void check() {
        if (System.nanoTime() - began > limits.time().toNanos()) {
            throw new Exceeded(limits.outOfTime());
        }
        long allocated = THREADS.getCurrentThreadAllocatedBytes();
        if (allocated > nextCollectionAt && heapInUse() - heapAtStart > limits.bytes()) {
            System.gc();
            if (heapInUse() - heapAtStart > limits.bytes()) {
                throw new Exceeded(limits.outOfMemory());
            }
            nextCollectionAt = allocated + limits.bytes() / 2;
        }
    }

    private static long heapInUse() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
