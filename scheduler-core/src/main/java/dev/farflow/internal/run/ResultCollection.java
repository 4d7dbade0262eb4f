package dev.farflow.internal.run;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.decision.Action;
import dev.farflow.internal.decision.Event;
import dev.farflow.internal.decision.Scheduler;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Node;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** Brings home the results that a benchmark's run left at their sites. It follows the run, so that none of it counts. */
final class ResultCollection {
    /** No transfer of the core's has it. */
    private static final long ID = -1;

    private static final Duration WAIT = Duration.ofSeconds(1);

    private final Problem problem;
    private final Orders orders;
    private final Inbox inbox;

    ResultCollection(Problem problem, Orders orders, Inbox inbox) {
        this.problem = problem;
        this.orders = orders;
        this.inbox = inbox;
    }

    void carryOut(Scheduler scheduler) throws IOException, InterruptedException {
        for (int file : problem.workflow().results()) {
            Map.Entry<Node, Version> replica = scheduler.locate(file).orElseThrow();
            Node holder = replica.getKey();
            if (holder.remote()) {
                Node home = problem.platform()
                        .site(problem.platform().home())
                        .nodes()
                        .get(0);
                carry(new Action.Fetch(ID, home.index(), file, replica.getValue(), holder.index(), false), file);
                holder = home;
            }
            carry(new Action.Deliver(ID, holder.index(), file, replica.getValue()), file);
        }
    }

    private void carry(Action transfer, int file) throws IOException, InterruptedException {
        orders.send(transfer);
        while (true) {
            if (inbox.poll(WAIT) instanceof Event.TransferEnded end && end.id() == ID) {
                if (end.outcome() != Wire.TransferOutcome.VERIFIED) {
                    throw new IOException(
                            "could not collect " + problem.workflow().path(file) + ": " + end.cause());
                }
                return;
            }
        }
    }
}
