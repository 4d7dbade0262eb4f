package dev.farflow.internal.coordinator;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.reuse.ReuseForecast;
import dev.farflow.internal.journal.ExecutionRecorder;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.session.AgentPool;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.SharedCores;
import dev.farflow.internal.state.DeposedException;
import dev.farflow.internal.state.EnquiryServer;
import dev.farflow.internal.state.StartLog;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of a submission: it opens the state folder, starts the agents, plans, and drives the core to the end. */
final class Coordinator {
    private static final Duration CUT_OFF_PAUSE = Duration.ofMillis(500);

    /** What a run has open. */
    private record Resources(
            Journal journal,
            Enquiries enquiries,
            StartLog starts,
            AgentPool agents,
            Replanner replanner,
            AwaitedFiles awaited) {}

    /** What writes a run's journal. */
    private record Recorders(ExecutionRecorder executions, RunRecorder details, AttemptRecorder attempts) {
        void grown(Workflow workflow) throws IOException {
            executions.grown(workflow);
            details.follow(workflow);
            attempts.addNewTasks();
        }
    }

    private final Submission submission;
    private volatile Problem problem;
    private final RunSettings settings;
    private final @Nullable Resumption resumption;
    private final RunListener listener;
    private final PlatformModel platform;
    private final NodeEvents nodes;
    private final EventQueue events;
    private final AtomicLong began = new AtomicLong(System.nanoTime());
    private volatile boolean cancelled;

    Coordinator(Submission submission, StateFolder state, RunListener listener) {
        this.submission = submission;
        this.problem = submission.problem();
        this.settings = submission.settings(state);
        this.listener = listener;
        resumption = settings.resumption();
        platform = new PlatformModel(problem.platform());
        nodes = new NodeEvents(
                platform, new NodeDirectory(path -> problem.workflow().findFile(path)), this::elapsedSeconds);
        events = new EventQueue(nodes, listener::noticed);
    }

    private void follow(RunScan scan) {
        problem = scan.problem;
        submission.grownTo(problem);
    }

    /** Any thread may call it. */
    void cancel() {
        cancelled = true;
        events.post(new Event.Cancelled());
    }

    /**
     * Runs until nothing more can be done.
     *
     * @throws BadInputException before anything has run
     * @throws CancellationException if it is cancelled before it has a plan
     */
    @SuppressWarnings("try")
    RunReport run() throws IOException, InterruptedException {
        Workflow workflow = problem.workflow();
        ResultUpload.check(problem.platform());
        try (OpenRun run = new OpenRun(submission, settings, events);
                StartLog starts = new StartLog(settings.state(), workflow.name());
                Replanner replanner = new Replanner(settings.replanning(), events)) {
            Enquiries enquiries = new Enquiries(
                    workflow.name(),
                    submission.taskCount(),
                    run.journal,
                    run.agents,
                    resumption == null ? Instant.now() : resumption.baseline().started(),
                    this::secondsOfRun,
                    this::cancel);
            try (EnquiryServer server = EnquiryServer.start(settings.state(), enquiries)) {
                RunScan scan = run.begin(platform, listener::noticed, () -> cancelled);
                AwaitedFiles awaited = new AwaitedFiles(scan);
                if (resumption == null) {
                    awaited.expandByEarlierRuns(submission);
                } else {
                    awaited.expandAsBefore(submission);
                }
                follow(scan);
                RunReport report = carryOut(
                        plan(scan),
                        scan,
                        new Resources(run.journal, enquiries, starts, run.agents, replanner, awaited));
                if (resumption != null) {
                    resumption.saver().saveEnd(report);
                }
                if (report.succeeded()) {
                    submission.afterSuccess().run();
                }
                return report;
            } catch (DeposedException e) {
                run.agents.remoteSites().leaveToSuccessor();
                throw e;
            }
        } finally {
            events.readNotices();
        }
    }

    /** The time that planning takes does not count as the run's. */
    private InitialPlan plan(RunScan scan) {
        if (resumption != null) {
            return InitialPlan.resumed(scan, resumption.baseline(), submission::plan);
        } else if (cancelled) {
            throw new CancellationException();
        }
        long planningBegan = System.nanoTime();
        InitialPlan planned = InitialPlan.of(scan, problem, submission::plan);
        began.addAndGet(System.nanoTime() - planningBegan);
        return planned;
    }

