package dev.farflow.internal.launch;

import dev.farflow.internal.agent.Agent;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** The agents of a run, one for each node. */
public final class Fleet implements AutoCloseable {
    private final List<Agent> agents = new ArrayList<>();
    private final LocalNetwork network;

    /** Starts them all inside this process, each with a store of its own. */
    public Fleet(Platform platform, Path workflowFolder, StateFolder state, IntFunction<Agent.Listener> listeners)
            throws IOException {
        network = new LocalNetwork(platform, node -> agents.get(node).replicaService());
        for (Site site : platform.sites()) {
            Map<String, String> environment = TaskEnvironment.of(site, workflowFolder);
            for (Node node : site.nodes()) {
                agents.add(new Agent(
                        new Agent.Settings(state.store(site, node), state.logs(), environment),
                        network.peersOf(node),
                        listeners.apply(node.index())));
            }
        }
    }

    public void send(int node, Wire.Order order) {
        agents.get(node).carryOut(order);
    }

    @Override
    public void close() {
        // All at once, so that their tasks' grace periods overlap.
        agents.forEach(Agent::stopAll);
        agents.forEach(Agent::close);
        network.close();
    }
}
