package dev.farflow.internal.watch;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.Waits;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.history.review.LiveStatus;
import java.io.IOException;

/** The reply to {@code /state}, which {@code live.js} draws. Times are milliseconds. */
final class LiveJson {
    private LiveJson() {}

    static void write(RunFollower.News news, JsonGenerator json) throws IOException {
        json.writeNumberField("overdue", news.overdue().toMillis());
        RunFollower.Reading reading = news.reading();
        json.writeBooleanField("known", reading != null);
        if (reading == null) {
            return;
        }
        json.writeStringField("problem", reading.problem());
        if (reading.report() != null) {
            json.writeStringField("report", reading.report().id());
        }
        if (reading.live() != null) {
            json.writeObjectFieldStart("live");
            writeProgress(reading.live(), json);
            writeTasks(reading.live().overview(), json);
            writeSites(reading.live().overview(), json);
            json.writeEndObject();
        }
    }

    private static void writeProgress(LiveStatus status, JsonGenerator json) throws IOException {
        Progress progress = status.overview().progress();
        json.writeNumberField("number", status.run());
        json.writeStringField("workflow", status.workflow());
        json.writeNumberField("started", status.started().toEpochMilli());
        json.writeNumberField("elapsed", millis(status.elapsedSeconds()));
        json.writeStringField("stage", status.stage());
        json.writeNumberField("total", progress.total());
        json.writeNumberField("done", progress.done());
        json.writeNumberField("ran", status.overview().ran());
        json.writeNumberField("running", status.overview().count("running"));
        json.writeNumberField("waiting", status.overview().count("waiting"));
        json.writeNumberField("failureCount", progress.failures());
        json.writeNumberField("workDone", progress.workDone());
    }

    private static void writeTasks(Overview overview, JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("tasks");
        for (Waits.Wait task : overview.tasks()) {
            json.writeStartObject();
            json.writeStringField("name", task.task());
            json.writeStringField("state", task.state());
            json.writeStringField("reason", task.reason());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeArrayFieldStart("failures");
        for (Failure failure : overview.failures()) {
            json.writeStartObject();
            json.writeStringField("task", requireNonNullElse(failure.task(), ""));
            json.writeStringField("message", failure.message());
            json.writeStringField("log", failure.logTail());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void writeSites(Overview overview, JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("nodes");
        for (Overview.Node node : overview.nodes()) {
            json.writeStartObject();
            json.writeStringField("site", node.site());
            json.writeStringField("name", node.name());
            json.writeStringField("state", node.state());
            json.writeStringField("reason", node.reason());
            json.writeNumberField("slots", node.slots());
            json.writeNumberField("running", node.running());
            json.writeNumberField("millis", millis(node.seconds()));
            if (Double.isFinite(node.secondsLeft())) {
                json.writeNumberField("left", millis(node.secondsLeft()));
            }
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeArrayFieldStart("links");
        for (Traffic.Flow link : overview.traffic().links()) {
            json.writeStartObject();
            json.writeStringField("source", link.from());
            json.writeStringField("target", link.to());
            json.writeNumberField("bytes", link.bytes());
            json.writeNumberField("wire", link.wireBytes());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static long millis(double seconds) {
        return Math.max(0, Math.round(1000 * seconds));
    }
}
