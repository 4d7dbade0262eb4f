package dev.farflow.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a made-up /proc of a host with eight cores. */
class OthersLoadTest {
    @TempDir
    Path proc;

    private int samples;
    private int busy;
    private int ours;

    /** Lets a second pass in which so many cores work for Farflow's tasks and for other people. */
    private int after(OthersLoad load, int own, int others) throws IOException {
        ours += 100 * own;
        busy += 100 * (own + others);
        Files.createDirectories(proc.resolve("self"));
        Files.writeString(
                proc.resolve("stat"),
                "cpu  %d 0 0 %d 0 0 0 0\n".formatted(busy, 800 * ++samples - busy) + "cpu0 0\n".repeat(8));
        process(10, "java", 1, 0);
        process(11, "a (task)", 10, ours);
        process(12, "theirs", 1, busy - ours);
        return load.measure();
    }

    private void process(int id, String name, int parent, int ticks) throws IOException {
        Path folder = Files.createDirectories(proc.resolve(String.valueOf(id)));
        Files.writeString(
                folder.resolve("stat"), "%d (%s) S %d%s %d 0 0 0 0".formatted(id, name, parent, " 0".repeat(9), ticks));
        Files.writeString(folder.resolve("cmdline"), name + " " + AgentMain.class.getName());
    }

    @ParameterizedTest
    @CsvSource({"8, 8, 0, 0", "8, 5, 3, 3", "4, 4, 4, 0", "4, 2, 6, 2"})
    void slotsGiveWayOnlyToOtherPeoplesLastingLoadThatTheSpareCoresCannotTake(int slots, int own, int others, int taken)
            throws IOException {
        try (OthersLoad load = new OthersLoad(proc, slots)) {
            for (int second = 0; second < 3; second++) {
                assertThat(after(load, own, others)).isZero();
            }
            assertThat(after(load, own, others)).isEqualTo(taken);
            assertThat(after(load, own, 0)).isZero();
        }
    }
}
