package dev.farflow.internal.service;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.core.outcome.Progress;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A named run's status, as the service reports it.
 *
 * @param submission how many times the name has been accepted
 * @param open whether it takes further tasks
 * @param progress the latest, if the run has begun and this process saw it
 */
record RunState(
        String name,
        String folder,
        long submission,
        Phase phase,
        boolean open,
        @Nullable Progress progress) {
    enum Phase {
        RUNNING,
        SUCCEEDED,
        FAILED,
        CANCELLED
    }

    RunState in(Phase next) {
        return new RunState(name, folder, submission, next, open && next == Phase.RUNNING, progress);
    }

    RunState closed() {
        return new RunState(name, folder, submission, phase, false, progress);
    }

    RunState at(Progress latest) {
        return new RunState(name, folder, submission, phase, open, latest);
    }

    void writeJson(JsonGenerator json) throws IOException {
        json.writeStringField("name", name);
        json.writeStringField("folder", folder);
        json.writeNumberField("submission", submission);
        json.writeStringField("status", phase.name().toLowerCase(Locale.ROOT));
        if (open) {
            json.writeBooleanField("open", true);
        }
        if (progress != null) {
            json.writeFieldName("progress");
            json.writeRawValue(json(progress));
        }
    }

    static String json(Progress progress) {
        return JsonText.of(json -> {
            json.writeNumberField("total", progress.total());
            json.writeNumberField("done", progress.done());
            json.writeNumberField("running", progress.running());
            json.writeNumberField("failures", progress.failures());
            json.writeNumberField("crossSiteBytes", progress.crossSiteBytes());
        });
    }
}
