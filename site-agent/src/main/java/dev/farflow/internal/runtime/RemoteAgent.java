package dev.farflow.internal.runtime;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.agent.Agent;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.rpc.CallRouter;
import dev.farflow.internal.rpc.PieceStreams;
import dev.farflow.internal.sandbox.Shells;
import dev.farflow.internal.software.Gpus;
import dev.farflow.internal.software.SoftwareCache;
import dev.farflow.internal.store.StoreLayout;
import dev.farflow.internal.view.Layer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** The agent of a remote node, behind the registry that lets a restarted coordinator claim its attempts. */
final class RemoteAgent implements AutoCloseable {
    /** The exit codes of SIGTERM and SIGKILL. */
    private static final Set<Integer> SIGNALLED = Set.of(143, 137);

    private final Path store;
    final Agent agent;
    final AttemptRegistry registry = new AttemptRegistry(this::order, this::isStored);

    private final OthersLoad load;

    RemoteAgent(Rpc.AgentConfig config, NodePaths nodePaths, int node, CallRouter router, SoftwareCache software)
            throws IOException {
        Map<String, String> environment = Shells.usersEnvironment();
        store = nodePaths.store(node);
        agent = new Agent(
                new Agent.Settings(
                        store,
                        StoreLayout.logs(store),
                        environment,
                        nodePaths.backing(),
                        nodePaths.policy(),
                        software,
                        new Gpus(environment, config.getGpus(node - config.getFirstNode()))),
                (route, request) -> PieceStreams.read(router, route, request),
                new Agent.Listener() {
                    @Override
                    public void reported(Wire.Report report) {
                        if (report.hasAttemptEnded()
                                && (SIGNALLED.contains(report.getAttemptEnded().getExitCode())
                                        || report.getAttemptEnded().getOutcome() == Wire.AttemptOutcome.NODE_FAULT)) {
                            // A batch system ends a job by signalling all its processes. The wait lets the node report
                            // its own end first, so that the task is not blamed.
                            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
                        }
                        registry.reported(report);
                    }

                    @Override
                    public void crashed(Throwable cause) {
                        cause.printStackTrace();
                        declareBroken("its agent crashed: " + cause);
                    }
                });
        nodePaths.markLoginHost();
        load = new OthersLoad(Path.of("/proc"), config.getSharedSlots());
        if (config.getSharedSlots() > 1) {
            load.start(busy -> registry.reported(
                    Wire.Report.newBuilder().setBusySlots(busy).build()));
        }
    }

    private void order(Wire.Order order) {
        agent.carryOut(order);
    }

    /** An empty side layer is reported as an output, but never stored. */
    private boolean isStored(Wire.File output) {
        return Messages.version(output).equals(Layer.EMPTY) || agent.hasStored(output);
    }

    Rpc.LogExcerpt log(Rpc.AttemptLog request) throws IOException {
        return agent.log(registry.agentsId(request.getAttempt()), request.getKnown());
    }

    void declareBroken(String cause) {
        registry.reported(Wire.Report.newBuilder().setBroken(cause).build());
    }

    @Override
    public void close() {
        load.close();
        agent.close();
    }
}
