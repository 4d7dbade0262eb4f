package dev.farflow.internal.runtime;

import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.agent.Agent;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.rpc.BandwidthProbe;
import dev.farflow.internal.rpc.CallRouter;
import dev.farflow.internal.rpc.CallStream;
import dev.farflow.internal.rpc.EpochFence;
import dev.farflow.internal.rpc.GatewayConnection;
import dev.farflow.internal.rpc.PieceStreams;
import dev.farflow.internal.rpc.ProcessNames;
import dev.farflow.internal.rpc.ReliableChannel;
import dev.farflow.internal.rpc.RpcServer;
import dev.farflow.internal.rpc.ScriptCall;
import dev.farflow.internal.rpc.SupersededException;
import dev.farflow.internal.rpc.TlsChannels;
import dev.farflow.internal.sandbox.Shells;
import dev.farflow.internal.shell.Hosts;
import dev.farflow.internal.software.SoftwareCache;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A gateway, a node, or both in one process. It answers calls until it is shut down or its lease ends. */
final class AgentProcess implements AutoCloseable {
    /** The shortest lease until a session is under way, since a busy host may take minutes over a login. */
    private static final Duration FIRST_CONTACT_LEASE = Duration.ofMinutes(5);

    private static final Duration LEASE_AFTER_FAILED_START = Duration.ofSeconds(10);
    private static final Duration LAST_REPORT_WAIT = Duration.ofMillis(300);
    private static final Duration LEASE_CHECK = Duration.ofMillis(500);
    private static final Duration CONFIRMATION_WAIT = Duration.ofMillis(50);

    private final Rpc.AgentConfig config;
    private final OptionalInt node;
    private final @Nullable RunFolder folder;
    private final NodePaths nodePaths;
    private final String instance = UUID.randomUUID().toString();
    private final long startedNanos =
            System.nanoTime() - TimeUnit.SECONDS.toNanos(Long.getLong("farflow.setupSeconds", 0) + 1);

    private final EpochFence fence;
    private final CallRouter router;
    private final RpcServer server;
    private final @Nullable GatewayConnection toGateway;
    private final CountDownLatch shutDown = new CountDownLatch(1);
    private @Nullable SoftwareCache software;

    /** Made at the first attach, since opening a store deletes the half-written files of whoever else is using it. */
    private volatile @Nullable RemoteAgent remoteAgent;

    /** The coordinator that the channel belongs to. */
    private String attachedCoordinator = "";

    private ReliableChannel channel = new ReliableChannel();
    private volatile long leaseEndNanos;

    /** The process is the gateway if the configuration names none. */
    AgentProcess(Rpc.AgentConfig config, OptionalInt node, @Nullable RunFolder folder) throws IOException {
        this.config = config;
        this.node = node;
        this.folder = folder;
        nodePaths = new NodePaths(config);
        renewLease(firstContactLease());
        fence = new EpochFence(config.getEpoch());
        router = new CallRouter(new TlsChannels(config.getCredentials()), fence, this::answer);
        server = new RpcServer(router, config.getSingleHost() && isReachedByLoopback(), this::post);
        toGateway = config.hasGateway()
                ? GatewayConnection.ofNode(
                        router,
                        config.getGateway(),
                        Rpc.JoinRequest.newBuilder()
                                .setProcess(ProcessNames.node(node.orElseThrow()))
                                .setInstance(instance)
                                .build())
                : null;
    }

    /** Whether SSH came in on loopback. The host is then this machine or behind a tunnel, and no peer can dial it. */
    private static boolean isReachedByLoopback() {
        List<String> ends = Splitter.on(' ').splitToList(System.getenv().getOrDefault("SSH_CONNECTION", ""));
        return ends.size() == 4
                && InetAddresses.isInetAddress(ends.get(2))
                && InetAddresses.forString(ends.get(2)).isLoopbackAddress();
    }

    private Duration firstContactLease() {
        return Duration.ofMillis(Math.max(FIRST_CONTACT_LEASE.toMillis(), config.getLeaseMillis()));
    }

