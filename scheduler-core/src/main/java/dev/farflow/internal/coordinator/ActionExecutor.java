package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.manifest.AffectedPart;
import java.io.IOException;

/** Carries out the core's actions in a real run. */
record ActionExecutor(
        RunScan scan,
        Journal journal,
        EntryRecorder entries,
        OrderSender orders,
        Replanner replanner,
        EventQueue events,
        RunListener listener)
        implements Driver.Effects {
    @Override
    public void record(Action.Entry entry) throws IOException {
        entries.record(entry);
    }

    @Override
    public void commit() throws IOException {
        entries.commit();
    }

    @Override
    public boolean wasDelivered(int file) {
        return scan.userFiles.wasDelivered(file);
    }

    @Override
    public void send(Action.Order order) throws IOException {
        // A successor's start can make this run fail, before the agents have heard that they are to ignore it.
        if (order instanceof Action.Stop || order instanceof Action.Remove) {
            journal.checkEpoch();
        } else if (order instanceof Action.Start start) {
            if (AffectedPart.isStandIn(scan.graph.task(start.task()))) {
                journal.commit();
                throw PartialRun.lostOutputOf(scan.graph.task(start.task()));
            }
            entries.attempts().starting(start);
        }
        orders.send(order);
    }

    @Override
    public void perform(Action action) {
        if (action instanceof Action.SetTimer timer) {
            events.setTimer(timer.id(), timer.seconds());
        } else if (action instanceof Action.Replan replan) {
            replanner.request(scan.problem, replan.snapshot());
        } else if (action instanceof Action.RequestNode request) {
            orders.request(request.store());
        } else if (action instanceof Action.ReleaseNode release) {
            orders.release(release.store());
        } else if (action instanceof Action.Install install) {
            orders.install(install, failure -> events.post(new Event.Installed(install.id(), failure)));
        } else if (action instanceof Action.Notify notice) {
            listener.noticed(notice.message());
        } else if (action instanceof Action.Summarise note) {
            scan.remarks.add(note.remark());
        }
    }
}
