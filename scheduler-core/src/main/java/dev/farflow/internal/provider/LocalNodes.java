package dev.farflow.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.farflow.internal.agent.Agent;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.runtime.PrivateFolder;
import dev.farflow.internal.site.Link;
import dev.farflow.internal.site.Network;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.site.ThisMachine;
import dev.farflow.internal.software.Gpus;
import dev.farflow.internal.software.SoftwareCache;
import dev.farflow.internal.state.SiteStorage;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.storage.Storages;
import dev.farflow.internal.store.SitePolicy;
import dev.farflow.internal.transfer.EmulatedLink;
import dev.farflow.internal.transfer.Peers;
import dev.farflow.internal.transfer.PieceStream;
import dev.farflow.internal.transfer.SourceException;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes of local sites. Their agents run in this process, and read from each other by direct calls. */
public final class LocalNodes implements AutoCloseable {
    private final Platform platform;
    private final List<Node> nodes;
    private final StateFolder state;
    private final Peers remotePeers;
    private final Map<Integer, Agent> agents = new ConcurrentHashMap<>();
    private final Map<Integer, SoftwareCache> software = new ConcurrentHashMap<>();
    private final Map<Network.Pair, EmulatedLink> links = new ConcurrentHashMap<>();

    public LocalNodes(Platform platform, StateFolder state, Peers remotePeers) {
        this.platform = platform;
        this.nodes = platform.nodes();
        this.state = state;
        this.remotePeers = remotePeers;
    }

    /** Runs each local site's setup in the workflow's folder, and starts its agents. */
    public void start(Workflow workflow, IntFunction<Agent.Listener> listeners) throws IOException {
        // They are all this machine, so those that see the same devices share them.
        int gpuCount = Ints.saturatedCast(nodes.stream()
                .filter(node -> !node.remote())
                .mapToLong(node -> node.size().gpus())
                .sum());
        Map<Optional<String>, Gpus> gpus = new HashMap<>();
        for (Site site : platform.sites()) {
            if (!site.remote()) {
                Map<String, String> environment = TaskEnvironment.of(site, workflow);
                SoftwareCache cache = new SoftwareCache(
                        site.software().folder() == null
                                ? ThisMachine.home().resolve(SoftwareCache.DEFAULT_FOLDER)
                                : Path.of(site.software().folder()),
                        environment);
                software.put(site.index(), cache);
                Gpus devices = site.nodes().get(0).size().gpus() == 0
                        ? Gpus.NONE
                        : gpus.computeIfAbsent(
                                Optional.ofNullable(environment.get(Gpus.VARIABLE)),
                                visible -> new Gpus(environment, gpuCount));
                claimFolders(site);
                for (Node node : site.nodes()) {
                    Agent.Settings settings = new Agent.Settings(
                            state.store(site, node),
                            state.logs(),
                            environment,
                            state.backing(site, node),
                            policy(site),
                            cache,
                            devices);
                    agents.put(node.index(), new Agent(settings, peersOf(node), listeners.apply(node.index())));
                }
            }
        }
    }

    private SitePolicy policy(Site site) {
        List<String> places =
                Stream.of(site.data(), site.storage()).filter(Objects::nonNull).toList();
        return new SitePolicy(site.confinement(), places, site.index() == platform.home());
    }

    /** Makes this user's folder in a site's scratch or storage, which other users may name too. */
    private void claimFolders(Site site) throws IOException {
        Optional<Address> storage = SiteStorage.of(site);
        if (site.scratch() != null || storage.filter(Address::isMounted).isPresent()) {
            PrivateFolder.claim(
                    state.store(site, site.nodes().get(0)).resolve("../..").normalize());
        }
        if (storage.isPresent()) {
            Storages.of(storage.get()).makeShared(storage.get());
        }
    }

    public SoftwareCache software(int site) {
        return requireNonNull(software.get(site));
    }

    /** Null for a remote node. */
    public @Nullable Agent agent(int node) {
        return agents.get(node);
    }

    private Peers peersOf(Node reader) {
        return new Peers() {
            @Override
            public PieceStream read(Wire.Route route, Wire.ReadRequest request)
                    throws SourceException, InterruptedException {
                Agent local = agents.get(request.getNode());
                if (local == null) {
                    return remotePeers.read(route, request);
                }
                return local.serve(request.toBuilder()
                        .setWithinSite(nodes.get(request.getNode()).site() == reader.site())
                        .build());
            }

            @Override
            public Optional<EmulatedLink> linkFrom(int node) {
                Node holder = nodes.get(node);
                if (!platform.network().emulate() || holder.remote() || holder.site() == reader.site()) {
                    return Optional.empty();
                }
                Link link = platform.network().link(holder.site(), reader.site());
                return Optional.of(links.computeIfAbsent(
                        new Network.Pair(holder.site(), reader.site()),
                        pair -> new EmulatedLink(link.bytesPerSecond(), link.latencySeconds())));
            }
        };
    }

    /** Signals every task and transfer to stop, without waiting. */
    public void stopAll() {
        agents.values().forEach(Agent::stopAll);
    }

    @Override
    public void close() {
        agents.values().forEach(Agent::close);
    }
}
