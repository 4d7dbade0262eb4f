package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.reuse.Claims;
import dev.farflow.internal.protocol.Rpc;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.state.StartLog;
import dev.farflow.internal.workflow.Workflow;
import java.util.HashMap;
import java.util.Map;

/** Claims those of a killed run's attempts at remote nodes that {@link Claims} allows, and has the others stopped. */
final class Takeover {
    private Takeover() {}

    /** By task, the node that runs it or has just run it. */
    static Map<Integer, Integer> claim(RunScan scan, RemoteSites remoteSites, StartLog starts) {
        Workflow workflow = scan.problem.workflow();
        Claims rule = new Claims(
                scan.graph,
                scan.past,
                scan.evidence,
                scan::forecast,
                task -> starts.earlier(workflow.task(task).id())
                        .map(StartLog.Start::lastExecution)
                        .orElse(-1L));
        Map<Integer, Integer> claims = new HashMap<>();
        for (Node node : scan.problem.platform().nodes()) {
            remoteSites.hello(node).ifPresent(hello -> {
                Rpc.TaskIds.Builder retained = Rpc.TaskIds.newBuilder();
                hello.getUnclaimedMap()
                        .forEach((id, fingerprint) -> workflow.findTask(id).ifPresent(task -> {
                            if (rule.allows(task, node.site(), fingerprint)
                                    && claims.putIfAbsent(task, node.index()) == null) {
                                retained.addIds(id);
                            }
                        }));
                remoteSites.send(node, Rpc.Frame.newBuilder().setRetain(retained));
            });
        }
        return claims;
    }
}