    private void renewLease(Duration length) {
        leaseEndNanos = System.nanoTime() + length.toNanos();
    }

    private synchronized void post(Rpc.Frame.Builder frame) {
        channel.post(frame);
    }

    private synchronized SoftwareCache software() throws IOException {
        if (software == null) {
            software = new SoftwareCache(nodePaths.software(), Shells.usersEnvironment());
        }
        return software;
    }

    /** Returns when the coordinator has ordered a shutdown, and fails if the lease ends first. */
    void serve() throws IOException, InterruptedException {
        if (folder != null) {
            if (config.getServesBundle()) {
                folder.serveBundle();
            }
            folder.writeAddress(server);
        }
        while (!shutDown.await(LEASE_CHECK.toMillis(), TimeUnit.MILLISECONDS)) {
            if (System.nanoTime() - leaseEndNanos > 0) {
                throw new IOException("no coordinator was heard from for the length of the lease");
            } else if (toGateway != null && toGateway.rejection().isDone()) {
                throw new IOException("the run will not have this agent: "
                        + toGateway.rejection().join());
            }
        }
        Thread.sleep(CONFIRMATION_WAIT.toMillis());
    }

    private void answer(Rpc.Call call, CallStream caller) throws IOException, InterruptedException {
        switch (call.getKindCase()) {
            case ATTACH -> attach(call.getEpoch(), call.getAttach(), caller);
            case READ -> {
                Agent holder = nodeAgent().agent;
                PieceStreams.serve(() -> holder.serve(call.getRead()), caller);
            }
            case ATTEMPT_LOG ->
                caller.send(Rpc.Frame.newBuilder().setLog(nodeAgent().log(call.getAttemptLog())));
            case SCRIPT -> ScriptCall.serve(call.getScript(), caller);
            case RETRIEVE ->
                PieceStreams.serve(
                        () -> nodePaths.access(call.getRetrieve().getNode()).retrieve(call.getRetrieve()), caller);
            case RANDOM_BYTES -> BandwidthProbe.sendRandomBytes(call.getRandomBytes(), caller);
            case MEASURE ->
                caller.send(Rpc.Frame.newBuilder().setMeasurement(BandwidthProbe.measure(router, call.getMeasure())));
            case QUERY_FILES -> caller.send(Rpc.Frame.newBuilder().setFiles(FileProbe.query(call.getQueryFiles())));
            case STORE ->
                caller.send(Rpc.Frame.newBuilder()
                        .setReplicas(nodePaths.access(call.getStore().getNode()).removeAndList(call.getStore())));
            case LIST_STORES -> caller.send(Rpc.Frame.newBuilder().setStores(nodePaths.listStores()));
            case INSTALL -> {
                try {
                    software().install(call.getInstall(), !config.getSingleHost());
                } catch (IOException e) {
                    throw new CallStream.RefusedException(Trees.describe(e));
                }
                caller.send(Rpc.Frame.newBuilder().setInstalled(true));
            }
            case KIND_NOT_SET -> throw new CallStream.RefusedException("a call of an unknown kind");
        }
    }

    private RemoteAgent nodeAgent() throws IOException {
        RemoteAgent agent = remoteAgent;
        if (agent == null) {
            throw new CallStream.RefusedException("this host has no store");
        }
        return agent;
    }

    private void attach(Rpc.Epoch epoch, Rpc.Attach attach, CallStream caller)
            throws IOException, InterruptedException {
        ReliableChannel session;
        Rpc.Hello hello;
        renewLease(firstContactLease());
        try {
            session = channelOf(epoch);
            hello = attach.getFullHello()
                    ? fullHello()
                    : Rpc.Hello.newBuilder().setInstance(instance).build();
        } catch (SupersededException e) {
            throw e;
        } catch (IOException e) {
            if (remoteAgent == null) {
                // The coordinator will order no shutdown after this refusal, and there are no tasks to keep running.
                renewLease(LEASE_AFTER_FAILED_START);
            }
            throw new CallStream.RefusedException(Trees.describe(e));
        }
        caller.send(Rpc.Frame.newBuilder().setHello(hello));
        session.runOver(caller, frame -> handle(frame, epoch, session));
    }

