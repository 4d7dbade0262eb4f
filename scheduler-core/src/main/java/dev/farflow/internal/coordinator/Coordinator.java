package dev.farflow.internal.coordinator;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.journal.ExecutionRecorder;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.session.AgentPool;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.DeposedException;
import dev.farflow.internal.state.EnquiryServer;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StartLog;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** One run of a submission: it opens the state folder, starts the agents, plans, and drives the core to the end. */
final class Coordinator {
    /** What a run has open. */
    private record Resources(
            Journal journal, Enquiries enquiries, StartLog starts, AgentPool agents, Replanner replanner) {}

    private final Submission submission;
    private final Problem problem;
    private final RunSettings settings;
    private final RunListener listener;
    private final PlatformModel platform;
    private final NodeEvents nodes;
    private final EventQueue events;
    private volatile long began = System.nanoTime();
    private volatile boolean cancelled;

    Coordinator(Submission submission, StateFolder state, RunListener listener) {
        this.submission = submission;
        this.problem = submission.problem();
        this.settings = submission.settings(state);
        this.listener = listener;
        platform = new PlatformModel(problem.platform());
        nodes = new NodeEvents(platform, new NodeDirectory(problem.workflow()::findFile), this::elapsedSeconds);
        events = new EventQueue(nodes, listener::noticed);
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
        ResultUpload upload = new ResultUpload(problem, settings);
        try (FolderLock lock = FolderLock.takeForRun(settings.state(), workflow.name());
                Journal journal = Journal.open(settings.state());
                StartLog starts = new StartLog(settings.state(), workflow.name());
                AgentPool agents = new AgentPool(problem.platform(), settings.state(), events);
                Replanner replanner = new Replanner(problem, settings.replanning(), events)) {
            Enquiries enquiries = new Enquiries(workflow, journal, agents, this::elapsedSeconds, this::cancel);
            try (EnquiryServer server = EnquiryServer.start(settings.state(), enquiries)) {
                return scanAndRun(new Resources(journal, enquiries, starts, agents, replanner), upload);
            } catch (DeposedException e) {
                agents.remoteSites().leaveToSuccessor();
                throw e;
            }
        } finally {
            events.readNotices();
        }
    }

    private RunReport scanAndRun(Resources open, ResultUpload upload) throws IOException, InterruptedException {
        startAgents(open.agents(), open.journal().beginEpoch(submission.recorded()));
        RemoteSites remoteSites = open.agents().remoteSites();
        StartupScan scan = new StartupScan(
                problem,
                platform,
                settings,
                open.journal(),
                remoteSites,
                new Downloads(settings.state(), true),
                () -> cancelled);
        scan.warnings.forEach(listener::noticed);
        new UnusedFiles(problem, scan.remarks).findAtSites(new SiteData(problem.platform(), remoteSites), scan);
        scan.digests.save(open.journal());
        open.journal().commit();
        return carryOut(plan(scan), scan, open, upload);
    }

    private void startAgents(AgentPool agents, long epoch) throws IOException, InterruptedException {
        List<String> remote = problem.platform().sites().stream()
                .filter(Site::remote)
                .map(Site::name)
                .toList();
        if (!remote.isEmpty()) {
            listener.noticed("starting agents at " + String.join(", ", remote));
        }
        agents.start(problem.workflow(), epoch);
    }

    /** The time that planning takes does not count as the run's. */
    private InitialPlan plan(StartupScan scan) {
        if (cancelled) {
            throw new CancellationException();
        }
        long planningBegan = System.nanoTime();
        InitialPlan planned = InitialPlan.of(scan, submission::plan);
        began += System.nanoTime() - planningBegan;
        return planned;
    }

    private RunReport carryOut(InitialPlan planned, StartupScan scan, Resources open, ResultUpload upload)
            throws IOException, InterruptedException {
        Plan plan = planned.plan();
        RemoteSites remoteSites = open.agents().remoteSites();
        Map<Integer, Integer> claims = Takeover.claim(scan, remoteSites, open.starts());
        Scheduler scheduler = new Scheduler(
                platform.topology(problem.results().anyComesHome()),
                new Scheduler.Options(
                        settings.keepGoing(),
                        plan.following() == Plan.Following.ON_DEMAND,
                        settings.replanning() != null),
                problem.measurements());
        ExecutionRecorder executions = new ExecutionRecorder(open.journal(), problem.workflow(), plan.strategy());
        executions.stores(settings.state(), problem.platform());
        RunRecorder details = new RunRecorder(open.journal(), problem, planned.prediction(), elapsedSeconds());
        ActionExecutor effects = new ActionExecutor(
                scan,
                open.journal(),
                new EntryRecorder(scan, executions, events, listener),
                new OrderSender(
                        scan,
                        open.agents(),
                        nodes,
                        details,
                        new Restarts(
                                problem.workflow(), scan.history, executions, open.starts(), claims, scan.remarks)),
                open.replanner(),
                events,
                listener);
        EventLoop loop = new EventLoop(scheduler, effects, events, details, scan, this::elapsedSeconds, () -> {
            open.enquiries().setStage("");
            listener.progressed(scheduler.progress(), elapsedSeconds());
        });

        open.enquiries().follow(scheduler, loop.lock);
        loop.run(openingEvents(scan, plan, claims, remoteSites));
        Optional<Failure> syncFailure = cancelled ? Optional.empty() : loop.syncFolder();
        double seconds = elapsedSeconds();

        Outcome outcome = scheduler.outcome();
        if (outcome.status() == Outcome.Status.SUCCEEDED) {
            outcome = syncFailure.isPresent()
                    ? outcome.endedBy(Outcome.Status.FAILED, syncFailure.get())
                    : uploadResults(outcome, upload, scan, open.journal());
        }
        if (outcome.status() != Outcome.Status.CANCELLED) {
            open.starts().clear();
            outcome = new UndeclaredNeighbours(problem.workflow(), new SiteData(problem.platform(), remoteSites))
                    .explain(outcome);
            new UnusedFiles(problem, scan.remarks).findInFolder(settings.results(), scan.digests, scheduler::version);
            scan.digests.save(open.journal());
        }
        RunReport report = new RunReport(
                plan.strategy(),
                outcome,
                seconds,
                problem.platform().network().emulate(),
                planned.prediction().crossSiteBytes(),
                executions.run(),
                scan.remarks.all(),
                scan.publications.published(scheduler::version));
        details.end(report, scheduler::hasSucceeded);
        executions.end(outcome, scheduler.measurements());
        return report;
    }

    private List<Event> openingEvents(
            StartupScan scan, Plan plan, Map<Integer, Integer> claims, RemoteSites remoteSites) {
        List<Event> opening = new ArrayList<>(
                nodes.opening(scan.stores, remoteSites, problem.platform().nodes()));
        if (cancelled) {
            opening.add(new Event.Cancelled());
        }
        opening.add(
                new Event.TasksAdded(scan.batch, WorkflowModel.advice(problem, plan), scan.past.withClaims(claims)));
        opening.add(new Event.GraphClosed());
        return opening;
    }

    /** A failed upload turns a success into a failure. */
    private Outcome uploadResults(Outcome success, ResultUpload upload, StartupScan scan, Journal journal)
            throws IOException {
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
        return (System.nanoTime() - began) / 1e9;
    }
}
