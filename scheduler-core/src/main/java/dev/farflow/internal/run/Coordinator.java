package dev.farflow.internal.run;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.decision.Action;
import dev.farflow.internal.decision.Event;
import dev.farflow.internal.decision.Outcome;
import dev.farflow.internal.decision.Scheduler;
import dev.farflow.internal.launch.Fleet;
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.placement.Planner;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.Desk;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.Journal;
import dev.farflow.internal.state.Recorder;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Workflow;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/** One run of a plan. {@link #run} blocks; any thread may {@link #cancel} it. */
public final class Coordinator {
    private static final Duration TICK = Duration.ofMillis(100);

    private final Problem problem;
    private final Function<Problem, Plan> planner;

    private final RunSettings settings;
    private final RunListener listener;
    private final Inbox inbox;
    private long began = System.nanoTime();
    private volatile boolean cancelled;

    /** The planner is given only the part of the problem that earlier runs have left to do. */
    public Coordinator(Problem problem, Function<Problem, Plan> planner, RunSettings settings, RunListener listener) {
        this.problem = problem;
        this.planner = planner;

        this.settings = settings;
        this.listener = listener;
        this.inbox = new Inbox(problem.workflow(), listener::noticed);
    }

    /** One that plans with these options, and corrects its plan if the strategy can. */
    public static Coordinator planningBy(
            PlanOptions options, Problem problem, RunSettings settings, RunListener listener) {
        return new Coordinator(
                problem,
                rest -> Planner.plan(rest, options),
                Planner.canReplan(options.strategy()) ? settings.withReplanning(options) : settings,
                listener);
    }

    public void cancel() {
        cancelled = true;
        inbox.post(new Event.Cancelled());
    }

    /**
     * Runs until nothing more can be done.
     *
     * @throws BadInputException before anything has run
     * @throws CancellationException if it is cancelled before it has a plan
     */
    @SuppressWarnings("try")
    public RunReport run() throws IOException, InterruptedException {
        Workflow workflow = problem.workflow();
        ResultUpload upload = new ResultUpload(problem, settings);
        try (FolderLock lock = FolderLock.takeForRun(settings.state(), workflow.name());
                Journal journal = Journal.open(settings.state());
                Fleet fleet = new Fleet(problem.platform(), settings.state(), inbox);
                Replanner replanner = new Replanner(problem, inbox)) {
            Desk desk = new Desk(settings.state(), journal);
            Stocktake stocktake;
            Outlook.Planned planned;
            try (Closeable attended = desk.attendInBackground(TICK)) {
                start(fleet);
                stocktake = new Stocktake(
                        problem,
                        settings,
                        journal,
                        fleet.outposts(),
                        new Downloads(settings.state(), true),
                        () -> cancelled);
                stocktake.digests.save(journal);
                journal.commit();
                planned = plan(stocktake);
            }
            Plan plan = planned.plan();
            Scheduler scheduler = new Scheduler(
                    problem,
                    plan,
                    stocktake.inheritance.withNodes(
                            fleet.outposts().awaited(),
                            Takeover.claim(problem, fleet.outposts(), stocktake.inheritance, settings.forced())),
                    settings.keepGoing(),
                    settings.replanning() != null);
            Recorder recorder = new Recorder(journal, workflow, plan.strategy());
            recorder.stores(settings.state(), problem.platform());
            Orders orders = new Orders(problem, stocktake.originals, fleet);
            Effects effects = new Effects(
                    problem,
                    stocktake,
                    recorder,
                    orders,
                    inbox,
                    listener,
                    standing -> replanner.request(standing, requireNonNull(settings.replanning())));
            Chronicle chronicle = new Chronicle(journal, recorder.run(), problem, planned.prediction());
            drive(scheduler, effects, chronicle, journal, desk);
            Outcome outcome = scheduler.outcome();

            RunReport report = new RunReport(
                    plan.strategy(),
                    outcome,
                    elapsedSeconds(),
                    problem.platform().network().emulate(),
                    planned.bytes(),
                    recorder.run());
            chronicle.end(report);
            recorder.end(outcome, scheduler.measurements());
            if (report.succeeded()
                    && settings.collectResults()
                    && !problem.platform().resultsComeHome()) {
                collectResults(scheduler, orders);
            }
            if (report.succeeded()) {
                upload.carryOut(stocktake.digests, journal, () -> cancelled);
            }
            return report;
        } finally {
            inbox.readNotices();
        }
    }

    private void start(Fleet fleet) throws IOException, InterruptedException {
        List<String> remote = problem.platform().sites().stream()
                .filter(Site::remote)
                .map(Site::name)
                .toList();
        if (!remote.isEmpty()) {
            listener.noticed("starting agents at " + String.join(", ", remote));
        }
        fleet.start(problem.workflow().folder());
        if (settings.collectResults()) {
            fleet.outposts().emptyStoresAtTheEnd();
        }
    }

    /** The time that it takes is not the run's. */
    private Outlook.Planned plan(Stocktake stocktake) {
        if (cancelled) {
            throw new CancellationException();
        }
        long planningBegan = System.nanoTime();
        Outlook.Planned planned = new Outlook(problem, stocktake).plan(planner);
        began += System.nanoTime() - planningBegan;
        return planned;
    }

    private void drive(Scheduler scheduler, Effects effects, Chronicle chronicle, Journal journal, Desk desk)
            throws IOException, InterruptedException {
        effects.carryOut(chronicle.ordered(cancelled ? scheduler.handle(new Event.Cancelled()) : scheduler.begin()));
        long nextTick = System.nanoTime();
        while (!scheduler.isFinished()) {
            if (System.nanoTime() - nextTick >= 0) {
                journal.commit();
                desk.answer(scheduler::waits);
                effects.carryOut(chronicle.ordered(scheduler.handle(new Event.Tick(elapsedSeconds()))));
                listener.progressed(scheduler.progress(), elapsedSeconds());
                nextTick = System.nanoTime() + TICK.toNanos();
            }
            Event event = inbox.poll(Duration.ofNanos(nextTick - System.nanoTime()));
            if (event != null) {
                chronicle.reported(event);
                effects.carryOut(chronicle.ordered(scheduler.handle(event)));
            }
        }
    }

    private void collectResults(Scheduler scheduler, Orders orders) throws IOException, InterruptedException {
        for (int file : problem.workflow().results()) {
            Map.Entry<Node, Version> replica = scheduler.locate(file).orElseThrow();
            Node holder = replica.getKey();
            if (holder.remote()) {
                Node home = problem.platform()
                        .site(problem.platform().home())
                        .nodes()
                        .get(0);
                carry(
                        orders,
                        new Action.Fetch(-1, home.index(), file, replica.getValue(), holder.index(), false),
                        file);
                holder = home;
            }
            carry(orders, new Action.Deliver(-1, holder.index(), file, replica.getValue()), file);
        }
    }

    private void carry(Orders orders, Action transfer, int file) throws IOException, InterruptedException {
        orders.send(transfer);
        while (true) {
            if (inbox.poll(TICK) instanceof Event.TransferEnded end && end.id() == -1) {
                if (end.outcome() != Wire.TransferOutcome.VERIFIED) {
                    throw new IOException(
                            "could not collect " + problem.workflow().path(file) + ": " + end.cause());
                }
                return;
            }
        }
    }

    private double elapsedSeconds() {
        return (System.nanoTime() - began) / 1e9;
    }
}
