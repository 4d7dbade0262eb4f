package dev.farflow.internal.coordinator;

import dev.farflow.internal.session.RemoteSites;
import java.io.Reader;
import java.util.List;
import java.util.Optional;

/** The tasks that the client of an open run adds. */
final class IntakeSource implements TaskSource {
    private final Intake intake;
    private final EventQueue events;
    private boolean failed;

    IntakeSource(Intake intake, RemoteSites sites, EventQueue events) {
        this.intake = intake;
        this.events = events;
        intake.connect(sites, events::wake);
    }

    @Override
    public boolean isUrgent(boolean runHasRested) {
        return isExhausted() || (intake.hasAdditions() && runHasRested);
    }

    @Override
    public Optional<Reader> poll() {
        List<CheckedAddition> additions = intake.take();
        additions.forEach(addition -> addition.warnings().forEach(events::noticed));
        return additions.isEmpty()
                ? Optional.empty()
                : Optional.of(known -> CheckedAddition.appendTo(known, additions));
    }

    @Override
    public boolean isExhausted() {
        return failed || intake.isDrained();
    }

    @Override
    public void failed(String cause) {
        failed = true;
        intake.stop("tasks that it had accepted could not be set going: " + cause);
    }
}
