package dev.farflow.internal.detach;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.coordinator.ExecutionMirror;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.journal.ExecutionRows;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.provider.AgentLauncher;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.state.FolderLock;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lets a new run at home follow one whose coordinator was put at a site, even if that site's login host is gone. */
public final class HomeTakeover {
    /** Reads the workflow for these sites. */
    public interface Loader {
        Problem load(Platform platform) throws IOException, InterruptedException;
    }

    private final StateFolder state;
    private final Placement placement;
    private final Platform platform;

    private HomeTakeover(StateFolder state, Placement placement, Platform platform) {
        this.state = state;
        this.placement = placement;
        this.platform = platform;
    }

    /**
     * Makes the journal at home the one that counts, and loads the new run. If that cannot go ahead, a run that may
     * still be going at its site is left as it is.
     */
    public static Problem load(StateFolder state, Platform platform, Loader loader, Consumer<String> notices)
            throws IOException, InterruptedException {
        Placement placement = Placement.read(state).orElse(null);
        if (placement == null) {
            return loader.load(platform);
        }
        HomeTakeover takeover = new HomeTakeover(state, placement, platform);
        try (RemoteRun remote = new RemoteRun(placement)) {
            if (remote.standing(new Overview.Selection("", 0)).isUnderWay()) {
                throw new BadInputException("a run is under way, with its coordinator at site " + placement.site()
                        + "; wait for it with farflow attach, or stop it with farflow cancel");
            }
            Homecoming.bring(state, remote);
        } catch (RemoteRun.GoneException e) {
            return takeover.fromRecords(
                    platform, loader, notices, "site " + placement.site() + " has lost the last run's journal");
        } catch (RemoteRun.UnreachableException e) {
            return takeover.withoutItsHost(e, loader, notices);
        }
        return loader.load(platform);
    }

    private Problem withoutItsHost(RemoteRun.UnreachableException failure, Loader loader, Consumer<String> notices)
            throws IOException, InterruptedException {
        Site site = platform.findSite(placement.site())
                .filter(named -> named.access() != null
                        && Objects.equals(
                                named.access().ssh(), placement.access().ssh()))
                .orElse(null);
        if (site == null) {
            return fromRecords(platform, loader, notices, failure.getMessage());
        }
        String advice = failure.getMessage()
                + "\nThe run may well be going on there. If that host is gone for good, take the site out of the sites file or name another of its hosts, and run again";
        // With no other site to answer, it is as likely that this machine is offline.
        if (others().isEmpty()
                || site.data() != null
                || platform.publications().stream()
                        .anyMatch(entry -> entry.writers(platform).equals(List.of(site.index())))) {
            throw new IOException(advice, failure);
        }
        try {
            return fromRecords(
                    platform.withSites(platform.sites().stream()
                            .map(one -> one.equals(site) ? one.vacated() : one)
                            .toList()),
                    loader,
                    notices,
                    failure.getMessage() + "\nThis run goes on without that site");
        } catch (BadInputException | SiteException e) {
            throw new IOException(advice + ".\nIt cannot go on without the site: " + e.getMessage(), e);
        }
    }

    private List<Site> others() {
        return platform.sites().stream()
                .filter(site -> site.remote()
                        && !site.name().equals(placement.site())
                        && !(requireNonNull(site.access()).agents() instanceof Access.InPods))
                .toList();
    }

    /** The journal at home is as the run began, and the other sites have records of what it did since. */
    @SuppressWarnings("try")
    private Problem fromRecords(Platform usable, Loader loader, Consumer<String> notices, @Nullable String reason)
            throws IOException, InterruptedException {
        List<ExecutionRows> executions = ParallelCalls.forAll(others(), this::recordsAt).stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingLong(ExecutionRows::id))
                .toList();
        Problem problem = loader.load(usable);
        try (FolderLock lock = FolderLock.take(state, problem.workflow().name());
                Journal journal = Journal.open(state)) {
            if (Files.exists(state.placement())) {
                journal.outrankCopies();
                executions.forEach(execution -> execution.addTo(journal));
                journal.commit();
                state.forgetDetached();
            }
        }
        notices.accept(reason + ". It takes over from here, with the other sites' records of " + executions.size()
                + " finished tasks");
        return problem;
    }

    private List<ExecutionRows> recordsAt(Site site) throws IOException {
        try (Login login = AgentLauncher.loginTo(requireNonNull(site.access()))) {
            return ExecutionMirror.fetch(login, state, placement.run());
        } catch (IOException e) {
            throw new SiteException(site, e);
        }
    }
}
