package dev.farflow.internal.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.report.RunSection;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RunFollowerTest implements RunSource {
    private final List<String> calls = new ArrayList<>();
    private final Ticker clock = new Ticker() {
        @Override
        public long read() {
            return now.toNanos();
        }
    };
    private Duration now = Duration.ZERO;
    private Optional<LiveStatus> live = Optional.empty();
    private String revision = "first";
    private boolean broken;

    @Override
    public Optional<LiveStatus> live() throws IOException {
        calls.add("live");
        if (broken) {
            throw new IOException("the disk is gone");
        }
        return live;
    }

    @Override
    public String revision() {
        return revision;
    }

    @Override
    public Optional<RunSection> latest() {
        calls.add("latest");
        return Optional.empty();
    }

    private static Optional<LiveStatus> runOf(int tasks) {
        return Optional.of(new LiveStatus(1, "flow", Instant.EPOCH, 1, "", Overview.ofTasks(tasks)));
    }

    private RunFollower.News askAfter(int millis, RunFollower follower) throws InterruptedException {
        now = now.plusMillis(millis);
        return follower.news(Duration.ZERO);
    }

    @Test
    void manyPagesAskALargeRunOnceInFiveSecondsAndNeverForItsJournal() throws Exception {
        RunFollower follower = new RunFollower(this, Runnable::run, clock);
        live = runOf(100_000);

        for (int request = 0; request < 600; request++) {
            askAfter(100, follower);
        }

        assertThat(calls).containsOnly("live").hasSize(13);
    }

    @Test
    void theJournalIsReadOnceForEachRevisionAndAfterEachRun() throws Exception {
        RunFollower follower = new RunFollower(this, Runnable::run, clock);
        askAfter(0, follower);
        askAfter(1000, follower);
        revision = "second";
        askAfter(1000, follower);
        live = runOf(1);
        askAfter(1000, follower);
        live = Optional.empty();
        askAfter(1000, follower);

        assertThat(calls).containsExactly("live", "latest", "live", "live", "latest", "live", "live", "latest");
    }

    @Test
    void aFailedReadingKeepsTheLastStatusAndSaysWhy() throws Exception {
        RunFollower follower = new RunFollower(this, Runnable::run, clock);
        live = runOf(1);
        askAfter(0, follower);

        broken = true;
        RunFollower.Reading during = askAfter(1000, follower).reading();
        broken = false;

        assertThat(during.live()).isEqualTo(live.orElseThrow());
        assertThat(during.problem()).contains("the disk is gone");
        assertThat(askAfter(1000, follower).reading().problem()).isEmpty();
    }

    @Test
    void aSourceThatBlocksIsAskedOnceAndThePageHearsHowLongItHasBeen() throws Exception {
        List<Runnable> readings = new ArrayList<>();
        RunFollower follower = new RunFollower(this, readings::add, clock);
        askAfter(0, follower);

        assertThat(askAfter(20_000, follower)).isEqualTo(new RunFollower.News(null, Duration.ofSeconds(20)));
        assertThat(readings).hasSize(1);

        readings.get(0).run();
        assertThat(askAfter(0, follower).overdue()).isZero();
    }
}
