package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.reuse.Fingerprint;
import dev.farflow.internal.journal.ExecutionRecorder;
import dev.farflow.internal.journal.PublicationTable;
import dev.farflow.internal.protocol.Messages;
import dev.farflow.internal.session.SiteDigests;
import dev.farflow.internal.site.Site;
import dev.farflow.internal.unit.Units;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.util.Optional;

/** Writes the core's entries to the journal, with what the core does not know of them, and tells the user of successes. */
record EntryRecorder(
        RunScan scan,
        ExecutionRecorder journal,
        AttemptRecorder attempts,
        EventQueue events,
        RunListener listener,
        Optional<OutcomeAnnouncer> outcomes) {
    void record(Action.Entry entry) throws IOException {
        saveIdentified();
        outcomes.ifPresent(announcer -> announcer.recorded(entry));
        if (entry instanceof Action.RecordDelivery delivery) {
            recordDelivery(delivery);
        } else if (entry instanceof Action.RecordPublication publication) {
            Optional<PublicationTable.Row> row = scan.publications.record(publication);
            if (row.isPresent()) {
                journal.publication(row.get());
            }
        } else if (entry instanceof Action.RecordExecution success) {
            recordSuccess(success);
            attempts.succeeded(success);
            announce(success);
        } else if (entry instanceof Action.RecordFailure failure) {
            attempts.failed(failure);
        }
    }

    void commit() throws IOException {
        journal.commit();
    }

    private void saveIdentified() {
        for (EventQueue.Identified found = events.takeIdentified(); found != null; found = events.takeIdentified()) {
            Site site = scan.problem
                    .platform()
                    .site(scan.model.stores().get(found.node()).site());
            scan.digests.learn(
                    SiteDigests.name(site, found.file().getFile().getPath()), Messages.cachedDigest(found.file()));
            journal.digests(scan.digests);
        }
    }

    private void recordDelivery(Action.RecordDelivery delivery) throws IOException {
        Workflow workflow = scan.problem.workflow();
        if (!delivery.version().digest().isEmpty()) {
            scan.userFiles.delivered(delivery.file(), delivery.version());
            if (scan.sync != null) {
                scan.sync.delivered(delivery.file());
            }
        }
        if (!workflow.isSideLayer(delivery.file()) && !workflow.isAwaited(delivery.file())) {
            journal.delivery(workflow.path(delivery.file()), delivery.version().digest());
        }
    }

    private void recordSuccess(Action.RecordExecution success) throws IOException {
        OutsideReads.Used used = scan.outside.used(success, events.takeOutsideFiles(success.attempt()));
        ExecutionRecorder.Success recorded = new ExecutionRecorder.Success(
                scan.problem.workflow(),
                success.task(),
                siteOf(success),
                success.node().name(),
                used.reads(),
                success.outputs(),
                success.seconds(),
                attempts.reasonOf(success.task()),
                AttemptRecorder.usageOf(success.usage()));
        if (success.copy()) {
            journal.repeat(recorded);
        } else {
            long execution =
                    journal.execution(recorded, Fingerprint.ingredients(scan.graph, success.task(), used.reads()));
            journal.outsideFiles(execution, used.programs(), scan.digests);
            if (scan.sync != null) {
                scan.sync.succeeded(success, execution);
            }
        }
    }

    private void announce(Action.RecordExecution success) {
        Workflow workflow = scan.problem.workflow();
        NodeSpec node = success.node();
        listener.finished(workflow.task(success.task()).id(), siteOf(success), node.name(), success.seconds());
        int[] writes = workflow.writes(success.task());
        for (int i = 0; i < writes.length; i++) {
            long bytes = success.outputs().get(i).bytes();
            if (bytes > node.store().capBytes()) {
                listener.noticed(workflow.path(writes[i]) + " (" + Units.formatBytes(bytes)
                        + ") is alone larger than the cap on the store of " + node.name());
            }
        }
    }

    private String siteOf(Action.RecordExecution success) {
        return scan.problem.platform().site(success.node().site()).name();
    }
}
