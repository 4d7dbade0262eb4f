package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RunDetails;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * Records what only a report needs, by watching the core's actions and events. An
 * attempt that succeeds costs no write here, and the rest go out with the journal's next commit.
 */
final class RunRecorder {
    private record Departure(String kind, int file, long bytes, int source, int target, long started) {}

    private final RunDetails details;
    private final Workflow workflow;
    private final Map<Long, Action.Start> attempts = new HashMap<>();
    private final Map<Long, Departure> transfers = new HashMap<>();

    RunRecorder(Journal journal, Problem problem, Prediction prediction) {
        this.details = new RunDetails(journal);
        this.workflow = problem.workflow();

        describe(problem.platform(), prediction);
        details.total("plannedSeconds", prediction.makespanSeconds());
        details.total("guessedTasks", problem.guessedTasks());
        details.total("emulatedLinks", problem.platform().network().emulate() ? 1 : 0);
    }

    private void describe(Platform platform, Prediction prediction) {
        for (Site site : platform.sites()) {
            for (Node node : site.allNodes()) {
                details.add(new RunDetails.Node(node.index(), site.name(), node.name(), node.slots()));
            }
            for (Site target : platform.sites()) {
                if (target.index() != site.index()) {
                    details.add(new RunDetails.Link(
                            site.name(),
                            target.name(),
                            platform.network()
                                    .link(site.index(), target.index())
                                    .bytesPerSecond(),
                            prediction.bytesBetweenSites()[site.index()][target.index()],
                            null));
                }
            }
        }
    }

    /** Notes the start of an attempt or a transfer. */
    void ordered(Action.Order order) {
        if (order instanceof Action.Start start) {
            attempts.put(start.id(), start);
        } else if (order instanceof Action.Copy copy) {
            String kind = copy.isFromPeer()
                    ? "fetch"
                    : switch (copy.to().kind()) {
                        case NODE -> "load";
                        case STORAGE -> "upload";
                        case PUBLIC -> "publish";
                        case USER, DATA -> "deliver";
                    };
            transfers.put(
                    copy.id(),
                    new Departure(
                            kind,
                            copy.file(),
                            copy.version().bytes(),
                            copy.sender().store().id(),
                            copy.store(),
                            System.currentTimeMillis()));
        }
    }

    void reported(Event event) {
        if (event instanceof Event.AttemptEnded end) {
            Action.Start start = attempts.remove(end.id());
            if (start != null
                    && end.outcome() != Wire.AttemptOutcome.SUCCEEDED
                    && end.outcome() != Wire.AttemptOutcome.HANDED_BACK) {
                Task task = workflow.task(start.task());
                details.add(new RunDetails.FailedAttempt(
                        task.id(),
                        task.kind(),
                        start.store(),
                        System.currentTimeMillis(),
                        end.seconds(),
                        words(end.outcome()),
                        end.cause(),
                        end.logTail()));
            }
        } else if (event instanceof Event.TransferEnded end) {
            Departure departure = transfers.remove(end.id());
            if (departure != null) {
                details.add(new RunDetails.Transfer(
                        end.id(),
                        departure.kind(),
                        workflow.path(departure.file()),
                        departure.bytes(),
                        departure.source(),
                        departure.target(),
                        departure.started(),
                        System.currentTimeMillis(),
                        words(end.outcome())));
            }
        }
    }

    void end(RunReport report) {
        details.end(report.outcome(), report.elapsedSeconds());
    }

    private static String words(Enum<?> outcome) {
        return outcome.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