    /** The coordinator's existing channel if it is reconnecting, or else a new one that replaces its predecessor's. */
    private synchronized ReliableChannel channelOf(Rpc.Epoch epoch) throws IOException {
        // The router has admitted the call, but a later coordinator may have attached since.
        fence.admit(epoch);
        if (remoteAgent == null && node.isPresent() && !config.getVisit()) {
            nodePaths.claim();
            remoteAgent = new RemoteAgent(config, nodePaths, node.getAsInt(), router, software());
        }
        if (!attachedCoordinator.equals(epoch.getCoordinatorId())) {
            ReliableChannel fresh = new ReliableChannel();
            attachedCoordinator = epoch.getCoordinatorId();
            channel = fresh;
            if (remoteAgent != null) {
                remoteAgent.registry.attach(
                        epoch.getNumber(),
                        report -> fresh.post(Rpc.Frame.newBuilder().setReport(report)));
            }
            if (folder != null && !epoch.equals(config.getEpoch())) {
                folder.writeEpoch(epoch);
            }
        }
        return channel;
    }

    private Rpc.Hello fullHello() throws IOException {
        Rpc.Hello.Builder hello = Rpc.Hello.newBuilder()
                .setInstance(instance)
                .setHost(Hosts.ownName())
                .addAllAddresses(server.addresses())
                .setJava(Runtime.version().toString())
                .setData(nodePaths.data())
                .addAllJoined(server.joined());
        if (node.isPresent()) {
            hello.setScratch(nodePaths.scratch().toString())
                    .setFreeBytes(nodePaths.freeBytes())
                    .setSharedStore(nodePaths.isShared())
                    .setReplicas(
                            nodePaths.access(node.getAsInt()).removeAndList(Rpc.StoreRequest.getDefaultInstance()));
        }
        if (remoteAgent != null) {
            hello.putAllUnclaimed(remoteAgent.registry.unclaimed());
        }
        return hello.setJobSeconds((System.nanoTime() - startedNanos) / 1e9).build();
    }

    private void handle(Rpc.Frame frame, Rpc.Epoch sender, ReliableChannel session) {
        // Frames that were received before the fence ended the sender's call are still handed over.
        if (!fence.obeys(sender)) {
            return;
        }
        renewLease(Duration.ofMillis(config.getLeaseMillis()));
        if (frame.hasShutdown()) {
            session.post(frame.toBuilder());
            shutDown.countDown();
        } else if (remoteAgent == null) {
            session.post(Rpc.Frame.newBuilder().setKeepAlive(true));
        } else if (frame.hasOrder()) {
            remoteAgent.registry.carryOut(sender.getNumber(), frame.getOrder());
        } else if (frame.hasRetain()) {
            remoteAgent.registry.retain(
                    sender.getNumber(), Set.copyOf(frame.getRetain().getIdsList()));
        }
    }

    boolean wasShutDown() {
        return shutDown.getCount() == 0;
    }

    /** Tells the coordinator why the process is exiting without its order: a later coordinator, or just a signal. */
    void reportUnexpectedExit() {
        if (wasShutDown()) {
            return;
        }
        if (folder != null) {
            folder.readEpoch().ifPresent(fence::advanceTo);
        }
        if (remoteAgent != null) {
            remoteAgent.declareBroken("its agent was ended by a signal, as when its job is cancelled");
        }
        Uninterruptibles.sleepUninterruptibly(LAST_REPORT_WAIT);
    }

    /** Stops the tasks. The connections stay open until the process exits, which tells the coordinator that it is done. */
    @Override
    public void close() throws IOException {
        if (remoteAgent != null) {
            remoteAgent.close();
        }
        synchronized (this) {
            Optional.ofNullable(software).ifPresent(SoftwareCache::close);
        }
    }
}
