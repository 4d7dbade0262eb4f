package dev.farflow.internal.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.AgentLauncher;
import dev.farflow.internal.provider.KeylessAccess;
import dev.farflow.internal.provider.LaunchConfig;
import dev.farflow.internal.provider.NodeProvider;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.provider.SiteException;
import dev.farflow.internal.rpc.CallRouter;
import dev.farflow.internal.rpc.ProcessNames;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.ssh.LoginRefusedException;
import dev.farflow.internal.state.DeposedException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one remote site through a run: it starts the gateway and the nodes, starts them again when they are wanted, and shuts them down. */
final class RemoteSite {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteSite.class);
    private static final Duration NODE_CONNECT_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration STEP = Duration.ofMillis(200);
    private static final long CONNECT_POLL_MILLIS = 10;
    private static final Duration SUBMISSION_WAIT = Duration.ofSeconds(5);
    /** For a process that is being started as the run ends. One that is never spoken to would stay for minutes. */
    private static final Duration START_WAIT = Duration.ofSeconds(15);
    /** A gateway answers twice a second, so after this long it is worth asking its host about it. */
    private static final Duration DOUBTFUL_SILENCE = Duration.ofSeconds(2);
    /** A gateway that is found gone only later may have been replaced from home while this host was cut off. */
    private static final Duration PROMPT_SILENCE = Duration.ofSeconds(8);

    final Site site;
    final NodeTable nodes;
    private final LaunchConfig config;
    private final @Nullable KeylessAccess keyless;
    private final CallRouter router;
    private final Fencing fencing;
    private final SiteWatcher watcher;
    /** Given a permit whenever there may be something to do at once. */
    private final Semaphore wakeUp = new Semaphore(0);

    private volatile SiteConnection connection;
    /** The nodes that were there when the site was started. */
    private Map<Node, NodeNews.Joined> first = Map.of();
    /** The nodes for which an earlier coordinator had submitted jobs. */
    private Set<Node> expected = Set.of();

    private String data = "";
    private @Nullable Thread supervisor;
    private volatile boolean stopping;
    private volatile boolean seenToEnd;
    private volatile boolean restarting;

    RemoteSite(
            LaunchConfig config,
            @Nullable KeylessAccess keyless,
            CallRouter router,
            Fencing fencing,
            SiteWatcher watcher)
            throws IOException {
        this.site = config.site();
        this.config = config;
        this.keyless = keyless;
        this.router = router;
        this.fencing = fencing;
        this.watcher = watcher;
        nodes = new NodeTable(site, watcher, NodeNews::now);
        connection = new SiteConnection(config, keyless, router, fencing, nodes, watcher::noticed);
    }

    SiteSessions sessions() {
        return connection.sessions;
    }

    AgentLauncher launcher() {
        return connection.launcher;
    }

    KeylessAccess keylessAccess(boolean own) {
        return launcher().keylessAccess(requireNonNull(connection.gateway()), own);
    }

    /** Whether the coordinator is at another site, and this one's gateway would tell it if it had been replaced. */
    boolean isWitness() {
        return connection.direct != null && !seenToEnd;
    }

    NodeProvider provider() {
        return connection.provider;
    }

    /** The site's {@code data}, as its gateway has resolved it. */
    String data() {
        return data;
    }

    private void openFirst() throws IOException, InterruptedException {
        connection.open(false);
        data = sessions().gateway().hello().join().getData();
    }

    Optional<NodeNews.Joined> atStart(Node node) {
        return Optional.ofNullable(first.get(node));
    }

    boolean isExpected(Node node) {
        return expected.contains(node);
    }

    void checkEpoch() throws IOException, InterruptedException {
        connection.checkEpoch();
    }

    /** Starts the gateway for a visit, with the nodes if they are wanted and need no queue. */
    void visit(boolean nodesToo) throws IOException, InterruptedException {
        openFirst();
        if (nodesToo && !site.hasQueuedNodes()) {
            connection.prepareNodes();
            startHosts();
        }
        first = nodes.begin();
    }

    /** Returns when the gateway and the hosts have answered. Queued nodes are submitted only when they are requested. */
    void start() throws IOException, InterruptedException {
        openFirst();
        connection.prepareNodes();
        JobSupervisor jobs = new JobSupervisor(site, nodes, connection.provider, NodeNews::now);
        if (!site.hasQueuedNodes()) {
            startHosts();
        } else if (requireNonNull(connection.gateway()).resumed()) {
            adopt(jobs);
        }
        first = nodes.begin();
        expected = Sets.difference(nodes.pending(), first.keySet()).immutableCopy();
        expected.forEach(nodes::request);
        supervisor = new Thread(() -> supervise(jobs), "site-" + site.name());
        supervisor.setDaemon(true);
        supervisor.start();
    }

    private void startHosts() throws IOException, InterruptedException {
        if (config.isSingleHost()) {
            return;
        }
        // Without the user's keys, a host that is working might not let this coordinator log in.
        Map<Node, NodeProvider.Submission> answers = new HashMap<>(connection.provider.submit(site.nodes().stream()
                .filter(node -> keyless == null || sessions().of(node).isEmpty())
                .toList()));
        site.nodes().forEach(node -> answers.putIfAbsent(node, new NodeProvider.Submission.Accepted("from home", "")));
        for (Node node : site.nodes()) {
            NodeProvider.Submission answer = requireNonNull(answers.get(node));
            if (answer instanceof NodeProvider.Submission.Refused refused) {
                throw new IOException("node " + node.name() + ": " + refused.cause());
            }
            nodes.submitted(node, answer, false);
        }
        long deadline = System.nanoTime() + NODE_CONNECT_TIMEOUT.toNanos();
        for (Node node : site.nodes()) {
            while (sessions().of(node).isEmpty()) {
                if (System.nanoTime() - deadline > 0 || !sessions().gateway().isOpen()) {
                    throw new IOException("node " + node.name() + " cannot connect to its login host at "
                            + String.join(
                                    " or ",
                                    requireNonNull(connection.gateway()).hop().getAddressesList()));
                }
                Thread.sleep(CONNECT_POLL_MILLIS);
            }
            awaitHello(node, sessions().of(node).orElseThrow());
        }
    }

    /** It may take long, since the node lists its store first. */
    private void awaitHello(Node node, AgentSession session) throws IOException, InterruptedException {
        ParallelCalls.await(session.hello());
        while (session.isOpen() && !nodes.hasJoined(node)) {
            Thread.sleep(CONNECT_POLL_MILLIS);
        }
    }

    /** Takes over the agents and the jobs that an earlier coordinator left. */
    private void adopt(JobSupervisor jobs) throws IOException, InterruptedException {
        for (Node node : site.nodes()) {
            Optional<AgentSession> session = sessions().of(node);
            if (session.isPresent()) {
                awaitHello(node, session.get());
            }
        }
        jobs.adopt();
    }

    void request(Node node) {
        nodes.request(node);
        wakeUp.release();
    }

    void release(Node node) {
        nodes.release(node, connection.provider.canWithdraw(node));
        wakeUp.release();
    }

    private void supervise(JobSupervisor firstJobs) {
        JobSupervisor jobs = firstJobs;
        try {
            while (!stopping && !fencing.isDeposed()) {
                AgentSession gateway = sessions().gateway();
                try {
                    abortIfEnded(gateway);
                    if (gateway.isOpen()) {
                        nodes.overdue(gateway).forEach(AgentSession::abort);
                        if (!config.isSingleHost()) {
                            jobs.step();
                        }
                    } else if (nodes.wantsAny()) {
                        restarting = true;
                        if (!stopping) {
                            restart();
                        }
                        restarting = false;
                        jobs = new JobSupervisor(site, nodes, connection.provider, NodeNews::now);
                    }
                } catch (SupersededException e) {
                    sessions().superseded(e);
                }
                if (wakeUp.tryAcquire(STEP.toMillis(), TimeUnit.MILLISECONDS)) {
                    wakeUp.drainPermits();
                }
            }
        } catch (InterruptedException e) {
            // The run has ended.
        } catch (RuntimeException | Error e) {
            watcher.crashed(e);
        }
    }

    /** Over SSH, the bridge finds this out. */
    private void abortIfEnded(AgentSession gateway) {
        DirectGateway direct = connection.direct;
        Duration silence = gateway.silence();
        if (direct != null && gateway.isOpen() && silence.compareTo(DOUBTFUL_SILENCE) > 0 && direct.hasEnded()) {
            seenToEnd = gateway.silence().compareTo(PROMPT_SILENCE) < 0;
            gateway.abort("Farflow's process on the login host has ended");
        }
    }

    /** For a gateway that has ended. If it cannot be started, all that is wanted is refused, and the core may ask again. */
    private void restart() throws SupersededException, InterruptedException {
        if (connection.direct != null) {
            nodes.refuseAll(Trees.describe(DirectGateway.cannotRestart()), true);
            return;
        }
        LOG.info("site {}: starting its gateway again", site.name());
        SiteConnection ended = connection;
        ended.cleanUp();
        ended.disconnect("its gateway has ended");
        nodes.forgetJobs();
        try {
            connection = new SiteConnection(config, keyless, router, fencing, nodes, watcher::noticed);
            connection.open(true);
            connection.prepareNodes();
        } catch (SupersededException e) {
            throw e;
        } catch (IOException e) {
            nodes.refuseAll(Trees.describe(e), e instanceof LoginRefusedException);
            sessions().gateway().abort(Trees.describe(e));
        }
    }

    /** Empty while it has ended, or is being started again. */
    Optional<AgentSession> liveGateway() {
        return Optional.of(sessions().gateway())
                .filter(gateway -> gateway.isOpen() && gateway.helloSoFar().isPresent());
    }

    /** Waits until the site has a gateway again. Returns false if the run ends first. */
    boolean awaitGateway() throws InterruptedException {
        while (!stopping && liveGateway().isEmpty()) {
            Thread.sleep(STEP.toMillis());
        }
        return !stopping;
    }

    /** The same for no longer than the lease, and not at all if this coordinator cannot start one. */
    boolean awaitRestart() throws InterruptedException {
        long deadline = System.nanoTime() + config.lease().toNanos();
        while (!stopping && connection.direct == null && liveGateway().isEmpty() && System.nanoTime() - deadline < 0) {
            Thread.sleep(STEP.toMillis());
        }
        return liveGateway().isPresent();
    }

    /** How to reach the node or, if it has not joined or is the gateway itself, the gateway. */
    Routes.Endpoint endpoint(Node node) {
        SiteConnection now = connection;
        Wire.Hop toGateway = Optional.ofNullable(now.gateway())
                .map(AgentLauncher.Gateway::hop)
                .orElse(ProcessNames.hop(ProcessNames.gateway(site.index())));
        Wire.Hop own = now.sessions
                .of(node)
                .filter(session -> !session.equals(now.sessions.gateway()))
                .flatMap(AgentSession::helloSoFar)
                .map(hello -> Wire.Hop.newBuilder()
                        .setProcess(ProcessNames.node(node.index()))
                        .setSite(site.index())
                        .addAllAddresses(hello.getAddressesList())
                        .build())
                .orElse(toGateway);
        return new Routes.Endpoint(own, toGateway);
    }

    /** Names this site in a failure. If the coordinator is deposed, by this failure or another, it throws that instead. */
    SiteException failure(IOException cause) throws DeposedException {
        if (cause instanceof SupersededException refusal) {
            sessions().superseded(refusal);
        }
        fencing.check();
        return new SiteException(site, cause);
    }

    /** A submission that is under way is let finish, or the job could be queued after all have been cancelled. */
    private void stopSupervising() {
        stopping = true;
        nodes.end();
        wakeUp.release();
        Thread thread = supervisor;
        if (thread != null) {
            boolean startsProcesses = restarting || (sessions().gateway().isOpen() && !site.hasQueuedNodes());
            Uninterruptibles.joinUninterruptibly(
                    thread,
                    startsProcesses ? START_WAIT : sessions().gateway().isOpen() ? SUBMISSION_WAIT : Duration.ZERO);
            thread.interrupt();
        }
    }

    void shutDown() throws InterruptedException {
        stopSupervising();
        // A host's agent can be told to leave only once it has connected.
        long deadline = System.nanoTime() + SUBMISSION_WAIT.toNanos();
        while (!site.hasQueuedNodes()
                && !nodes.pending().isEmpty()
                && sessions().gateway().isOpen()
                && System.nanoTime() - deadline < 0) {
            Thread.sleep(CONNECT_POLL_MILLIS);
        }
        if (!connection.shutDown() && !fencing.isDeposed()) {
            watcher.noticed("site " + site.name() + " did not answer; its agents will leave when their lease ends");
        }
    }

    /** Closes the connections. Agents that have not been shut down keep running for their lease. */
    void disconnect(String reason) {
        stopping = true;
        nodes.end();
        connection.disconnect(reason);
    }
}
