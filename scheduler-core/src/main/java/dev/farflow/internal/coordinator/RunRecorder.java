package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RunDetails;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.SharedCores;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/**
 * Records what only a report needs, by watching the core's actions and events. An attempt that
 * succeeds seldom costs a write here, and the rest go out with the journal's next commit.
 */
final class RunRecorder {
    private record Departure(String kind, int file, long bytes, int source, int target, long started) {}

    private record Attempt(Action.Start order, long started) {}

    private final RunDetails details;
    private final PrerequisiteRecorder prerequisites;
    private final Problem problem;
    private Workflow workflow;
    private final Platform platform;
    private final List<Node> nodes;
    private final Map<Long, Attempt> attempts = new HashMap<>();
    private final Map<Long, Departure> transfers = new HashMap<>();

    RunRecorder(Journal journal, Problem problem) {
        this.problem = problem;
        this.details = new RunDetails(journal);
        this.workflow = problem.workflow();
        this.platform = problem.platform();
        nodes = platform.nodes();
        this.prerequisites = new PrerequisiteRecorder(workflow, details);
    }

    void follow(Workflow grown) {
        workflow = grown;
        prerequisites.follow(grown);
    }

    /** For a run's first coordinator. The start-up is the part of the run's elapsed time that came before it had a plan. */
    void begin(Prediction prediction, double startupSeconds, boolean reusesAll) {
        begin(details, platform, prediction, startupSeconds, reusesAll ? 0 : problem.guessedTasks());
    }

    static void begin(
            RunDetails details, Platform platform, Prediction prediction, double startupSeconds, int guessedTasks) {
        describe(details, platform, prediction);
        details.total("startupSeconds", startupSeconds);
        details.total("plannedSeconds", prediction.makespanSeconds());
        details.total("guessedTasks", guessedTasks);
        details.total("emulatedLinks", platform.network().emulate() ? 1 : 0);
        SharedCores.of(platform).ifPresent(shared -> {
            details.total("sharingSlots", shared.slots());
            details.total("sharedCores", shared.cores());
        });
    }

    private static void describe(RunDetails details, Platform platform, Prediction prediction) {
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
            attempts.put(start.id(), new Attempt(start, System.currentTimeMillis()));
            prerequisites.started(start.task());
        } else if (order instanceof Action.Copy copy) {
            String kind = switch (copy.to().kind()) {
                case NODE -> copy.isFromPeer() ? "fetch" : "load";
                case STORAGE -> copy.isFromPeer() ? "fetch" : "upload";
                case PUBLIC -> "publish";
                case USER, DATA -> "deliver";
            };
            transfers.put(
                    copy.id(),
                    new Departure(
                            kind,
                            copy.file(),
                            copy.version().bytes(),
                            located(copy.sender().store().id()),
                            located(copy.store()),
                            System.currentTimeMillis()));
        }
    }

    /** The coordinator's own node counts as one of the site at which the coordinator is. */
    private int located(int node) {
        int site = platform.network().location(nodes.get(node).site());
        return site == nodes.get(node).site()
                ? node
                : platform.site(site).nodeAtLogin().index();
    }

    /** Notes a file that went to the site of the run's next coordinator. */
    void sentAhead(long id, Handover.Sent sent, long bytes, Node source, Node target) {
        details.add(new RunDetails.Transfer(
                id,
                "fetch",
                sent.path(),
                bytes,
                source.index(),
                target.index(),
                sent.started(),
                sent.ended(),
                words(Wire.TransferOutcome.VERIFIED)));
    }

    void reported(Event event) {
        if (event instanceof Event.AttemptEnded end) {
            Attempt attempt = attempts.remove(end.id());
            if (attempt != null && end.outcome() == Wire.AttemptOutcome.SUCCEEDED) {
                prerequisites.succeeded(attempt.order().task());
            } else if (attempt != null && end.outcome() != Wire.AttemptOutcome.HANDED_BACK) {
                failed(attempt.order(), end.seconds(), words(end.outcome()), end.cause(), end.logTail());
            }
        } else if (event instanceof Event.NodeLost loss) {
            lost(loss);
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

    /** The node's attempts will never report, so each is timed from its order. */
    private void lost(Event.NodeLost loss) {
        long now = System.currentTimeMillis();
        for (Attempt attempt : List.copyOf(attempts.values())) {
            if (attempt.order().node().id() == loss.node()) {
                attempts.remove(attempt.order().id());
                failed(attempt.order(), Math.max(0, now - attempt.started()) / 1e3, "node lost", loss.cause(), "");
            }
        }
    }

    private void failed(Action.Start start, double seconds, String outcome, String cause, String logTail) {
        Task task = workflow.task(start.task());
        details.add(new RunDetails.FailedAttempt(
                task.id(), task.kind(), start.store(), System.currentTimeMillis(), seconds, outcome, cause, logTail));
        prerequisites.failed(start.task());
    }

    void end(RunReport report, IntPredicate hasSucceeded) {
        details.forgetEnd();
        if (report.outcome().tasks().skipped() > 0) {
            recordSkipped(report.outcome().failures(), hasSucceeded);
        }
        details.end(report.outcome(), report.elapsedSeconds());
    }

    /** A task that several failures block is put down to one of them. */
    private void recordSkipped(List<Failure> failures, IntPredicate hasSucceeded) {
        Set<String> failed =
                failures.stream().map(Failure::task).filter(Objects::nonNull).collect(Collectors.toSet());
        Map<Integer, String> blockers = new HashMap<>();
        for (int task : workflow.topologicalOrder()) {
            String id = workflow.task(task).id();
            if (failed.contains(id)) {
                blockers.put(task, id);
            } else if (!hasSucceeded.test(task)) {
                Arrays.stream(workflow.parents(task))
                        .filter(blockers::containsKey)
                        .findFirst()
                        .ifPresent(parent -> blockers.put(task, blockers.get(parent)));
                details.add(new RunDetails.Skipped(id, blockers.get(task)));
            }
        }
    }

    private static String words(Enum<?> outcome) {
        return outcome.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
