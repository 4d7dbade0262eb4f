package dev.farflow.internal.faults;

import dev.farflow.internal.decision.Action;
import dev.farflow.internal.decision.Event;
import dev.farflow.internal.decision.Outcome;
import dev.farflow.internal.decision.Progress;
import dev.farflow.internal.decision.Scheduler;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Remainder;
import dev.farflow.internal.plan.Revision;
import dev.farflow.internal.site.Platform;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** One life of a coordinator. It drives the real core, and commits records just when {@code Coordinator} does. */
final class SimulatedRun {
    private static final double HEARTBEAT_SECONDS = 4;

    private final Scenario scenario;
    private final Problem problem;
    private final Records records;
    private final Consumer<Object> log;
    private final SplittableRandom random;
    private final Timeline timeline = new Timeline();
    private final Mishaps mishaps;
    private final SimulatedAgents agents;
    private final Invariants invariants;
    private final Scheduler scheduler;
    private boolean crashed;

    SimulatedRun(
            Scenario scenario,
            Platform platform,
            Disks disks,
            Records records,
            boolean calm,
            SplittableRandom random,
            Consumer<Object> log) {
        this.scenario = scenario;
        this.records = records;
        this.random = random;
        this.log = log;
        problem = Problem.of(scenario.workflow, platform);
        boolean onDemand = random.nextInt(3) == 0;
        Plan plan = scenario.drawPlan(
                problem, onDemand ? Plan.Following.ON_DEMAND : Plan.Following.FIXED, !onDemand && random.nextBoolean());
        mishaps = new Mishaps(random, timeline, calm);
        Mail mail = new Mail(random, timeline, mishaps, this::handle);
        agents = new SimulatedAgents(scenario, disks, timeline, mishaps, mail, random);
        invariants = new Invariants(scenario, disks, records, agents, plan, calm);
        scheduler =
                new Scheduler(problem, plan, records.inheritance(disks, platform), scenario.keepGoing, scenario.adapts);
        log.accept("a run with " + mishaps + ", " + plan.following() + " on nodes " + Arrays.toString(plan.nodes())
                + ", repeats " + plan.repeats());
        platform.nodes()
                .forEach(node -> timeline.every(
                        HEARTBEAT_SECONDS, () -> mail.send(node.index(), new Event.Heartbeat(node.index()))));
        timeline.every(1, () -> {
            records.commit();
            handle(new Event.Tick(timeline.now()));
        });
        timeline.after(
                random.nextDouble(),
                () -> timeline.every(1, () -> {
                    mishaps.roll(platform, disks, mail);
                    if (mishaps.strikes(Mishaps.Kind.CANCELLATION, 10)) {
                        handle(new Event.Cancelled());
                    }
                }));
    }

    /** Empty if the coordinator crashed, which takes its agents and their tasks with it. */
    Optional<Outcome> play() {
        carryOut(scheduler.begin());
        while (!crashed && !scheduler.isFinished()) {
            timeline.advance();
        }
        if (crashed) {
            log.accept("the coordinator crashes");
            records.crash();
            return Optional.empty();
        }
        records.commit();
        Outcome outcome = scheduler.outcome();
        log.accept(outcome.failures());
        invariants.atEnd(outcome);
        return Optional.of(outcome);
    }

    private void handle(Event event) {
        if (!(event instanceof Event.Tick || event instanceof Event.Heartbeat)) {
            log.accept(event);
        }
        invariants.beforeEvent(event);
        carryOut(scheduler.handle(event));
    }

    private void carryOut(List<Action> actions) {
        Progress progress = scheduler.progress();
        invariants.afterEvent(progress);
        for (Action action : actions) {
            crashed |= mishaps.strikes(Mishaps.Kind.CRASH, 40);
            if (!crashed) {
                log.accept(action);
                invariants.beforeAction(action, progress);
                carryOut(action);
            }
        }
    }

    private void carryOut(Action action) {
        if (action instanceof Action.RecordExecution || action instanceof Action.RecordDelivery) {
            records.write(action);
        } else if (action instanceof Action.SetTimer timer) {
            timeline.after(timer.seconds(), () -> handle(new Event.TimerFired(timer.id())));
        } else if (action instanceof Action.Replan replan) {
            Revision revision = new Remainder(problem, replan.standing())
                    .plan((rest, sites) -> scenario.drawPlan(rest, Plan.Following.FIXED, true));
            invariants.replanned(revision);
            timeline.after(random.nextDouble(2), () -> handle(new Event.Replanned(revision)));
        } else {
            // As the real driver does.
            if (action instanceof Action.Remove
                    || (action instanceof Action.Deliver deliver && records.wasDeliveredEarlier(deliver.file()))) {
                records.commit();
            }
            agents.carryOut(action);
        }
    }
}
