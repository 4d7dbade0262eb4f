package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import dev.farflow.internal.history.review.TaskDetails;
import dev.farflow.internal.journal.AttemptTable;
import dev.farflow.internal.journal.KeptFolderTable;
import dev.farflow.internal.shell.ShellQuote;
import dev.farflow.internal.unit.Units;
import java.io.IOException;

/** Why a task ran, its attempts and its kept folder, as text or JSON. */
record TaskDetailsOutput(TaskDetails details) {
    /** Lines to follow the task's state. Each begins with a line break. */
    String text() {
        StringBuilder text = new StringBuilder();
        if (details.reason() != null) {
            add(text, "why", details.reason());
        }
        for (AttemptTable.Attempt attempt : details.attempts()) {
            add(
                    text,
                    attempt.succeeded() ? "ran" : "tried",
                    "on " + attempt.node() + " for " + Units.formatSeconds(attempt.seconds())
                            + UsageOutput.text(attempt.usage())
                                    .map(used -> ", with " + used)
                                    .orElse("")
                            + (attempt.succeeded() ? "" : ": " + attempt.cause()));
        }
        KeptFolderTable.Row folder = details.folder();
        if (folder != null) {
            add(
                    text,
                    "folder",
                    folder.outOfReach()
                            ? "left on the own disk of " + folder.node() + ", which goes with its job or Pod"
                            : "kept on " + folder.node() + " (" + Units.formatBytes(folder.bytes())
                                    + (folder.confined() ? ", confined" : "") + "): farflow shell "
                                    + ShellQuote.quote(folder.task()));
        }
        return text.toString();
    }

    private static void add(StringBuilder text, String label, String line) {
        text.append("\n    ").append(Strings.padEnd(label, 7, ' ')).append(line.replace("\n", "\n           "));
    }

    void writeJson(JsonGenerator json) throws IOException {
        if (details.reason() != null) {
            json.writeStringField("why", details.reason());
        }
        json.writeArrayFieldStart("attempts");
        for (AttemptTable.Attempt attempt : details.attempts()) {
            json.writeStartObject();
            json.writeNumberField("run", attempt.run());
            json.writeStringField("outcome", attempt.outcome());
            json.writeStringField("cause", attempt.succeeded() ? null : attempt.cause());
            json.writeStringField("site", attempt.site());
            json.writeStringField("node", attempt.node());
            json.writeStringField("ended", attempt.ended().toString());
            json.writeNumberField("seconds", attempt.seconds());
            UsageOutput.writeJson(json, attempt.usage());
            json.writeEndObject();
        }
        json.writeEndArray();
        KeptFolderTable.Row folder = details.folder();
        if (folder != null && !folder.outOfReach()) {
            json.writeObjectFieldStart("folder");
            json.writeStringField("site", folder.site());
            json.writeStringField("node", folder.node());
            json.writeNumberField("bytes", folder.bytes());
            json.writeBooleanField("confined", folder.confined());
            json.writeEndObject();
        }
    }
}
