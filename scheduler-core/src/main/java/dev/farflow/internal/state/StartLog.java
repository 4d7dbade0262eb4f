package dev.farflow.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The tasks that were started since the workflow's last run that came to its own end. Each start is written at once,
 * whereas a kill loses the journal's latest records.
 */
public final class StartLog implements Closeable {
    /**
     * One start of a task.
     *
     * @param lastExecution the journal's newest execution at that moment
     * @param certain false if the task was sent ahead, and may never have had its turn
     */
    public record Start(long lastExecution, boolean certain) {}

    private final Path file;
    private final Map<String, Start> earlier = new HashMap<>();
    private final OutputStream out;

    public StartLog(StateFolder state, String workflow) throws IOException {
        file = state.path().resolve("started-" + Logs.fileName(workflow));
        if (Files.exists(file)) {
            for (String line :
                    new String(Files.readAllBytes(file), UTF_8).lines().toList()) {
                List<String> fields = Splitter.on(' ').splitToList(line);
                Long execution = Longs.tryParse(fields.get(0));
                // A power cut may have torn a line.
                if (fields.size() == 3 && execution != null) {
                    earlier.put(fields.get(2), new Start(execution, Boolean.parseBoolean(fields.get(1))));
                }
            }
        }
        out = new FileOutputStream(file.toFile(), true);
    }

    /** Those of all the folder's workflows. */
    public static List<Path> filesIn(StateFolder state) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(state.path(), "started-*")) {
            return ImmutableList.copyOf(files);
        }
    }

    /** The task's latest start in an earlier run. */
    public Optional<Start> earlier(String task) {
        return earlier.isEmpty() ? Optional.empty() : Optional.ofNullable(earlier.get(Logs.fileName(task)));
    }

    public void add(String task, Start start) throws IOException {
        out.write((start.lastExecution() + " " + start.certain() + " " + Logs.fileName(task) + "\n").getBytes(UTF_8));
    }

    /** For a run that has come to its own end. */
    public void clear() throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
