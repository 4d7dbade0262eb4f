package dev.farflow.internal.session;

import dev.farflow.internal.agent.Agent;
import dev.farflow.internal.content.Trees;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.provider.LocalNodes;
import dev.farflow.internal.rpc.Threads;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The agents of a run, one for each node: those of local sites in this process, and the others at their sites. */
public final class AgentPool implements AutoCloseable {

    /**
     * Longer than the wait for a silent node, so that a dead source is reported as a lost node, not as a failed
     * transfer.
     */
    private static final Duration TRANSFER_TIMEOUT = Duration.ofSeconds(55);

    /** On a faster link, deflating would be the bottleneck. */
    private static final double COMPRESSED_BELOW_BYTES_PER_SECOND = 30e6;

    private final Platform platform;
    private final List<Node> nodes;
    private final StateFolder state;
    private final SiteWatcher listener;
    private final LocalNodes localNodes;
    private final RemoteLogs remoteLogs;
    private final RemoteSites remoteSites;

    /** The listener hears from local agents too. */
    public AgentPool(Platform platform, StateFolder state, SiteWatcher listener) {
        this.platform = platform;
        this.nodes = platform.nodes();
        this.state = state;
        this.listener = listener;
        remoteLogs = new RemoteLogs(state.logs(), platform, listener);
        remoteSites = new RemoteSites(platform, remoteLogs);
        localNodes = new LocalNodes(platform, state, remoteSites::read);
    }

    /**
     * Starts all nodes. Returns when they have answered, except those that come from a queue.
     *
     * @param epoch higher than that of every earlier start in the state folder
     * @throws IOException also if a site's agents obey another coordinator
     */
    public void start(Workflow workflow, long epoch) throws IOException, InterruptedException {
        Files.createDirectories(state.logs());
        if (epoch == 1) {
            state.claimStorageId();
        }
        localNodes.start(workflow, this::listenerFor);
        Map<String, String> inherited = new TreeMap<>();
        workflow.tasksAndExamples()
                .forEach(task -> inherited.putAll(task.command().inherited()));
        remoteSites.start(state, epoch, inherited, localNodes::agent);
    }

    public RemoteSites remoteSites() {
        return remoteSites;
    }

    public void send(int node, Wire.Order order) {
        Agent local = localNodes.agent(node);
        if (local != null) {
            local.carryOut(order);
        } else {
            remoteSites.send(
                    nodes.get(node), Rpc.Frame.newBuilder().setOrder(remoteLogs.requestLog(nodes.get(node), order)));
        }
    }

    /** Brings the saved logs of these tasks up to date, where they are running at remote sites. */
    public void refreshLogs(Predicate<String> tasks) throws InterruptedException {
        remoteLogs.refresh(tasks, remoteSites);
    }

    /** Has a site install software, in the background. The consumer is given the failure, or an empty text. */
    public void install(Site site, Wire.Software software, Consumer<String> onEnd) {
        Threads.POOL.execute(() -> {
            try {
                if (site.remote()) {
                    remoteSites.install(site, software);
                } else {
                    localNodes.software(site.index()).install(software, false);
                }
                onEnd.accept("");
            } catch (IOException e) {
                onEnd.accept(Trees.describe(e));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** Sets a transfer's source node, and the routes by which the reader can reach it. */
    public Wire.Transfer.Builder route(Wire.Transfer.Builder transfer, Node holder, Node reader) {
        boolean wideArea = holder.site() != reader.site();
        boolean overNetwork = holder.remote() || reader.remote();
        return transfer.setFromPeer(holder.index())
                .setWideArea(wideArea)
                .addAllRoutes(remoteSites.routes(holder, reader))
                .setPatienceMillis(overNetwork ? TRANSFER_TIMEOUT.toMillis() : 0)
                .setCompress(wideArea
                        && overNetwork
                        && platform.network().link(holder.site(), reader.site()).bytesPerSecond()
                                < COMPRESSED_BELOW_BYTES_PER_SECOND);
    }

    private Agent.Listener listenerFor(int node) {
        return new Agent.Listener() {
            @Override
            public void reported(Wire.Report report) {
                listener.reported(node, report);
            }

            @Override
            public void crashed(Throwable cause) {
                listener.crashed(cause);
            }
        };
    }

    @Override
    public void close() throws IOException {
        // Local and remote tasks are told to stop together, so that their grace periods overlap.
        localNodes.stopAll();
        try (localNodes) {
            remoteSites.close();
        }
    }
}
