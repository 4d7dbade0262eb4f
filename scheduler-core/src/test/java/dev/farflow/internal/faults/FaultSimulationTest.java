package dev.farflow.internal.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** See "Fault simulation" in docs/architecture.md. */
class FaultSimulationTest {
    private static final int SCHEDULES = Integer.getInteger("farflow.schedules", 1000);
    private static final Long ONLY_SEED = Long.getLong("farflow.seed");

    /** A schedule takes milliseconds. This catches a loop within one event, which no count of events can. */
    private static final long STUCK_SECONDS = 60;

    @Test
    void everyScheduleKeepsTheInvariants() {
        ExecutorService player = Executors.newSingleThreadExecutor(
                new ThreadFactoryBuilder().setDaemon(true).build());
        Consumer<Object> log = ONLY_SEED == null ? line -> {} : System.out::println;
        LongStream seeds = ONLY_SEED == null ? LongStream.rangeClosed(1, SCHEDULES) : LongStream.of(ONLY_SEED);
        try {
            seeds.forEach(seed -> assertThat(player.submit(() -> new FaultSchedule(seed, log).play()))
                    .as("the schedule that -Dfarflow.seed=%d replays", seed)
                    .succeedsWithin(STUCK_SECONDS, TimeUnit.SECONDS));
        } finally {
            player.shutdownNow();
        }
    }
}
