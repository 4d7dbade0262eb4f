package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.history.inventory.Cleanup;
import dev.farflow.internal.unit.Units;
import java.io.IOException;

/** What {@code farflow clean} removed, or would remove. */
public record CleanupSummary(Cleanup cleanup, boolean dryRun) {
    private static final int MOST_SPARED = 5;

    public String text() {
        String text = (dryRun ? "Would free " : "Freed ") + Units.formatBytes(cleanup.bytes()) + ": "
                + Words.count(cleanup.replicas(), "replica") + ", "
                + (cleanup.folders() == 0 ? "" : Words.count(cleanup.folders(), "kept folder") + ", ")
                + Words.count(cleanup.logs(), "log") + " and "
                + Words.count(cleanup.executions(), "superseded record") + ".";
        return cleanup.spared().isEmpty()
                ? text
                : text + "\nSpared, as the only copy is in a store: "
                        + Words.abridged(cleanup.spared(), MOST_SPARED, path -> path)
                        + "\nFetch them with farflow get, or remove them with --all --force.";
    }

    public void writeJson(JsonGenerator json) throws IOException {
        json.writeBooleanField("dryRun", dryRun);
        json.writeNumberField("freedBytes", cleanup.bytes());
        json.writeNumberField("replicas", cleanup.replicas());
        json.writeNumberField("folders", cleanup.folders());
        json.writeNumberField("logs", cleanup.logs());
        json.writeNumberField("records", cleanup.executions());
        json.writeArrayFieldStart("spared");
        for (String path : cleanup.spared()) {
            json.writeString(path);
        }
        json.writeEndArray();
    }
}
