package dev.farflow.internal.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.farflow.internal.agent.Agent;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.AgentLauncher;
import dev.farflow.internal.provider.KeylessAccess;
import dev.farflow.internal.provider.LaunchConfig;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.rpc.CallRouter;
import dev.farflow.internal.rpc.CallStream;
import dev.farflow.internal.rpc.EpochFence;
import dev.farflow.internal.rpc.PieceStreams;
import dev.farflow.internal.rpc.ProcessNames;
import dev.farflow.internal.rpc.Threads;
import dev.farflow.internal.rpc.TlsChannels;
import dev.farflow.internal.runtime.FileProbe;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.storage.Address;
import dev.farflow.internal.transfer.PieceStream;
import dev.farflow.internal.transfer.SourceException;
import dev.farflow.internal.workflow.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The remote sites of one run or one visit: it starts them, carries orders and queries to them, and shuts them down. It
 * does nothing if the platform has none.
 */
public final class RemoteSites implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteSites.class);
    private static final Duration CUT_OFF_SILENCE = Duration.ofSeconds(5);
    private static final int MOST_RESTARTS = 3;

    /** What exists once there is a site to talk to. */
    private record Connection(Fencing fencing, CallRouter router, LeaseRenewer leases) {}

    private final Platform platform;
    private final SiteWatcher watcher;
    private final Map<Integer, RemoteSite> sites = new LinkedHashMap<>();
    private @Nullable Connection connection;
    private @Nullable Path keysFile;

    /** Set during a takeover. If that fails, the agents and their tasks are left for the next try. */
    private boolean takingOver;

    private boolean hasSuccessor;
    /** By site. Empty unless the coordinator is itself at a site. */
    private Map<Integer, KeylessAccess> keyless = Map.of();

    public RemoteSites(Platform platform, SiteWatcher watcher) {
        this.platform = platform;
        this.watcher = watcher;
    }

    /** For a coordinator at a site, before it starts them. */
    public void useWithoutKeys(Map<Integer, KeylessAccess> access) {
        keyless = access;
    }

    /** Whether the coordinator is on a site's login host, and not on the user's machine. */
    public boolean isAtSite() {
        return !keyless.isEmpty();
    }

    /** Starts every remote site for a run, or takes over what a killed run left. The caller holds the folder's lock. */
    void start(StateFolder state, long epoch, Map<String, String> inherited, IntFunction<@Nullable Agent> localAgents)
            throws IOException, InterruptedException {
        List<Site> remote = platform.sites().stream().filter(Site::remote).toList();
        if (remote.isEmpty()) {
            return;
        }
        takingOver = Files.exists(state.keys());
        LOG.info(
                "{} {} with epoch {}",
                takingOver ? "taking over" : "starting",
                remote.stream().map(Site::name).toList(),
                epoch);
        Rpc.Keyring keyring = keyless.isEmpty()
                ? RunKeys.resume(state.keys(), LaunchConfig.fingerprint(remote, inherited), numbers(remote))
                : Rpc.Keyring.parseFrom(Files.readAllBytes(state.keys()));
        keysFile = state.keys();
        state.christen();
        prepare(remote, state, keyring, epoch, false, new LocalCalls(localAgents));
        if (remote.size() > 1) {
            // Starting a gateway checks only its own site, and a stale coordinator must start nothing at any site.
            atEachSite(RemoteSite::checkEpoch);
        }
        atEachSite(RemoteSite::start);
        takingOver = false;
    }

    /**
     * Starts agents that only answer queries, with keys and folders of their own, so a run may be using the same sites.
     *
     * @param nodesToo also start the nodes, except those that would come from a queue
     * @return the failures by site number; the other sites can be used
     */
    public Map<Integer, SiteException> visit(StateFolder state, List<Site> which, boolean nodesToo)
            throws IOException, InterruptedException {
        Map<Integer, SiteException> failures = new ConcurrentHashMap<>();
        if (!which.isEmpty()) {
            LOG.debug("visiting {}", which.stream().map(Site::name).toList());
            prepare(which, state, RunKeys.generate(numbers(which)), 0, true, new LocalCalls(node -> null));
            ParallelCalls.runAll(sites.values(), site -> {
                try {
                    site.visit(nodesToo);
                } catch (IOException e) {
                    failures.put(site.site.index(), site.failure(e));
                }
            });
        }
        return new TreeMap<>(failures);
    }

    /** Visits all remote sites and their nodes, and throws the first failure. */
    public void visitAll(StateFolder state) throws IOException, InterruptedException {
        List<Site> remote = platform.sites().stream().filter(Site::remote).toList();
        for (SiteException failure : visit(state, remote, true).values()) {
            throw failure;
        }
    }

    private static List<Integer> numbers(List<Site> sites) {
        return sites.stream().map(Site::index).toList();
    }

    private void prepare(
            List<Site> which, StateFolder state, Rpc.Keyring keyring, long epoch, boolean visit, LocalCalls localCalls)
            throws IOException {
        Fencing fencing = new Fencing(epoch, this::deposed);
        CallRouter router = new CallRouter(
                new TlsChannels(RunKeys.credentials(keyring, keyring.getCoordinator())),
                new EpochFence(fencing.epoch()),
                localCalls);
        for (Site site : which) {
            Rpc.Credentials credentials = RunKeys.credentials(keyring, keyring.getSitesOrThrow(site.index()));
            LaunchConfig config = new LaunchConfig(site, credentials, fencing.epoch(), state.remoteName(), visit);
            sites.put(site.index(), new RemoteSite(config, keyless.get(site.index()), router, fencing, watcher));
        }
        connection = new Connection(fencing, router, new LeaseRenewer(platform, sites.values()));
    }

    /** Ending the sessions stops all orders and lease renewals, also at the sites that still obey this coordinator. */
    private void deposed(String message) {
        watcher.deposed(message);
        sites.values().forEach(site -> site.nodes.end());
        sites.values().forEach(site -> site.sessions().gateway().abort("another run has taken over"));
    }

    private void atEachSite(ParallelCalls.Action<RemoteSite> step) throws IOException, InterruptedException {
        try {
            ParallelCalls.runAll(sites.values(), site -> {
                try {
                    step.run(site);
                } catch (IOException e) {
                    throw site.failure(e);
                }
            });
        } catch (SiteException e) {
            // A refusal at another site matters more than this failure.
            requireNonNull(connection).fencing().check();
            throw e;
        }
    }

    /** Ends the agents and the jobs that a killed run has left. The caller holds the folder's lock. */
    public static void dismiss(Platform platform, StateFolder state, long epoch)
            throws IOException, InterruptedException {
        try (RemoteSites remoteSites = new RemoteSites(platform, SiteWatcher.NONE)) {
            remoteSites.start(state, epoch, Map.of(), node -> null);
        }
    }

    /** How a coordinator at this site could use each of the sites, as they are now. */
    public Map<Integer, KeylessAccess> keylessAccessFrom(Site own) {
        return ImmutableMap.copyOf(
                Maps.transformValues(sites, site -> site.keylessAccess(site.site.index() == own.index())));
    }

    public AgentLauncher launcher(Site site) {
        return at(site.index()).launcher();
    }

    /** Where the site's login host keeps its store, or empty if it has none. */
    public String scratchOfLoginHost(Site site) {
        return at(site.index()).sessions().gateway().hello().join().getScratch();
    }

    /**
     * Whether the coordinator is at a site, and hears from none of the others. Home may then have taken over unnoticed.
     *
     * @throws IOException if it has been so for as long as their leases last
     */
    public boolean isCutOff() throws IOException {
        List<AgentSession> witnesses = sites.values().stream()
                .filter(RemoteSite::isWitness)
                .map(site -> site.sessions().gateway())
                .toList();
        if (!witnesses.isEmpty() && witnesses.stream().noneMatch(AgentSession::isOpen)) {
            requireNonNull(connection).fencing().check();
            throw new IOException(
                    "the coordinator lost contact with all other sites, and stopped, since a run from home may have taken over; if none has, the same run from home carries on");
        }
        return !witnesses.isEmpty()
                && witnesses.stream().allMatch(gateway -> gateway.silence().compareTo(CUT_OFF_SILENCE) > 0);
    }

    RemoteSite at(int site) {
        return requireNonNull(sites.get(site));
    }

    CallRouter router() {
        return requireNonNull(connection).router();
    }

    /** Empty for a local node, and for one that was not there when the sites were started. */
    public Optional<NodeNews.Joined> atStart(Node node) {
        return Optional.ofNullable(sites.get(node.site())).flatMap(site -> site.atStart(node));
    }

    /** What a node said about itself, if it was there when the sites were started. */
    public Optional<Rpc.Hello> hello(Node node) {
        return atStart(node).map(NodeNews.Joined::hello);
    }

    /** Whether an earlier coordinator left a job for the node in the queue. */
    public boolean isExpected(Node node) {
        return node.remote() && at(node.site()).isExpected(node);
    }

    /** Has the node started, with its gateway if that has ended. The watcher hears what comes of it. */
    public void request(Node node) {
        at(node.site()).request(node);
    }

    public void release(Node node) {
        at(node.site()).release(node);
    }

    /** Outlasts the gateway, since the site's tasks wait for it. */
    void install(Site site, Wire.Software software) throws IOException, InterruptedException {
        while (at(site.index()).awaitGateway()) {
            SiteSessions sessions = at(site.index()).sessions();
            try {
                sessions.ask(callTo(site, null).setInstall(software));
                return;
            } catch (IOException e) {
                if (e instanceof CallStream.RefusedException
                        && sessions.gateway().isOpen()) {
                    throw e;
                }
                Thread.sleep(1000);
            }
        }
    }

    /**
     * Makes a call that asks the sites questions. If it fails while a site has no gateway, it is made again once that has been
     * restarted. Not for the coordinator's thread, which orders the restart.
     */
    public <T> T despiteRestarts(Callable<T> call) throws Exception {
        for (int restarts = 0; ; restarts++) {
            Map<RemoteSite, Optional<AgentSession>> before = Maps.toMap(sites.values(), RemoteSite::liveGateway);
            try {
                return call.call();
            } catch (IOException | UncheckedIOException | BadInputException e) {
                List<RemoteSite> lost = List.copyOf(Maps.filterValues(
                                before,
                                gateway -> gateway.filter(AgentSession::isOpen).isEmpty())
                        .keySet());
                if (lost.isEmpty()
                        || restarts == MOST_RESTARTS
                        || ParallelCalls.forAll(lost, RemoteSite::awaitRestart).stream()
                                .noneMatch(back -> back)) {
                    throw e;
                }
            }
        }
    }

    /** By node, the stores of the site that its login host sees and that hold anything. */
    public Map<Integer, Rpc.ReplicaList> listStores(Site site) throws IOException, InterruptedException {
        return ask(site.index(), callTo(site, null).setListStores(true))
                .getStores()
                .getStoresMap();
    }

    /** A site's {@code data}, as a URI or an absolute path there. */
    public String data(Site site) {
        return site.remote() ? at(site.index()).data() : requireNonNull(site.data());
    }

    /** The URI or absolute path of a file under the site's {@code data}. */
    public String inData(Site site, String path) {
        return Address.parse(data(site)).resolve(path).toString();
    }

    /** Never blocks. The frame arrives once and in order, unless the node is lost or the coordinator deposed. */
    public void send(Node node, Rpc.Frame.Builder frame) {
        at(node.site()).sessions().of(node).ifPresent(session -> session.post(frame));
    }

    /** Best first. */
    public List<Wire.Route> routes(Node holder, Node reader) {
        return Routes.between(endpoint(holder), endpoint(reader));
    }

    Routes.@Nullable Endpoint endpoint(Node node) {
        return node.remote() ? at(node.site()).endpoint(node) : null;
    }

    /** Reads from a remote node into this process. */
    public PieceStream read(Wire.Route route, Wire.ReadRequest request) throws SourceException, InterruptedException {
        return PieceStreams.read(router(), route, request);
    }

    /** Asks the site's login host about the user's files at these addresses. For a local site, that is this machine. */
    public List<Rpc.FileStatus> queryFiles(Site site, Rpc.FileQuery.Kind kind, Collection<String> addresses)
            throws IOException, InterruptedException {
        return queryFiles(site, null, FileProbe.queryOf(kind, addresses));
    }

    /** Asks one of the site's nodes or, given none, its login host. */
    public List<Rpc.FileStatus> queryFiles(Site site, @Nullable Node node, Rpc.FileQuery query)
            throws IOException, InterruptedException {
        if (!site.remote()) {
            return FileProbe.query(query).getFilesList();
        }
        return ask(site.index(), callTo(site, node).setQueryFiles(query))
                .getFiles()
                .getFilesList();
    }

    /** A call to the node or, if it is null or has not joined, to the login host. */
    Rpc.Call.Builder callTo(Site site, @Nullable Node node) {
        return Rpc.Call.newBuilder()
                .addAllHops(
                        node == null
                                ? List.of(ProcessNames.hop(ProcessNames.gateway(site.index())))
                                : at(site.index()).endpoint(node).fromCoordinator());
    }

    /** Makes a call that is answered with pieces. */
    PieceStream read(Rpc.Call.Builder call) throws SourceException, InterruptedException {
        return PieceStreams.read(
                router(),
                call.setEpoch(requireNonNull(connection).fencing().epoch()).build());
    }

    /** Lists the store of a silent node that is back, in the background, and then tells the watcher that it has joined. */
    public void recall(Node node) {
        Threads.POOL.execute(() -> {
            try {
                RemoteSite site = at(node.site());
                Optional<AgentSession> session = site.sessions().of(node);
                Rpc.Call.Builder call = callTo(site.site, node)
                        .setStore(Rpc.StoreRequest.newBuilder().setNode(node.index()));
                if (session.isPresent()) {
                    site.nodes.recalled(
                            node, session.get(), ask(node.site(), call).getReplicas());
                }
            } catch (IOException | InterruptedException e) {
                // Its next heartbeats lead to another try.
                LOG.info("node {} could not rejoin: {}", node.name(), e.getMessage());
            }
        });
    }

    Rpc.Frame ask(int site, Rpc.Call.Builder call) throws IOException, InterruptedException {
        try {
            return at(site).sessions().ask(call);
        } catch (IOException e) {
            throw at(site).failure(e);
        }
    }

    /** For when the journal shows a later coordinator, which may not have reached the agents yet. */
    public void leaveToSuccessor() {
        hasSuccessor = true;
    }

    /** Shuts the agents down and deletes the keys. After a failed takeover, or once deposed, it only disconnects. */
    @Override
    public void close() throws IOException {
        try {
            if (ownsAgents()) {
                ParallelCalls.runAll(sites.values(), RemoteSite::shutDown);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            sites.values().forEach(site -> site.disconnect("the run has ended"));
            if (connection != null) {
                connection.leases().close();
                connection.router().close();
            }
        }
        if (keysFile != null && ownsAgents()) {
            Files.deleteIfExists(keysFile);
        }
    }

    private boolean ownsAgents() {
        return !takingOver
                && !hasSuccessor
                && (connection == null || !connection.fencing().isDeposed());
    }
}
