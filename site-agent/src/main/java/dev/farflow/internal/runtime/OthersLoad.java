package dev.farflow.internal.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Measures how many of a node's slots other people's work takes up: the CPU time of all that no Farflow has started. */
final class OthersLoad implements AutoCloseable {
    private static final long SAMPLE_SECONDS = 2;
    private static final String OWN_CLASSES = "dev.farflow.internal.";
    /** In clock ticks since the host started. {@code ours} is NaN if it was not looked at. */
    private record Sample(double all, double busy, double ours) {}

    private final Path proc;
    private final int slots;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("load").build());
    private @Nullable Sample last;
    private int lastEstimate;
    private int lastReport;

    OthersLoad(Path proc, int slots) {
        this.proc = proc;
        this.slots = slots;
    }

    /** The listener is told again and again while any slot is taken, since a new coordinator knows of none. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void start(IntConsumer listener) {
        timer.scheduleWithFixedDelay(
                () -> {
                    try {
                        int busy = measure();
                        if (busy > 0 || lastReport > 0) {
                            listener.accept(busy);
                        }
                        lastReport = busy;
                    } catch (IOException e) {
                        // Where /proc tells nothing, the slots stay as they are.
                    }
                },
                0,
                SAMPLE_SECONDS,
                TimeUnit.SECONDS);
    }

    /** Since the last call. A load counts only if it lasts for two samples, so that a brief one changes nothing. */
    int measure() throws IOException {
        List<String> lines = Files.readAllLines(proc.resolve("stat"));
        double[] ticks = Splitter.on(' ')
                .omitEmptyStrings()
                .splitToStream(lines.get(0))
                .skip(1)
                .limit(8)
                .mapToDouble(Double::parseDouble)
                .toArray();
        int cores =
                (int) lines.stream().filter(line -> line.matches("cpu\\d.*")).count();
        double all = Arrays.stream(ticks).sum();
        // Idle, waiting for a disk, or taken by the hypervisor.
        double busy = all - ticks[3] - ticks[4] - ticks[7];
        Sample before = last;
        double perCore = before == null ? 0 : (all - before.all()) / cores;
        double spare = Math.max(0, cores - slots);
        // Looking at every process is dear, and needless while the host has room.
        boolean crowded = before != null && perCore > 0 && (busy - before.busy()) / perCore - spare >= 0.5;
        last = new Sample(all, busy, crowded ? ownTicks() : Double.NaN);
        double others =
                before == null || !crowded ? 0 : (busy - before.busy() - (last.ours() - before.ours())) / perCore;
        int estimate = Double.isNaN(others) ? 0 : (int) Math.max(0, Math.round(others - spare));
        int lasting = Math.min(estimate, lastEstimate);
        lastEstimate = estimate;
        return lasting;
    }

    /** Of this user's Farflow processes and their descendants, those that have ended included. */
    private double ownTicks() throws IOException {
        ListMultimap<String, String> children = ArrayListMultimap.create();
        Map<String, Double> ticks = new HashMap<>();
        Deque<String> ours = new ArrayDeque<>();
        Object user = Files.getAttribute(proc.resolve("self"), "unix:uid");
        try (DirectoryStream<Path> processes = Files.newDirectoryStream(proc, "[0-9]*")) {
            for (Path process : processes) {
                String pid = process.getFileName().toString();
                try {
                    String stat = Files.readString(process.resolve("stat"), ISO_8859_1);
                    List<String> fields = Splitter.on(' ').splitToList(stat.substring(stat.lastIndexOf(')') + 2));
                    children.put(fields.get(1), pid);
                    ticks.put(
                            pid,
                            fields.subList(11, 15).stream()
                                    .mapToDouble(Double::parseDouble)
                                    .sum());
                    if (stat.contains("(java)")
                            && user.equals(Files.getAttribute(process, "unix:uid"))
                            && Files.readString(process.resolve("cmdline"), ISO_8859_1)
                                    .contains(OWN_CLASSES)) {
                        ours.add(pid);
                    }
                } catch (IOException e) {
                    // It has just ended.
                }
            }
        }
        double sum = 0;
        for (String pid = ours.poll(); pid != null; pid = ours.poll()) {
            sum += Objects.requireNonNullElse(ticks.remove(pid), 0.0);
            ours.addAll(children.removeAll(pid));
        }
        return sum;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
