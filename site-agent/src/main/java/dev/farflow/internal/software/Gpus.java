package dev.farflow.internal.software;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The GPUs of one host, each lent to one attempt at a time. Safe for many threads. */
public final class Gpus {
    public static final String VARIABLE = "CUDA_VISIBLE_DEVICES";
    /** For a node that declares none. Its tasks keep whatever the variable says. */
    public static final Gpus NONE = new Gpus(Map.of(), 0);

    private static final long POLL_MILLIS = 50;
    private static final int MOST_DEVICES = 100_000;

    private final boolean declared;
    private final List<String> devices;
    private final Set<String> lent = new HashSet<>();

    /** The devices are those that the environment names, as a batch system's does, or else the first so many. */
    public Gpus(Map<String, String> environment, int count) {
        declared = count > 0;
        String visible = environment.get(VARIABLE);
        devices = visible == null
                ? IntStream.range(0, Math.min(count, MOST_DEVICES))
                        .mapToObj(String::valueOf)
                        .toList()
                : Splitter.on(',')
                        .trimResults()
                        .omitEmptyStrings()
                        .splitToStream(visible)
                        .filter(device -> !device.matches("-1|NoDevFiles"))
                        .distinct()
                        .toList();
    }

    /** Whether tasks are to be told which devices are theirs, even if that is none. */
    public boolean areAssigned() {
        return declared;
    }

    /**
     * Waits for so many devices, which an attempt that is being stopped may still have. It returns none if it is told to
     * give up.
     */
    public List<String> take(int count, BooleanSupplier giveUp) throws IOException {
        if (count > devices.size()) {
            throw new IOException("it needs " + count + " of the node's GPUs, but " + VARIABLE + " there names "
                    + devices.size() + "; correct the site's resources");
        }
        while (count > 0 && !giveUp.getAsBoolean()) {
            synchronized (this) {
                List<String> free = devices.stream()
                        .filter(device -> !lent.contains(device))
                        .limit(count)
                        .toList();
                if (free.size() == count) {
                    lent.addAll(free);
                    return free;
                }
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(POLL_MILLIS));
        }
        return List.of();
    }

    public synchronized void giveBack(List<String> taken) {
        taken.forEach(lent::remove);
    }
}
