package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.detach.CurrentRun;
import dev.farflow.internal.detach.Ending;
import dev.farflow.internal.detach.StatusAnswer;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.history.review.RunStatus;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * How a run stands.
 *
 * @param site where its coordinator and its journal are; null for here
 */
public record StatusSummary(StatusAnswer answer, @Nullable String site) {
    private static final List<String> STATES = List.of("failed", "running", "waiting");
    public static final int MOST_OF_A_STATE = 10;

    public RunStatus status() {
        return answer.run();
    }

    public String text() {
        StringJoiner text = new StringJoiner("\n").add(headline());
        answer.asked().forEach(task -> text.add(describe(task)));
        if (answer.asked().isEmpty()) {
            for (String state : STATES) {
                List<RunStatus.TaskState> tasks = status().inState(state);
                tasks.stream().limit(MOST_OF_A_STATE).forEach(task -> text.add(describe(task)));
                int more = Math.max(0, tasks.size() - MOST_OF_A_STATE)
                        + (tasks.isEmpty() ? 0 : status().unlisted().getOrDefault(state, 0));
                if (more > 0) {
                    text.add("  and " + more + " more " + state);
                }
            }
        }
        advice().ifPresent(text::add);
        return text.toString();
    }

    /** What the user should know of a run that is detached or was killed. */
    private Optional<String> advice() {
        CurrentRun current = answer.current();
        Ending ending = current.ending();
        LiveStatus live = current.live();
        if (live != null && !live.stage().isEmpty()) {
            return Optional.of("It is " + live.stage() + ".");
        } else if (current.phase() == CurrentRun.Phase.DETACHED && live == null && status().isUnderWay()) {
            return Optional.of("Its coordinator is being started.");
        } else if (current.phase() == CurrentRun.Phase.KILLED) {
            return Optional.of(
                    "Its coordinator has died; farflow attach starts it again, and farflow cancel ends the run.");
        } else if (ending != null && ending.error() != null && !ending.status().equals("cancelled")) {
            return Optional.of("It stopped: " + ending.error().message());
        } else if (current.phase() == CurrentRun.Phase.UNCOLLECTED || (site != null && ending != null)) {
            return Optional.of("What it made waits at the sites; farflow attach brings the results.");
        }
        return answer.hasAgents() && status().state().equals("killed")
                ? Optional.of("Its tasks and jobs at the sites go on until the lease ends; farflow cancel stops them.")
                : Optional.empty();
    }

    private String headline() {
        Instant ended = status().ended();
        String run = "Run " + status().run() + " of " + status().workflow() + ", started "
                + Words.moment(status().started()) + (site == null ? "" : " at site " + site);
        String outcome = ended != null
                ? (status().state().equals("cancelled") ? "was interrupted" : status().state()) + " after "
                        + Units.formatSeconds(status().seconds())
                : status().isUnderWay()
                        ? "is under way"
                        : answer.current().phase() == CurrentRun.Phase.NONE
                                ? "was killed; the same command carries on"
                                : "was cut short";
        StringJoiner counts = new StringJoiner(", ").add(status().ran() + " ran");
        if (reused() > 0) {
            counts.add(reused() + " reused");
        }
        for (String state : STATES) {
            if (count(state) > 0) {
                counts.add(count(state) + " " + state);
            }
        }
        return run + ", " + outcome + ".\n" + Words.count(status().total(), "task") + ": " + counts + ".";
    }

    /** A run that stopped short does not record which of its other tasks it reused. */
    private long reused() {
        return status().isUnderWay() || status().state().equals("succeeded")
                ? Math.max(
                        0,
                        status().total()
                                - status().ran()
                                - STATES.stream().mapToLong(this::count).sum())
                : 0;
    }

    private long count(String state) {
        return status().count(state);
    }

    private static String describe(RunStatus.TaskState task) {
        return "  " + (task.task() == null ? "" : task.task() + ": ") + task.state()
                + (task.state().equals("failed") && !task.detail().startsWith("on ") ? ": " : " ")
                + task.detail().replace("\n", "\n    ")
                + (task.details() == null ? "" : new TaskDetailsOutput(task.details()).text());
    }

    public void writeJson(JsonGenerator json) throws IOException {
        Instant ended = status().ended();
        json.writeNumberField("run", status().run());
        json.writeStringField("workflow", status().workflow());
        json.writeStringField("status", status().state());
        if (site != null) {
            json.writeStringField("site", site);
        }
        json.writeStringField("started", status().started().toString());
        json.writeStringField("ended", ended == null ? null : ended.toString());
        json.writeObjectFieldStart("tasks");
        json.writeNumberField("total", status().total());
        json.writeNumberField("ran", status().ran());
        for (String state : STATES) {
            json.writeNumberField(state, count(state));
        }
        json.writeEndObject();
        json.writeArrayFieldStart("details");
        for (RunStatus.TaskState task : answer.asked().isEmpty() ? status().unfinished() : answer.asked()) {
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
