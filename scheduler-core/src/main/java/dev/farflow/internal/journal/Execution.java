package dev.farflow.internal.journal;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A successful attempt of a task.
 *
 * @param current it is the task's latest, and other tasks have not since written all its outputs
 * @param variables {@code NAME=VALUE} lines
 * @param reason why it ran; null if an earlier release ran it
 * @param repeats the further sites at which it ran, with the same outputs
 */
public record Execution(
        long id,
        long run,
        String task,
        String kind,
        boolean current,
        boolean repeatable,
        String script,
        String variables,
        String site,
        String node,
        Instant ended,
        double seconds,
        @Nullable String reason,
        Usage usage,
        List<RecordedFile> reads,
        List<RecordedFile> writes,
        List<String> repeats) {

    public Instant started() {
        return ended.minusMillis(Math.round(seconds * 1000));
    }
}
