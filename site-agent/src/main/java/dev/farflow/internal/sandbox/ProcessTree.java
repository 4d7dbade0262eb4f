package dev.farflow.internal.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.io.ByteStreams;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;

/** The living processes of a shell's task at one moment, as {@code /proc} shows them. One that ends meanwhile counts for nothing. */
final class ProcessTree {
    /** Linux reports CPU time in hundredths of a second, whatever its timer's rate. */
    private static final long MILLIS_PER_TICK = 10;

    // Fields of /proc/PID/stat, counted from the one after the program's name.
    private static final int GROUP = 2;
    private static final int USER_TIME = 11;
    private static final int CHILDRENS_USER_TIME = 13;

    private static final int STAT_BYTES = 512;

    /** What shells and pipes take is not worth a look at every page. */
    private static final long NEGLIGIBLE_BYTES = 20_000_000;

    private final List<String> pids = new ArrayList<>();
    private long cpuMillis;
    private long residentBytes;
    private long largestResidentBytes;
    private long largestPeakBytes;

    /** The parent is the shell that has forked the task. */
    ProcessTree(long parent) {
        Deque<String> pending = new ArrayDeque<>(children(Long.toString(parent)));
        for (String pid = pending.poll(); pid != null; pid = pending.poll()) {
            String stat = stat(pid);
            // Only the process that watches for the agent's end is in the shell's group.
            if (!stat.isEmpty() && field(stat, GROUP) != parent) {
                add(pid, stat);
                pending.addAll(children(pid));
            }
        }
    }

    private void add(String pid, String stat) {
        pids.add(pid);
        cpuMillis += millis(stat, USER_TIME) + millis(stat, CHILDRENS_USER_TIME);
        String status = read(pid + "/status");
        long resident = bytes(status, "VmRSS");
        residentBytes += resident;
        largestResidentBytes = Math.max(largestResidentBytes, resident);
        largestPeakBytes = Math.max(largestPeakBytes, bytes(status, "VmHWM"));
    }

    boolean isEmpty() {
        return pids.isEmpty();
    }

    /** With that of the ended processes for which these have waited. */
    long cpuMillis() {
        return cpuMillis;
    }

    /** The most of an earlier peak, the peak of any one process, and what all hold now. */
    long peakBytes(long earlier) {
        long peak = Math.max(earlier, largestPeakBytes);
        if (residentBytes <= peak || residentBytes - largestResidentBytes < NEGLIGIBLE_BYTES) {
            return Math.max(peak, residentBytes);
        }
        // Forked workers share pages, which each counts in full as resident. Its share of them costs more to read.
        return Math.max(
                peak,
                pids.stream()
                        .mapToLong(pid -> bytes(read(pid + "/smaps_rollup"), "Pss"))
                        .sum());
    }

    /** The CPU time of all the processes for which this one has waited, and for which those had. Empty if it is gone. */
    static OptionalLong endedChildrensCpuMillis(long pid) {
        String stat = stat(Long.toString(pid));
        return stat.isEmpty() ? OptionalLong.empty() : OptionalLong.of(millis(stat, CHILDRENS_USER_TIME));
    }

    private static List<String> children(String pid) {
        List<String> children = new ArrayList<>();
        String[] threads = new File("/proc/" + pid + "/task").list();
        for (String thread : threads == null ? new String[0] : threads) {
            Splitter.on(' ')
                    .omitEmptyStrings()
                    .split(read(pid + "/task/" + thread + "/children"))
                    .forEach(children::add);
        }
        return children;
    }

    /** One read, since it is made after every task. */
    private static String stat(String pid) {
        try (InputStream in = new FileInputStream("/proc/" + pid + "/stat")) {
            byte[] bytes = new byte[STAT_BYTES];
            return new String(bytes, 0, Math.max(0, in.read(bytes)), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }

    private static String read(String file) {
        try (InputStream in = new FileInputStream("/proc/" + file)) {
            return new String(ByteStreams.toByteArray(in), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }

    /** A user time is followed by its system time. */
    private static long millis(String stat, int userTime) {
        return (field(stat, userTime) + field(stat, userTime + 1)) * MILLIS_PER_TICK;
    }

    private static long field(String stat, int index) {
        int start = stat.lastIndexOf(')') + 2;
        for (int i = 0; i < index; i++) {
            start = stat.indexOf(' ', start) + 1;
        }
        return Long.parseLong(stat, start, stat.indexOf(' ', start), 10);
    }

    /** From a line such as {@code VmRSS: 12 kB}, or 0 if there is none. */
    private static long bytes(String text, String name) {
        int line = text.indexOf("\n" + name + ":");
        int unit = text.indexOf(" kB", line);
        return line < 0 || unit < 0
                ? 0
                : 1024
                        * Long.parseLong(
                                text.substring(line + name.length() + 2, unit).strip());
    }
}
