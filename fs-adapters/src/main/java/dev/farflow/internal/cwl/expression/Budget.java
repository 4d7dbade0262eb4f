package dev.farflow.internal.cwl.expression;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Optional;

/** The time and memory that one JavaScript expression has left. The thread that waits for the expression checks it. */
final class Budget {
    record Limits(Duration time, long bytes) {
        static final Limits DEFAULT = new Limits(Duration.ofSeconds(60), 256L << 20);

        String outOfMemory() {
            return "it needs more than the limit of " + (bytes >> 20) + " MiB of memory";
        }
    }

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Limits limits;
    private final Thread thread = Thread.currentThread();
    private final long began = System.nanoTime();
    private final long heapAtStart = heapInUse();
    private long nextCollectionAt;

    /** Make it on the thread that runs the expression. */
    Budget(Limits limits) {
        this.limits = limits;
        nextCollectionAt = allocated() + limits.bytes();
    }

    /**
     * Which limit has been passed, in words. The JVM cannot tell how much a thread keeps alive. So an expression is over
     * its memory when it has allocated that much, and the heap has grown by that much even after a collection.
     */
    Optional<String> exceeded() {
        if (System.nanoTime() - began > limits.time().toNanos()) {
            return Optional.of("it ran past the limit of " + limits.time().toSeconds() + " s");
        }
        if (allocated() > nextCollectionAt && heapInUse() - heapAtStart > limits.bytes()) {
            System.gc();
            nextCollectionAt = allocated() + limits.bytes() / 2;
            if (heapInUse() - heapAtStart > limits.bytes()) {
                return Optional.of(limits.outOfMemory());
            }
        }
        return Optional.empty();
    }

    @SuppressWarnings("deprecation") // Its replacement needs Java 19.
    private long allocated() {
        return THREADS.getThreadAllocatedBytes(thread.getId());
    }

    private static long heapInUse() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
