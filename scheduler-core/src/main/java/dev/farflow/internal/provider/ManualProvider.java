package dev.farflow.internal.provider;

import com.google.common.collect.Maps;
import dev.farflow.internal.coordinator.Submission;
import dev.farflow.internal.site.Node;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Leaves a ticket on the login host, with which the user starts each node by {@code farflow agent}. */
record ManualProvider(AgentLauncher launcher) implements NodeProvider {
    @Override
    public void prepare(AgentLauncher.Gateway gateway) throws IOException {
        launcher.writeNodeScripts(gateway);
    }

    @Override
    public Map<Node, Submission> submit(List<Node> nodes) {
        int count = launcher.config.site().nodes().size();
        String advice = "start each of its agents with: farflow agent ~/" + launcher.config.runFolder()
                + "/pilot.ticket" + (count > 1 ? " --node N, for N from 1 to " + count : "");
        return Maps.toMap(
                nodes, node -> new Submission.Accepted(UUID.randomUUID().toString(), advice));
    }
}
