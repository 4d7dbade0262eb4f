package dev.farflow.internal.sandbox;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.farflow.internal.protocol.Wire;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Measures the CPU time and peak memory of a node's attempts. One thread looks at the processes of those that have run
 * for a moment, so a brief one costs no sample, and an idle node no wake-up.
 */
final class UsageSampler implements AutoCloseable {
    private static final long SHORTEST_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long USUAL_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** An attempt with many processes or pages is sampled less often, so that it costs a fiftieth of a core at most. */
    private static final int GAP_PER_COST = 50;

    private final Set<Meter> meters = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final ScheduledExecutorService thread = new ScheduledThreadPoolExecutor(
            1,
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("usage").build(),
            new ThreadPoolExecutor.DiscardPolicy());

    /** What one attempt has used so far. Closing it ends the sampling. */
    final class Meter implements AutoCloseable {
        private final Shell shell;
        private final long began = System.nanoTime();
        private long due = began + SHORTEST_GAP_NANOS;
        private long cpuMillis = -1;
        private volatile long peakBytes;

        private Meter(Shell shell) {
            this.shell = shell;
        }

        private void sampleIfDue() {
            long now = System.nanoTime();
            if (now - due < 0 || shell.parent() == 0) {
                return;
            }
            ProcessTree tree = new ProcessTree(shell.parent());
            if (!tree.isEmpty()) {
                peakBytes = tree.peakBytes(peakBytes);
                reached(tree.cpuMillis());
            }
            long age = now - began;
            long cost = System.nanoTime() - now;
            due = now + Math.max(Math.min(age / 10, USUAL_GAP_NANOS), Math.min(age / 2, cost * GAP_PER_COST));
        }

        /** The attempt has used at least so much CPU time. One that is stopped has only its samples to tell. */
        synchronized void reached(long millis) {
            cpuMillis = Math.max(cpuMillis, millis);
        }

        /** Empty if the attempt was stopped before the first sample. */
        synchronized Optional<Wire.Usage> usage() {
            return cpuMillis < 0
                    ? Optional.empty()
                    : Optional.of(Wire.Usage.newBuilder()
                            .setCpuMillis(cpuMillis)
                            .setPeakBytes(peakBytes)
                            .build());
        }

        @Override
        public void close() {
            meters.remove(this);
        }
    }

    /** Call it just before the shell runs the attempt. */
    Meter start(Shell shell) {
        Meter meter = new Meter(shell);
        meters.add(meter);
        schedule();
        return meter;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void schedule() {
        if (scheduled.compareAndSet(false, true)) {
            thread.schedule(this::sample, SHORTEST_GAP_NANOS, TimeUnit.NANOSECONDS);
        }
    }

    private void sample() {
        try {
            meters.forEach(Meter::sampleIfDue);
        } finally {
            scheduled.set(false);
            if (!meters.isEmpty()) {
                schedule();
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
