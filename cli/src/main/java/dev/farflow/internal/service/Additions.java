package dev.farflow.internal.service;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.farflow.internal.coordinator.Intake;
import dev.farflow.internal.coordinator.TaskOutcome;
import dev.farflow.internal.coordinator.WorkflowLoader;
import dev.farflow.internal.document.Spelling;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.regex.Pattern;

/** What the service keeps of an open run besides its events: the additions by id, the tasks' outcomes, and when its client was last active. */
final class Additions {
    private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,99}");

    private record Accepted(HashCode body, List<String> tasks) {}

    private final Intake intake;
    private final Function<RequestBody, WorkflowLoader> loaders;
    private final Duration idleTimeout;
    private final Map<String, Accepted> accepted = new HashMap<>();
    private final Queue<TaskOutcome> outcomes = new ConcurrentLinkedQueue<>();
    private volatile long lastActive = System.nanoTime();

    Additions(Intake intake, Function<RequestBody, WorkflowLoader> loaders, Duration idleTimeout) {
        this.intake = intake;
        this.loaders = loaders;
        this.idleTimeout = idleTimeout;
    }

    /** Returns the new tasks' ids. A request that is sent again adds nothing, and gets the first one's answer. */
    synchronized List<String> add(String id, byte[] body) throws IOException, InterruptedException {
        if (!ID.matcher(id).matches()) {
            throw new BadInputException(Spelling.quote(id) + " cannot be an addition's id; use up to 100 ASCII letters,"
                    + " digits, and _ . or -, and start with a letter or digit");
        }
        lastActive = System.nanoTime();
        HashCode digest = Hashing.sha256().hashBytes(body);
        Accepted first = accepted.get(id);
        if (first == null) {
            RequestBody posted = RequestBody.parse(body);
            posted.body().allowOnly(List.of("workflow", "params", "targets"));
            first = new Accepted(digest, intake.add(loaders.apply(posted)));
            accepted.put(id, first);
        } else if (!first.body().equals(digest)) {
            throw HttpError.conflict("the run has an addition " + id + " with another body; give this one a new id");
        }
        return first.tasks();
    }

    void close() {
        intake.close();
    }

    boolean isOpen() {
        return intake.isOpen();
    }

    void ended(TaskOutcome outcome) {
        lastActive = System.nanoTime();
        outcomes.add(outcome);
    }

    /** In the order in which they were announced. */
    List<TaskOutcome> outcomes() {
        return List.copyOf(outcomes);
    }

    /** If the client seems to be gone, says so in words. */
    Optional<String> abandonment() {
        return intake.isIdle()
                        && Duration.ofNanos(System.nanoTime() - lastActive).compareTo(idleTimeout) > 0
                ? Optional.of("the run is cancelled, since it has had no task for its idleTimeout of "
                        + Units.formatSeconds(idleTimeout.toMillis() / 1e3) + " and has not been closed")
                : Optional.empty();
    }

    static void writeJson(JsonGenerator json, TaskOutcome outcome) throws IOException {
        json.writeStringField("task", outcome.task());
        json.writeStringField("status", outcome.status().name().toLowerCase(Locale.ROOT));
        if (!outcome.message().isEmpty()) {
            json.writeStringField("message", outcome.message());
        }
        if (outcome.status() == TaskOutcome.Status.FAILED) {
            json.writeNumberField("exitCode", outcome.exitCode());
            json.writeStringField("logTail", outcome.logTail());
        }
    }
}
