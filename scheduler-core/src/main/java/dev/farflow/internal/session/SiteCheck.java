package dev.farflow.internal.session;

import static java.util.Objects.requireNonNull;

import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.provider.SiteProbe;
import dev.farflow.internal.rpc.BandwidthProbe;
import dev.farflow.internal.site.Link;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Reaches each remote site as a run would, and measures the link between each pair of sites. It runs no task. */
public record SiteCheck(List<SiteReport> sites, List<LinkReport> links) {

    /**
     * What the check found at one site.
     *
     * @param site with its real slots and memory
     * @param freeBytes the least free space in any node's scratch; empty if the nodes come from a queue
     * @param faults what is wrong, each with how to fix it
     * @param warnings what may go wrong in a run, each with advice; they do not fail the check
     */
    public record SiteReport(
            Site site, String host, String java, OptionalLong freeBytes, List<String> faults, List<String> warnings) {}

    /** One direction, by the best route that works. */
    public record LinkReport(String from, String to, Wire.Route.Kind route, Link link) {}

    public boolean passed() {
        return sites.stream().allMatch(site -> site.faults().isEmpty());
    }

    /** Runs the check, and describes each slow step to {@code progress}. */
    public static SiteCheck of(Platform platform, StateFolder state, Consumer<String> progress)
            throws IOException, InterruptedException {
        try (RemoteSites remoteSites = new RemoteSites(platform, SiteWatcher.NONE)) {
            List<Site> remote = platform.sites().stream().filter(Site::remote).toList();
            Map<Integer, SiteException> failures = remoteSites.visit(state, remote, true);
            List<SiteReport> sites = ParallelCalls.forAll(remote, site -> {
                SiteException failure = failures.get(site.index());
                return failure == null
                        ? examine(site, new SiteStores(platform, state, remoteSites))
                        : new SiteReport(
                                site,
                                "",
                                "",
                                OptionalLong.empty(),
                                List.of(String.valueOf(
                                        requireNonNull(failure.getCause()).getMessage())),
                                List.of());
            });
            List<Site> ends = platform.sites().stream()
                    .filter(site ->
                            site.remote() ? !failures.containsKey(site.index()) : site.index() == platform.home())
                    .toList();
            List<LinkReport> links = new ArrayList<>();
            // One at a time, since links may share a bottleneck.
            for (Site from : ends) {
                for (Site to : ends) {
                    if (from.index() != to.index()) {
                        progress.accept("measuring from " + from.name() + " to " + to.name());
                        links.add(measure(from, to, remoteSites));
                    }
                }
            }
            return new SiteCheck(sites, links);
        }
    }

    private static SiteReport examine(Site site, SiteStores stores) throws InterruptedException {
        RemoteSites remoteSites = stores.remoteSites();
        RemoteSite remoteSite = remoteSites.at(site.index());
        List<String> faults = new ArrayList<>();
        List<Rpc.Hello> nodes = site.nodes().stream()
                .flatMap(node -> remoteSites.hello(node).stream())
                .toList();
        nodes.stream()
                .filter(node -> node.getFreeBytes() < 0)
                .forEach(node -> faults.add("you cannot write to " + node.getScratch() + " on " + node.getHost()
                        + "; name another folder as the site's scratch"));
        Site real = site;
        try {
            real = SiteProbe.fillIn(site);
            remoteSite.provider().check();
            if (site.data() != null) {
                DataTree.check(stores, site);
            }
            stores.ofStorage(site, Rpc.StoreRequest.newBuilder());
        } catch (IOException | BadInputException e) {
            faults.add(String.valueOf(e.getMessage()));
        }
        List<String> warnings = SiteProbe.warnings(site);
        Rpc.Hello gateway = remoteSite.sessions().gateway().hello().join();
        return new SiteReport(
                real,
                gateway.getHost(),
                gateway.getJava(),
                nodes.stream()
                        .mapToLong(node -> Math.max(0, node.getFreeBytes()))
                        .min(),
                faults,
                warnings);
    }

    /** Measures between the sites' first nodes, or their login hosts where the nodes come from a queue. */
    private static LinkReport measure(Site from, Site to, RemoteSites remoteSites)
            throws IOException, InterruptedException {
        Routes.Endpoint reader = remoteSites.endpoint(to.nodes().get(0));
        IOException failure = null;
        for (Wire.Route route : Routes.between(remoteSites.endpoint(from.nodes().get(0)), reader)) {
            try {
                Rpc.Measurement measured = reader == null
                        ? BandwidthProbe.measure(remoteSites.router(), route)
                        : remoteSites
                                .at(to.index())
                                .sessions()
                                .ask(Rpc.Call.newBuilder()
                                        .addAllHops(reader.fromCoordinator())
                                        .setMeasure(route))
                                .getMeasurement();
                return new LinkReport(
                        from.name(),
                        to.name(),
                        route.getKind(),
                        new Link(measured.getBytesPerSecond(), measured.getRoundTripSeconds() / 2));
            } catch (IOException e) {
                failure = e;
            }
        }
        throw new SiteException(to, requireNonNull(failure));
    }
}
