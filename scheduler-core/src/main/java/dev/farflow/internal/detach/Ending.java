package dev.farflow.internal.detach;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.coordinator.RunOutline;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.core.outcome.Failure;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a run has ended: with a report, or with an error in its place. */
public record Ending(
        @Nullable RunOutline outline,
        @Nullable RunReport report,
        @Nullable RunError error) {
    public static Ending of(RunOutline outline, RunReport report) {
        return new Ending(outline, report, null);
    }

    public static Ending of(RunError error) {
        return new Ending(null, null, error);
    }

    /** Succeeded, failed or cancelled. */
    public String status() {
        if (report != null) {
            return report.outcome().status().name().toLowerCase(Locale.ROOT);
        }
        return requireNonNull(error).kind() == RunError.Kind.INTERRUPTED ? "cancelled" : "failed";
    }

    /** The first reason why it did not succeed, or an empty text. */
    String cause() {
        return report == null
                ? requireNonNull(error).message()
                : report.outcome().failures().stream()
                        .map(Failure::message)
                        .findFirst()
                        .orElse("");
    }
}
