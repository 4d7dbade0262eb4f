package dev.farflow.internal.detach;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.content.Trees;
import dev.farflow.internal.coordinator.ExecutionMirror;
import dev.farflow.internal.coordinator.RunOutline;
import dev.farflow.internal.coordinator.RunReport;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.core.Overview;
import dev.farflow.internal.journal.ExecutionRows;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.provider.AgentLauncher;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.site.Access;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.Login;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Lets a new run at home follow one whose coordinator was put at a site, even if that site's login host is gone. */
public final class HomeTakeover {
    /** Reads the workflow for these sites. */
    public interface Loader {
        Submission load(Platform platform) throws IOException, InterruptedException;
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
     * Loads the new run, after fetching the last one's journal if it can. A run that may still be going at its site is left as it is
     * until the new one has started its agents.
     */
    public static Submission load(StateFolder state, Platform platform, Loader loader, Consumer<String> notices)
            throws IOException, InterruptedException {
        Placement placement = Placement.read(state).orElse(null);
        if (placement == null) {
            return afterEndedRun(state, loader.load(platform), notices);
        }
        HomeTakeover takeover = new HomeTakeover(state, placement, platform);
        try (RemoteRun remote = new RemoteRun(placement)) {
            if (remote.current(Overview.Selection.NONE).isUnderWay()) {
                throw new BadInputException("a run is under way, with its coordinator at site " + placement.site()
                        + "; wait for it with farflow attach, or stop it with farflow cancel");
            }
            StateDownload.bring(state, remote);
        } catch (RemoteRun.GoneException e) {
            return takeover.fromRecords(
                    platform, loader, notices, "site " + placement.site() + " has lost the last run's journal");
        } catch (RemoteRun.UnreachableException e) {
            return takeover.withoutItsHost(e, loader, notices);
        }
        return afterEndedRun(state, loader.load(platform), notices);
    }

    /** The new run takes the place of an attach, but may be for other results. */
    private static Submission afterEndedRun(StateFolder state, Submission next, Consumer<String> notices)
            throws IOException {
        RunReport report = RecordJson.read(new DetachedFiles(state).reportFromSite(), RunReport.class)
                .orElse(null);
        DetachedRun last = report == null ? null : DetachedRun.read(state).orElse(null);
        if (report != null && last != null) {
            Set<String> wanted = Set.copyOf(RunOutline.of(next.problem()).resultsAtHome());
            List<String> others = last.outline().resultsAtHome().stream()
                    .filter(path -> !wanted.contains(path))
                    .toList();
            notices.accept(
                    "run " + report.run() + " " + (report.succeeded() ? "succeeded" : "failed")
                            + " at a site, and its results were not fetched."
                            + (last.reading() != null
                                    ? " This run brings those that it is for"
                                    : others.isEmpty()
                                            ? " This run brings them"
                                            : " This run does not bring " + others.get(0)
                                                    + (others.size() > 1 ? " and " + (others.size() - 1) + " more" : "")
                                                    + ", so what the folder has under those names is older; that run's command, without --at, brings them"));
        }
        return next;
    }

    private Submission withoutItsHost(RemoteRun.UnreachableException failure, Loader loader, Consumer<String> notices)
            throws IOException, InterruptedException {
        Site site = platform.findSite(placement.site())
                .filter(named -> named.access() != null
                        && Objects.equals(
                                named.access().ssh(), placement.access().ssh()))
                .orElse(null);
        if (site == null) {
            return fromRecords(platform, loader, notices, Trees.describe(failure));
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
    private Submission fromRecords(Platform usable, Loader loader, Consumer<String> notices, String reason)
            throws IOException, InterruptedException {
        List<ExecutionRows> executions = ParallelCalls.forAll(others(), this::recordsAt).stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingLong(ExecutionRows::id))
                .toList();
        Submission submission = loader.load(usable).takingOver(executions);
        notices.accept(reason + ". It takes over from here, with the other sites' records of " + executions.size()
                + " finished tasks");
        return submission;
    }

    private List<ExecutionRows> recordsAt(Site site) throws IOException {
        try (Login login = AgentLauncher.loginTo(requireNonNull(site.access()))) {
            return ExecutionMirror.fetch(login, state, placement.run());
        } catch (IOException e) {
            throw new SiteException(site, e);
        }
    }
}
