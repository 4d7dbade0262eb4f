package dev.farflow.internal.coordinator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.format.HomeSnapshot;
import dev.farflow.internal.journal.ExecutionRecorder;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.LogTails;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.CoordinatorInstaller;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.session.SiteWatcher;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.EnquiryServer;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The first coordinator of a detached run. It does all that needs the user at hand: it starts the sites' agents, reads
 * the user's files, and plans. Then it leaves the agents to a successor, which {@linkplain Resumption resumes} the run.
 */
public final class Handover {
    /** Takes the run on, while this coordinator still holds the lock and keeps the agents alive. */
    public interface Successor {
        void receive(Handover handover) throws IOException, InterruptedException;
    }

    /** A file that has been sent to the successor's site. Times are milliseconds since 1970. */
    public record Sent(String path, long wireBytes, long started, long ended) {}

    /** A file to send, and where it lies on this machine. */
    public record Copy(Version version, Path place) {}

    private final RunScan scan;
    private final Journal journal;
    private final Arrivals arrivals;
    private final RemoteSites remoteSites;
    private final @Nullable AtSite atSite;
    private final Map<String, Copy> filesToSend;
    private final Baseline baseline;
    private final @Nullable SavedReading reading;
    private final RunRecorder details;
    private final double startupSeconds;
    private final long plannedAt;

    private Handover(
            Submission submission,
            StateFolder state,
            @Nullable Site site,
            RunScan scan,
            Arrivals arrivals,
            Journal journal,
            long began)
            throws IOException, InterruptedException {

        this.scan = scan;
        this.journal = journal;
        this.arrivals = arrivals;
        remoteSites = scan.remoteSites;
        Problem problem = submission.problem();
        Rereader rereader = submission.rereader().orElse(null);
        HomeSnapshot.Taken future = rereader == null || site == null
                ? null
                : rereader.snapshot(submission.source(), problem.platform(), site, arrivals, remoteSites);
        reading =
                rereader == null ? null : rereader.save(submission.source(), future == null ? null : future.snapshot());
        Map<String, Version> foreseenInputs = Map.of();
        if (site == null) {
            filesToSend = Map.of();
            atSite = null;
        } else {
            AtSite.checkTasks(problem);
            HomeFiles files = new HomeFiles(scan, state, site, future);
            scan.digests.save(journal);
            filesToSend = files.needed();
            foreseenInputs = files.foreseenInputs();
            atSite = new AtSite(
                    site.index(),
                    folderAt(site, state),
                    Maps.transformValues(filesToSend, Copy::version),
                    files.left(),
                    files.resultsToKeep(),
                    remoteSites.keylessAccessFrom(site));
            problem = atSite.problem(problem.workflow().definition(), problem.platform(), problem.measurements());
        }
        startupSeconds = (System.nanoTime() - began) / 1e9;
        InitialPlan planned = InitialPlan.of(scan, problem, submission::plan);
        baseline =
                Baseline.of(scan, atSite == null ? planned : withHomesPart(planned, atSite), foreseenInputs, journal);
        // As in any run, the time that planning takes does not count.
        plannedAt = System.nanoTime();
        new ExecutionRecorder(journal, problem.workflow(), baseline.plan().strategy())
                .stores(state, submission.problem().platform());
        details = new RunRecorder(journal, submission.problem());
        details.begin(baseline.prediction(), startupSeconds, false);
    }

    /** Adds to the prediction what the coordinator at the site has no part in: the files that it is sent, and the results' way home. */
    private InitialPlan withHomesPart(InitialPlan planned, AtSite there) {
        Problem problem = scan.problem;
        int home = problem.platform().home();
        long[][] bytes = Arrays.stream(planned.prediction().bytesBetweenSites())
                .map(long[]::clone)
                .toArray(long[][]::new);
        there.sent().values().forEach(version -> bytes[home][there.site()] += version.bytes());
        for (String path : there.kept()) {
            int file = problem.workflow().findFile(path).orElseThrow();
            if (problem.results().comesHome(file)) {
                bytes[planned.plan().sites()[problem.workflow().producer(file)]][home] += problem.bytes(file);
            }
        }
        return new InitialPlan(
                planned.plan(),
                new Prediction(
                        Arrays.stream(bytes).flatMapToLong(Arrays::stream).sum(),
                        planned.prediction().makespanSeconds(),
                        bytes));
    }

    /** Beside the login host's store, since a home directory is often small. */
    private Path folderAt(Site site, StateFolder state) throws IOException, InterruptedException {
        Path folder = CoordinatorInstaller.sentFolder(remoteSites.scratchOfLoginHost(site), state.remoteName());
        return folder.isAbsolute()
                ? folder
                : Path.of(remoteSites
                        .queryFiles(site, Rpc.FileQuery.Kind.RESOLVE, List.of(folder.toString()))
                        .get(0)
                        .getAddress());
    }