    private RunReport carryOut(InitialPlan planned, RunScan scan, Resources open)
            throws IOException, InterruptedException {
        Plan plan = planned.plan();
        RemoteSites remoteSites = open.agents().remoteSites();
        Map<Integer, Integer> claims = Takeover.claim(scan, remoteSites, open.starts());
        Scheduler scheduler = newScheduler(plan);
        Recorders recorders = beginRecording(planned, scan, open.journal());
        Optional<OutcomeAnnouncer> outcomes =
                submission.intake().map(intake -> new OutcomeAnnouncer(scan, scheduler, intake, listener));
        EarlierWork earlier = resumption == null ? null : new EarlierWork(resumption, scan, scheduler);
        OtherWork other = earlier != null
                ? earlier
                : submission.partial().map(OtherWork.class::cast).orElse(OtherWork.NONE);
        Function<Outcome, RunReport> reportOf = outcome -> new RunReport(
                plan.strategy(),
                outcome,
                secondsOfRun(),
                problem.platform().network().emulate(),
                SharedCores.of(problem.platform()).orElse(null),
                planned.prediction().crossSiteBytes(),
                recorders.executions().run(),
                scan.remarks.all(),
                List.of());
        GraphGrower grower = new GraphGrower(
                scan, submission, open.awaited(), settings.replanning(), scheduler, events, (grown, added) -> {
                    listener.grown(added);
                    follow(scan);
                    recorders.grown(grown);
                    if (earlier != null) {
                        earlier.findTasksThatRan();
                    }
                });
        ActionExecutor effects = newEffects(scan, open, recorders, claims, outcomes);
        EventLoop loop =
                new EventLoop(scheduler, effects, events, recorders.details(), scan, grower, this::elapsedSeconds);
        open.enquiries().follow(scheduler, loop.lock, other::addTo);
        try (grower;
                ExecutionMirror mirror = ExecutionMirror.ifAtSite(scan, settings, open.journal(), remoteSites)) {
            outcomes.ifPresent(announcer -> loop.afterEvents(announcer::announce));
            loop.setPause(() -> awaitContact(open));
            loop.afterEachTick(() -> {
                open.enquiries().setStage("");
                listener.progressed(other.addTo(scheduler.progress()), secondsOfRun());
                if (earlier != null) {
                    earlier.saveIfDue(reportOf);
                }
                if (mirror != null) {
                    mirror.sendIfDue();
                }
            });
            loop.run(openingEvents(scan, plan, claims, remoteSites));
        }
        Optional<Failure> syncFailure = cancelled || settings.atSite() != null ? Optional.empty() : loop.syncFolder();
        double seconds = secondsOfRun();
        open.enquiries().setStage("ending");
        Outcome outcome = finish(other.addTo(scheduler.outcome()), syncFailure, scheduler, scan, open);
        outcome = recorders.attempts().end(outcome, scheduler::hasSucceeded, remoteSites);
        RunReport report = reportOf.apply(outcome).ended(seconds, scan.publications.published(scheduler::version));
        recorders.details().end(report, scheduler::hasSucceeded);
        recorders.executions().end(outcome, scheduler.measurements());
        if (recorders.attempts().wentSmoothly()) {
            submission.fastPath().ifPresent(fastPath -> fastPath.ended(scan, scheduler::version, report));
        }
        return report;
    }

    private Recorders beginRecording(InitialPlan planned, RunScan scan, Journal journal) throws IOException {
        // Taken before the run's start is stamped, or the end of its critical path would be cut off.
        double startupSeconds = elapsedSeconds();
        ExecutionRecorder executions = new ExecutionRecorder(
                journal,
                problem.workflow().name(),
                submission.taskCount(),
                planned.plan().strategy());
        RunRecorder details = new RunRecorder(journal, problem);
        if (resumption == null) {
            executions.stores(settings.state(), problem.platform());
            details.begin(planned.prediction(), startupSeconds, scan.reusesAll());
        }
        return new Recorders(executions, details, new AttemptRecorder(scan, journal, settings));
    }

    private ActionExecutor newEffects(
            RunScan scan,
            Resources open,
            Recorders recorders,
            Map<Integer, Integer> claims,
            Optional<OutcomeAnnouncer> outcomes) {
        Restarts restarts =
                new Restarts(scan.graph, scan.history, recorders.executions(), open.starts(), claims, scan.remarks);
        return new ActionExecutor(
                scan,
                open.journal(),
                new EntryRecorder(scan, recorders.executions(), recorders.attempts(), events, listener, outcomes),
                new OrderSender(scan, open.agents(), nodes, recorders.details(), restarts),
                open.replanner(),
                events,
                listener);
    }

