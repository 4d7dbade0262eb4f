package dev.farflow.internal.session;

import com.google.common.collect.Maps;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.LaunchConfig;
import dev.farflow.internal.provider.ParallelCalls;
import dev.farflow.internal.rpc.CallRouter;
import dev.farflow.internal.rpc.CallStream;
import dev.farflow.internal.rpc.ProcessNames;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Site;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sessions with one gateway and with the agents that join it. A node that is started again gets a new session. */
final class SiteSessions {
    /** Hears of the sessions of nodes, on any thread. For each, the calls come in the order below. */
    interface Listener {
        void attached(Node node, AgentSession session, Rpc.Hello hello);

        void reported(Node node, AgentSession session, Wire.Report report);

        /** Its connection to the gateway has ended. It may come back. */
        void disconnected(Node node);

        void ended(Node node, AgentSession session, String cause);
    }

    private record Attachment(String instance, AgentSession session) {}

    private static final int MAX_TRIES = 4;

    private final LaunchConfig config;
    private final Site site;
    private final CallRouter router;
    private final Fencing fencing;
    private final Listener listener;
    private final Rpc.Call toGateway;
    private final AgentSession gateway;
    private final @Nullable Node ownNode;
    private final Map<String, Node> byProcess;
    /** The latest of each node, but for the one that the gateway itself is. */
    private final Map<Node, Attachment> nodes = new ConcurrentHashMap<>();

    SiteSessions(LaunchConfig config, CallRouter router, Fencing fencing, Listener listener) {
        this.config = config;
        this.site = config.site();
        this.router = router;
        this.fencing = fencing;
        this.listener = listener;
        toGateway = Rpc.Call.newBuilder()
                .setEpoch(fencing.epoch())
                .addHops(ProcessNames.hop(ProcessNames.gateway(site.index())))
                .build();
        gateway = new AgentSession(
                "site " + site.name() + ", gateway", router, toGateway, config.lease(), this::superseded);
        byProcess = Maps.uniqueIndex(
                config.isSingleHost() ? List.of() : site.nodes(), node -> ProcessNames.node(node.index()));
        ownNode = config.gatewayNode().orElse(null);
    }

    AgentSession gateway() {
        return gateway;
    }

    /** Empty if no agent has joined as that node. */
    Optional<AgentSession> of(Node node) {
        return node.equals(ownNode)
                ? Optional.of(gateway)
                : Optional.ofNullable(nodes.get(node)).map(Attachment::session);
    }

    private Stream<AgentSession> ofNodes() {
        return nodes.values().stream().map(Attachment::session);
    }

    /** The gateway's comes last, since the others depend on it. */
    Stream<AgentSession> all() {
        return Stream.concat(ofNodes(), Stream.of(gateway));
    }

    /** Attaches to the gateway, and from then on to each node that joins it. Returns when the gateway has answered. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void open() throws IOException, InterruptedException {
        gateway.end().thenAccept(cause -> ofNodes().forEach(session -> session.abort(cause)));
        CompletableFuture<?> announced = ownNode == null ? gateway.hello() : follow(ownNode, gateway);
        gateway.open(frame -> {
            if (frame.hasJoined()) {
                attachTo(frame.getJoined());
            } else if (frame.hasLeft()) {
                Optional.ofNullable(byProcess.get(frame.getLeft())).ifPresent(listener::disconnected);
            } else if (ownNode != null) {
                forward(ownNode, gateway, frame);
            }
        });
        ParallelCalls.await(announced);
        gateway.hello().join().getJoinedList().forEach(this::attachTo);
    }

    /** The future completes once the listener has heard the hello. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private CompletableFuture<?> follow(Node node, AgentSession session) {
        session.end().thenAccept(cause -> listener.ended(node, session, cause));
        return session.hello().thenAccept(hello -> listener.attached(node, session, hello));
    }

    /** An agent that only connects again keeps its session. If that has ended, the agent is left to its lease. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private synchronized void attachTo(Rpc.JoinRequest agent) {
        Node node = byProcess.get(agent.getProcess());
        Attachment earlier = node == null ? null : nodes.get(node);
        if (node == null
                || !gateway.isOpen()
                || (earlier != null && earlier.instance().equals(agent.getInstance()))) {
            return;
        } else if (earlier != null) {
            earlier.session().abort("its agent has been restarted");
        }
        Rpc.Call route = toGateway.toBuilder()
                .addHops(ProcessNames.hop(agent.getProcess()))
                .build();
        AgentSession session = new AgentSession(
                "site " + site.name() + ", node " + node.name(), router, route, config.lease(), this::superseded);
        nodes.put(node, new Attachment(agent.getInstance(), session));
        follow(node, session);
        session.open(frame -> forward(node, session, frame));
    }

    private void forward(Node node, AgentSession session, Rpc.Frame frame) {
        if (frame.hasReport()) {
            listener.reported(node, session, frame.getReport());
        }
    }

    /** Deposes the coordinator, because an agent or a script at this site has refused it. */
    void superseded(SupersededException refusal) {
        fencing.depose(site, refusal, gateway.helloSoFar().isPresent());
    }

    /** Ends all sessions, because the gateway cannot be reached any more. */
    void fail(IOException cause) {
        if (cause instanceof SupersededException refusal) {
            superseded(refusal);
        }
        gateway.abort(String.valueOf(cause.getMessage()));
    }

    /** Makes a call that has one answer and is safe to repeat. If the connection breaks, it waits for it and asks again. */
    Rpc.Frame ask(Rpc.Call.Builder call) throws IOException, InterruptedException {
        for (int tries = 1; ; tries++) {
            fencing.check();
            try {
                return router.ask(call.setEpoch(fencing.epoch()).build());
            } catch (CallStream.ReportedException e) {
                throw e;
            } catch (IOException e) {
                if (tries == MAX_TRIES || !gateway.awaitContact()) {
                    throw new IOException(gateway.end().getNow(Trees.describe(e)), e);
                }
            }
        }
    }

    /** Shuts down the nodes and then the gateway. Returns whether each session ended within the timeout. */
    boolean shutDown(Duration timeout) throws InterruptedException {
        boolean nodesEnded = shutDown(ofNodes().toList(), timeout);
        return shutDown(List.of(gateway), timeout) && nodesEnded;
    }

    private static boolean shutDown(Collection<AgentSession> sessions, Duration timeout) throws InterruptedException {
        sessions.forEach(AgentSession::shutDown);
        try {
            CompletableFuture.allOf(sessions.stream().map(AgentSession::end).toArray(CompletableFuture<?>[]::new))
                    .get(timeout.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            return false;
        }
    }
}
