package dev.farflow.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.farflow.internal.journal.Usage;
import dev.farflow.internal.unit.Units;
import java.io.IOException;
import java.util.Optional;

/** What an attempt used, as text or JSON. A figure that was not measured is left out. */
final class UsageOutput {
    private UsageOutput() {}

    /** Empty if nothing was measured. */
    static Optional<String> text(Usage usage) {
        Long cpu = usage.cpuMillis();
        Long peak = usage.peakBytes();
        if (cpu == null) {
            return Optional.empty();
        }
        return Optional.of((cpu == 0 ? "under 10 ms" : Units.formatSeconds(cpu / 1000.0)) + " of CPU"
                + (peak == null ? "" : " and a peak of " + Units.formatBytes(peak) + " of memory"));
    }

    static void writeJson(JsonGenerator json, Usage usage) throws IOException {
        Long cpu = usage.cpuMillis();
        Long peak = usage.peakBytes();
        if (cpu != null) {
            json.writeNumberField("cpuSeconds", cpu / 1000.0);
        }
        if (peak != null) {
            json.writeNumberField("peakMemoryBytes", peak);
        }
    }
}