    private Scheduler newScheduler(Plan plan) {
        return new Scheduler(
                platform.topology(problem.results().anyComesHome()
                        || (submission.intake().isPresent()
                                && problem.platform().resultsComeHome())),
                new Scheduler.Options(
                        settings.keepGoing(),
                        plan.following() == Plan.Following.ON_DEMAND,
                        settings.replanning() != null),
                problem.measurements());
    }

    /** Gives no order while home may have taken over without this coordinator's knowing. Returns whether it had to wait. */
    private boolean awaitContact(Resources open) throws IOException, InterruptedException {
        boolean waited = false;
        while (!cancelled && open.agents().remoteSites().isCutOff()) {
            open.enquiries().setStage("cut off from its other sites, and starts nothing until one answers");
            Thread.sleep(CUT_OFF_PAUSE.toMillis());
            waited = true;
        }
        return waited;
    }

    /** Does what follows the last task. All that needs the workflow's folder waits for a coordinator at home. */
    private Outcome finish(
            Outcome ofTasks, Optional<Failure> syncFailure, Scheduler scheduler, RunScan scan, Resources open)
            throws IOException, InterruptedException {
        Outcome outcome = ofTasks;
        if (outcome.status() == Outcome.Status.SUCCEEDED) {
            outcome = syncFailure.isPresent()
                    ? outcome.endedBy(Outcome.Status.FAILED, syncFailure.get())
                    : uploadResults(outcome, scan, open.journal());
        }
        if (outcome.status() != Outcome.Status.CANCELLED && settings.atSite() == null) {
            open.starts().clear();
            outcome = new UndeclaredNeighbours(
                            problem.workflow(),
                            submission
                                    .partial()
                                    .map(run -> run.manifest().dependencies().absent())
                                    .orElse(List.of()),
                            new SiteData(problem.platform(), open.agents().remoteSites()))
                    .explain(outcome);
            UnusedFiles unused = new UnusedFiles(problem, scan.remarks);
            unused.findInFolder(settings.results(), scan.digests, scheduler::version);
            if (resumption != null) {
                unused.findEditedInputs(scan);
            }
            scan.digests.save(open.journal());
        }
        return outcome;
    }

    private List<Event> openingEvents(RunScan scan, Plan plan, Map<Integer, Integer> claims, RemoteSites remoteSites) {
        List<Event> opening = new ArrayList<>(
                nodes.opening(scan.stores, remoteSites, problem.platform().nodes()));
        if (cancelled) {
            opening.add(new Event.Cancelled());
        }
        opening.add(new Event.TasksAdded(
                scan.graph.since(0, 0),
                WorkflowModel.advice(problem, plan),
                scan.past.withClaims(claims),
                leftUndone(scan)));

        return opening;
    }

    /** The tasks that a run which has failed at a site did not get done. Bringing its results must not run them. */
    private List<Integer> leftUndone(RunScan scan) {
        if (resumption == null || !resumption.collectsFailedRun()) {
            return List.of();
        }
        ReuseForecast forecast = scan.forecast();
        Set<@Nullable String> failed = resumption.earlier().outcome().failures().stream()
                .map(Failure::task)
                .collect(Collectors.toSet());
        return IntStream.range(0, scan.graph.taskCount())
                .filter(task -> failed.contains(scan.graph.task(task).id())
                        || (!forecast.isReused(task)
                                && forecast.lostOutput(task).isEmpty()))
                .boxed()
                .toList();
    }

    /** A failed upload turns a success into a failure. */
    private Outcome uploadResults(Outcome success, RunScan scan, Journal journal) throws IOException {
        ResultUpload upload = new ResultUpload(problem, settings);
        journal.commit();
        try {
            if (scan.sync != null) {
                scan.sync.besideResults().forEach(upload::add);
            }
            upload.carryOut(scan.digests, journal, () -> cancelled);
            return success;
        } catch (IOException e) {
            return success.endedBy(
                    cancelled ? Outcome.Status.CANCELLED : Outcome.Status.FAILED,
                    Failure.of(Failure.Kind.TRANSFER, Trees.describe(e)));
        }
    }

    private double elapsedSeconds() {
        return (System.nanoTime() - began.get()) / 1e9;
    }

    /** With the time of the run's earlier coordinators. */
    private double secondsOfRun() {
        return elapsedSeconds() + (resumption == null ? 0 : resumption.earlier().elapsedSeconds());
    }
}
