package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.history.review.RunStatus;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.StringJoiner;

/** How a run stands. The tasks are those that the user asked about, if any. */
public record StatusSummary(RunStatus status, List<RunStatus.TaskState> asked) {
    private static final List<String> STATES = List.of("failed", "running", "waiting");
    private static final int MOST_OF_A_STATE = 10;

    public String text() {
        StringJoiner text = new StringJoiner("\n").add(headline());
        asked.forEach(task -> text.add(describe(task)));
        if (asked.isEmpty()) {
            for (String state : STATES) {
                List<RunStatus.TaskState> tasks = status.inState(state);
                tasks.stream().limit(MOST_OF_A_STATE).forEach(task -> text.add(describe(task)));
                if (tasks.size() > MOST_OF_A_STATE) {
                    text.add("  and " + (tasks.size() - MOST_OF_A_STATE) + " more " + state);
                }
            }
        }
        return text.toString();
    }

    private String headline() {
        Instant ended = status.ended();
        String run = "Run " + status.run() + " of " + status.workflow() + ", started " + Words.moment(status.started());
        String outcome = ended != null
                ? (status.state().equals("cancelled") ? "was interrupted" : status.state()) + " after "
                        + Units.formatSeconds(Math.max(
                                        0,
                                        Duration.between(status.started(), ended)
                                                .toMillis())
                                / 1000.0)
                : status.isUnderWay() ? "is under way" : "was killed; the same command carries on";
        StringJoiner counts = new StringJoiner(", ").add(status.ran() + " ran");
        if (reused() > 0) {
            counts.add(reused() + " reused");
        }
        for (String state : STATES) {
            if (count(state) > 0) {
                counts.add(count(state) + " " + state);
            }
        }
        return run + ", " + outcome + ".\n" + Words.count(status.total(), "task") + ": " + counts + ".";
    }

    /** A run that stopped short does not record which of its other tasks it reused. */
    private long reused() {
        return status.isUnderWay() || status.state().equals("succeeded")
                ? Math.max(
                        0, status.total() - status.ran() - status.unfinished().size())
                : 0;
    }

    private long count(String state) {
        return status.inState(state).stream()
                .filter(task -> task.task() != null)
                .count();
    }

    private static String describe(RunStatus.TaskState task) {
        return "  " + (task.task() == null ? "" : task.task() + ": ") + task.state()
                + (task.state().equals("failed") && !task.detail().startsWith("on ") ? ": " : " ")
                + task.detail().replace("\n", "\n    ")
                + (task.details() == null ? "" : new TaskDetailsOutput(task.details()).text());
    }

    public void writeJson(JsonGenerator json) throws IOException {
        Instant ended = status.ended();
        json.writeNumberField("run", status.run());
        json.writeStringField("workflow", status.workflow());
        json.writeStringField("status", status.state());
        json.writeStringField("started", status.started().toString());
        json.writeStringField("ended", ended == null ? null : ended.toString());
        json.writeObjectFieldStart("tasks");
        json.writeNumberField("total", status.total());
        json.writeNumberField("ran", status.ran());
        for (String state : STATES) {
            json.writeNumberField(state, count(state));
        }
        json.writeEndObject();
        json.writeArrayFieldStart("details");
        for (RunStatus.TaskState task : asked.isEmpty() ? status.unfinished() : asked) {
            json.writeStartObject();
            json.writeStringField("task", task.task());
            json.writeStringField("state", task.state());
            json.writeStringField("reason", task.detail());
            if (task.details() != null) {
                new TaskDetailsOutput(task.details()).writeJson(json);
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
