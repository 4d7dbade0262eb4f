package dev.farflow.internal.coordinator;

import com.google.common.io.Closer;
import dev.farflow.internal.journal.ExecutionRows;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.session.AgentPool;
import dev.farflow.internal.session.SiteWatcher;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.DeposedException;
import dev.farflow.internal.state.StateFolder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** What every coordinator has open: the state folder's lock, the journal and the agents. */
final class OpenRun implements Closeable {
    final Journal journal;
    final AgentPool agents;

    private final Submission submission;
    private final RunSettings settings;
    private final Closer parts = Closer.create();

    /** It starts no agent yet. */
    OpenRun(Submission submission, RunSettings settings, SiteWatcher watcher) throws IOException {
        this.submission = submission;
        this.settings = settings;
        StateFolder state = settings.state();
        try {
            parts.register(submission.lock(state));
            if (settings.resumption() != null && !Files.exists(state.detachedRun())) {
                throw new DeposedException("the detached run has been ended by another command");
            } else if (settings.resumption() == null && submission.takenOver().isEmpty()) {
                // If one was killed, its keeper may be about to start it again.
                state.forgetDetached();
            }
            if (submission.partial().isPresent()) {
                submission.fastPath().orElseThrow().checkManifestStillHolds();
            }
            // Parts are closed in reverse, and a manifest is for the journal as it is left.
            submission.fastPath().ifPresent(fastPath -> parts.register(fastPath::save));
            journal = parts.register(Journal.open(state));
            agents = new AgentPool(submission.problem().platform(), state, watcher);
            parts.register(agents::close);
        } catch (IOException | RuntimeException e) {
            parts.close();
            throw e;
        }
    }

    /** Takes an epoch, starts the agents, and finds what the run begins with. It commits the digests that it has learnt. */
    RunScan begin(PlatformModel model, Consumer<String> notices, BooleanSupplier cancelled)
            throws IOException, InterruptedException {
        Problem problem = submission.problem();
        Resumption resumption = settings.resumption();
        if (resumption == null) {
            startAnew(notices);
        } else {
            resume(resumption);
        }
        submission.fastPath().ifPresent(fastPath -> fastPath.saveDigests(journal));
        RunScan scan = new RunScan(
                problem,
                model,
                settings,
                journal,
                agents.remoteSites(),
                new Downloads(settings.state(), true),
                cancelled);
        if (resumption == null) {
            scan.warnings.forEach(notices);
            new UnusedFiles(problem, scan.remarks)
                    .findAtSites(new SiteData(problem.platform(), agents.remoteSites()), scan);
        }
        scan.digests.save(journal);
        journal.commit();
        if (submission.partial().isPresent()) {
            submission.partial().get().check(scan);
        }
        return scan;
    }

    private void startAnew(Consumer<String> notices) throws IOException, InterruptedException {
        Problem problem = submission.problem();
        List<ExecutionRows> takenOver = submission.takenOver().orElse(null);
        if (takenOver != null) {
            journal.outrankCopies();
            takenOver.forEach(execution -> execution.addTo(journal));
            journal.commit();
        }
        long epoch = journal.beginEpoch(submission.recorded());
        List<String> remote = problem.platform().sites().stream()
                .filter(Site::remote)
                .map(Site::name)
                .toList();
        if (!remote.isEmpty()) {
            notices.accept("starting agents at " + String.join(", ", remote));
        }
        agents.start(problem.workflow(), epoch);
        if (takenOver != null) {
            // Only now do the sites refuse the old coordinator. Until then, attach and cancel must be able to find it.
            settings.state().forgetDetached();
        }
    }

    private void resume(Resumption resumption) throws IOException, InterruptedException {
        if (resumption.atSite() != null) {
            agents.remoteSites().useWithoutKeys(resumption.atSite().access());
        }
        agents.start(
                submission.problem().workflow(),
                journal.resumeRun(resumption.baseline().run(), submission.recorded()));
        if (resumption.collects()) {
            ExecutionMirror.remove(submission.problem().platform(), settings.state(), agents.remoteSites());
        }
    }

    @Override
    public void close() throws IOException {
        parts.close();
    }
}