    /**
     * Begins the run, and passes it on.
     *
     * @param siteName where the successor is to be; null for this machine
     */
    public static void carryOut(
            Submission submission,
            StateFolder state,
            @Nullable String siteName,
            Consumer<String> notices,
            AtomicBoolean cancelled,
            Successor successor)
            throws IOException, InterruptedException {
        if (siteName != null
                && submission
                        .rereader()
                        .filter(rereader -> !rereader.canGoToASite(submission.source()))
                        .isPresent()) {
            throw new BadInputException("--at cannot be used, since the tasks of "
                    + submission.problem().workflow().pending().get(0).name()
                    + " are known only once others have run, and only this machine can then read "
                    + submission.source().file().getFileName() + " again; use --detach alone");
        }
        Site site = siteName == null ? null : AtSite.check(submission.problem(), siteName);
        try (LoggingListener log = new LoggingListener(state, RunListener.ofNotices(notices))) {
            try {
                log.started(submission);
                beginAndPassOn(submission, state, site, log::noticed, cancelled, successor);
            } catch (IOException | RuntimeException e) {
                log.failed(e);
                throw e;
            }
        }
    }

    @SuppressWarnings("try")
    private static void beginAndPassOn(
            Submission submission,
            StateFolder state,
            @Nullable Site site,
            Consumer<String> notices,
            AtomicBoolean cancelled,
            Successor successor)
            throws IOException, InterruptedException {
        long began = System.nanoTime();
        Problem problem = submission.problem();
        RunSettings settings = submission.settings(state);
        ResultUpload.check(problem.platform());
        SiteWatcher watcher = new SiteWatcher() {
            @Override
            public void noticed(String message) {
                notices.accept(message);
            }
        };
        try (OpenRun run = new OpenRun(submission, settings, watcher);
                EnquiryServer server = EnquiryServer.start(
                        state,
                        new Enquiries(
                                problem.workflow().name(),
                                problem.workflow().taskCount(),
                                run.journal,
                                run.agents,
                                Instant.now(),
                                () -> 0,
                                () -> cancelled.set(true)))) {
            RunScan scan = run.begin(new PlatformModel(problem.platform()), notices, cancelled::get);
            AwaitedFiles awaited = new AwaitedFiles(scan);
            awaited.expandByEarlierRuns(submission);
            submission.grownTo(scan.problem);
            if (cancelled.get()) {
                throw new CancellationException();
            }

            successor.receive(new Handover(submission, state, site, scan, awaited.arrivals(), run.journal, began));
        }
    }

    public Baseline baseline() {
        return baseline;
    }

    /** Null unless the workflow can grow. */
    public @Nullable SavedReading reading() {
        return reading;
    }

    /** Null if the successor is on this machine. */
    public @Nullable AtSite atSite() {
        return atSite;
    }

    /** By path. */
    public Map<String, Copy> filesToSend() {
        return filesToSend;
    }

    /** The files in the state folder by which earlier runs' work has expanded the workflow. */
    public Collection<Path> awaitedFiles() {
        return arrivals.files().values();
    }

    public RemoteSites remoteSites() {
        return remoteSites;
    }

    /** Commits the run's beginning, and returns its totals so far. */
    public RunReport record(List<Sent> sent) throws IOException {
        Platform platform = scan.problem.platform();
        List<Traffic.Flow> flows = new ArrayList<>();
        if (atSite != null && !sent.isEmpty()) {
            Site home = platform.site(platform.home());
            Site there = platform.site(atSite.site());
            long bytes = 0;
            long id = 0;
            for (Sent one : sent) {
                long size = requireNonNull(atSite.sent().get(one.path())).bytes();
                details.sentAhead(++id, one, size, home.nodes().get(0), there.nodeAtLogin());
                bytes += size;
            }
            long wireBytes = sent.stream().mapToLong(Sent::wireBytes).sum();
            flows.add(new Traffic.Flow(
                    home.name(), there.name(), bytes, wireBytes, Map.of(Wire.Route.Kind.HOME_CONNECTION, wireBytes)));
        }
        journal.commit();
        Outcome outcome = new Outcome(
                Outcome.Status.CANCELLED,
                List.of(),
                List.of(),
                new Outcome.Tally(0, 0, 0, 0),
                new Traffic(flows, 0, 0, List.of()),
                new Outcome.Work(0, 0),
                0,
                0);
        return new RunReport(
                baseline.plan().strategy(),
                outcome,
                startupSeconds + (System.nanoTime() - plannedAt) / 1e9,
                false,
                null,
                0,
                baseline.run(),
                scan.remarks.all(),
                List.of());
    }

    public void copyJournal(Path to) throws IOException {
        journal.copyTo(to);
        LogTails.removeFrom(to);
    }

    /** From now on the agents are the successor's, and are not shut down. */
    public void leaveAgents() {
        remoteSites.leaveToSuccessor();
    }
}
