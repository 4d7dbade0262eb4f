package dev.farflow.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Makes servers hang, and checks how an adapter reports that. */
final class Stalls {
    static final Duration LIMIT = Duration.ofMillis(300);

    private static final Pattern STOPPED_OR_DEAD = Pattern.compile("State:\\s+[TZ]");

    private Stalls() {}

    static void expectStall(FileSystemAdapter adapter, Address named, ThrowingConsumer<FileSystemAdapter> operation) {
        assertThatThrownBy(() -> operation.accept(new WatchedAdapter(adapter, LIMIT)))
                .isInstanceOf(StalledException.class)
                .hasMessageContainingAll(named.toString(), "no progress for 0.3 s");
    }

    /** The processes must be ones that the test started. */
    static void whileStopped(List<Long> pids, Runnable check) throws Exception {
        assertThat(pids).isNotEmpty();
        try {
            signal("-STOP", pids);
            // A process's other threads go on until one of them has been scheduled to take the signal.
            for (long pid : pids) {
                while (!isStoppedOrGone(pid)) {
                    Thread.sleep(5);
                }
            }
            check.run();
        } finally {
            signal("-CONT", pids);
        }
    }

    private static void signal(String signal, List<Long> pids) throws Exception {
        for (long pid : pids) {
            int status = new ProcessBuilder("kill", signal, Long.toString(pid))
                    .start()
                    .waitFor();
            // A server's child for an earlier client may have ended since it was listed.
            assertThat(status == 0 || ProcessHandle.of(pid).isEmpty())
                    .as("kill %s %d", signal, pid)
                    .isTrue();
        }
    }

    private static boolean isStoppedOrGone(long pid) {
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/" + pid + "/task"))) {
            for (Path thread : threads) {
                if (!STOPPED_OR_DEAD
                        .matcher(Files.readString(thread.resolve("status")))
                        .find()) {
                    return false;
                }
            }
            return true;
        } catch (IOException | DirectoryIteratorException e) {
            return ProcessHandle.of(pid).isEmpty();
        }
    }
}
