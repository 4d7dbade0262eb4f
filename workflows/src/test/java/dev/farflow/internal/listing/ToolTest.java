package dev.farflow.internal.listing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ToolTest {
    @TempDir
    Path folder;

    private String shell(String script) {
        ListRequest request = new ListRequest(folder.resolve("file"), List.of(), Map.of(), warning -> {});
        return Tool.run(request, "dash", Map.of(), List.of("sh", "-c", script));
    }

    @Test
    void aChildThatOutlivesTheToolIsNotWaitedFor() {
        long child = Long.parseLong(shell("sleep 100 & echo $!").strip());

        assertThat(ProcessHandle.of(child).orElseThrow().destroy()).isTrue();
    }

    @Test
    void anInterruptEndsTheToolAndItsChildren() throws Exception {
        FutureTask<String> listing = new FutureTask<>(() -> {
            try {
                return shell("sleep 100 & echo $! > new; mv new pid; wait");
            } catch (CancellationException e) {
                return "cancelled";
            }
        });
        Thread thread = new Thread(listing);
        thread.start();
        while (!Files.exists(folder.resolve("pid"))) {
            Thread.sleep(10);
        }
        ProcessHandle child = ProcessHandle.of(
                        Long.parseLong(Files.readString(folder.resolve("pid")).strip()))
                .orElseThrow();

        thread.interrupt();

        assertThat(listing.get()).isEqualTo("cancelled");
        // A killed process has no command, even where nothing reaps it.
        while (child.info().command().isPresent()) {
            Thread.sleep(10);
        }
    }
}
