package dev.farflow.internal.run;

import dev.farflow.internal.decision.Outcome;

/** What a finished run measured. If {@code emulated}, its links were held to the platform's figures. */
public record RunReport(String strategy, Outcome outcome, double elapsedSeconds, boolean emulated) {
    public boolean succeeded() {
        return outcome.status() == Outcome.Status.SUCCEEDED;
    }
}
