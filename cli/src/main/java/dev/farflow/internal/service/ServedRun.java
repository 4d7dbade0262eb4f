package dev.farflow.internal.service;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.coordinator.CoordinatorService;
import dev.farflow.internal.coordinator.RunError;
import dev.farflow.internal.coordinator.RunHandle;
import dev.farflow.internal.coordinator.RunListener;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.coordinator.TaskOutcome;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.output.Console;
import dev.farflow.internal.output.ErrorJson;
import dev.farflow.internal.output.RunJson;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The HTTP service's client of the {@link CoordinatorService}, for one run. It turns what the run reports into events. */
final class ServedRun implements RunListener {
    record Ending(RunState state, Console.JsonFields report) {}

    private final RunState submitted;
    private final Path folder;
    private final EventLog events;
    private final RunHandle handle;
    private volatile RunState state;
    private volatile @Nullable Additions additions;

    /** A client cannot be idle before its submission has been answered. */
    private volatile boolean answered;

    /** Submits the run, whose workflow is then read in the background. */
    ServedRun(CoordinatorService service, RunState submitted, RunRequest request, Root root, Path folder) {
        this.submitted = submitted;
        this.folder = folder;
        state = submitted;
        events = new EventLog(submitted.submission());
        handle = service.submit(
                StateFolder.in(folder),
                () -> {
                    // A set, because the workflow may be read twice.
                    Set<String> warnings = new LinkedHashSet<>();
                    Submission submission = request.load(root, folder, warnings::add);
                    warnings.forEach(this::noticed);
                    submission
                            .intake()
                            .ifPresent(intake -> additions = new Additions(
                                    intake,
                                    posted -> request.loader(root, folder, posted.workflow(), posted.readOptions()),
                                    requireNonNull(request.idleTimeout())));
                    return submission;
                },
                this);
    }

    /** Waits until the workflow is read or the run is cancelled. It throws if the workflow cannot be used. */
    void awaitLoaded() throws IOException, InterruptedException {
        try {
            handle.awaitLoaded();
            answered = true;
        } catch (CancellationException e) {
            // The submission still counts, and ends as cancelled.
        }
    }

    /** Blocks until the run ends, however it does. */
    Ending await() {
        try {
            RunReport report = handle.await();
            RunState.Phase phase = switch (report.outcome().status()) {
                case SUCCEEDED -> RunState.Phase.SUCCEEDED;
                case FAILED -> RunState.Phase.FAILED;
                case CANCELLED -> RunState.Phase.CANCELLED;
            };
            Outcome.Tally tasks = report.outcome().tasks();
            // The last tick came before the last tasks ended.
            note(new Progress(
                    tasks.total(),
                    tasks.ran() + tasks.reused(),
                    0,
                    tasks.failed(),
                    report.outcome().traffic().crossSiteBytes(),
                    1));
            return new Ending(state.in(phase), json -> RunJson.write(json, report));
        } catch (CancellationException e) {
            return new Ending(
                    state.in(RunState.Phase.CANCELLED),
                    json -> ErrorJson.write(
                            json, "cancelled", "interrupted", RunError.of(e).message()));
        } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            return new Ending(state.in(RunState.Phase.FAILED), HttpError.about(e)::writeJson);
        }
    }

    RunHandle handle() {
        return handle;
    }

    Path folder() {
        return folder;
    }

    /** The state before the run reported anything. */
    RunState submitted() {
        return submitted;
    }

    RunState state() {
        return additions().filter(Additions::isOpen).isPresent() ? state : state.closed();
    }

    /** Present once an open run has been loaded. */
    Optional<Additions> additions() {
        return Optional.ofNullable(additions);
    }

    EventLog events() {
        return events;
    }

    @Override
    public void progressed(Progress progress, double elapsedSeconds) {
        note(progress);
        additions().filter(unused -> answered).flatMap(Additions::abandonment).ifPresent(message -> {
            noticed(message);
            handle.cancel();
        });
    }

    @Override
    public void taskEnded(TaskOutcome outcome) {
        additions().orElseThrow().ended(outcome);
        events.add("outcome", JsonText.of(json -> Additions.writeJson(json, outcome)));
    }

    private void note(Progress progress) {
        RunState before = state;
        state = before.at(progress);
        String json = RunState.json(progress);
        if (before.progress() == null || !json.equals(RunState.json(before.progress()))) {
            events.add("progress", json);
        }
    }

    @Override
    public void noticed(String message) {
        events.add("notice", JsonText.of(json -> json.writeStringField("message", message)));
    }

    @Override
    public void finished(String task, String site, String node, double seconds) {
        events.add("task", JsonText.of(json -> {
            json.writeStringField("task", task);
            json.writeStringField("site", site);
            json.writeStringField("node", node);
            json.writeNumberField("seconds", seconds);
        }));
    }
}
