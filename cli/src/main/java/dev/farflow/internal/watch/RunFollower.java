package dev.farflow.internal.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ticker;
import com.google.common.hash.Hashing;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.report.PageData;
import dev.farflow.internal.report.ReportContents;
import dev.farflow.internal.report.RunSection;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the source when a page asks and the last reading is old. With no page open, it reads nothing. */
final class RunFollower {
    private static final Duration LEAST_INTERVAL = Duration.ofMillis(900);
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(30);
    /** A summary stops the scheduler while it counts the tasks, so a large run is asked less often. */
    private static final Duration INTERVAL_A_TASK = Duration.ofNanos(40_000);

    /** The report's data, and a name that changes with it. */
    record Report(String id, String json) {}

    /**
     * What was last read. It has the status during a run, the report after one, and neither before the first.
     *
     * @param problem why the last reading failed, so that the rest is older; or empty
     */
    record Reading(@Nullable LiveStatus live, @Nullable Report report, String problem) {}

    /**
     * What to tell a page.
     *
     * @param reading null until the first has ended
     * @param overdue for how long a reading has been under way, or zero
     */
    record News(@Nullable Reading reading, Duration overdue) {}

    private final RunSource source;
    private final Executor reader;
    private final Ticker clock;

    private @Nullable Reading last;
    private CountDownLatch underWay = new CountDownLatch(0);
    private long beganAt;
    private long dueAt;
    /** Of the last reading, if that found no run under way. Only the reader uses it. */
    private volatile @Nullable String revision;

    RunFollower(RunSource source, Executor reader, Ticker clock) {
        this.source = source;
        this.reader = reader;
        this.clock = clock;
        this.dueAt = clock.read();
    }

    /** A source may block for minutes, so after this patience the last reading has to do. */
    News news(Duration patience) throws InterruptedException {
        boolean ended = readIfDue().await(patience.toNanos(), TimeUnit.NANOSECONDS);
        synchronized (this) {
            return new News(last, ended ? Duration.ZERO : Duration.ofNanos(clock.read() - beganAt));
        }
    }

    synchronized Optional<Report> report() {
        return Optional.ofNullable(last).map(Reading::report);
    }

    private synchronized CountDownLatch readIfDue() {
        if (underWay.getCount() == 0 && clock.read() - dueAt >= 0) {
            Reading before = last == null ? new Reading(null, null, "") : last;
            underWay = new CountDownLatch(1);
            beganAt = clock.read();
            reader.execute(() -> publish(readAfter(before)));
        }
        return underWay;
    }

    private Reading readAfter(Reading before) {
        try {
            Optional<LiveStatus> live = source.live();
            if (live.isPresent()) {
                revision = null;
                return new Reading(live.get(), null, "");
            }
            String present = source.revision();
            Report report = present.equals(revision) ? before.report() : readReport();
            revision = present;
            return new Reading(null, report, "");
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            return new Reading(before.live(), before.report(), RunError.of(e).message());
        }
    }

    private @Nullable Report readReport() throws IOException {
        Optional<RunSection> run = source.latest();
        if (run.isEmpty()) {
            return null;
        }
        String json = PageData.of(ReportContents.of(run.get()));
        return new Report(Hashing.sha256().hashString(json, UTF_8).toString(), json);
    }

    private synchronized void publish(Reading reading) {
        LiveStatus live = reading.live();
        int tasks = live == null ? 0 : live.overview().progress().total();
        last = reading;
        dueAt = clock.read()
                + Math.min(LONGEST_INTERVAL.toNanos(), LEAST_INTERVAL.toNanos() + tasks * INTERVAL_A_TASK.toNanos());
        underWay.countDown();
    }
}
