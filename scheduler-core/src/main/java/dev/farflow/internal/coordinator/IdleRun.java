package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Traffic;
import dev.farflow.internal.diagnostics.RunLog;
import dev.farflow.internal.journal.AttemptTable;
import dev.farflow.internal.journal.Digests;
import dev.farflow.internal.journal.ExecutionRecorder;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.RecordedSubmission;
import dev.farflow.internal.journal.RunDetails;
import dev.farflow.internal.manifest.Manifest;
import dev.farflow.internal.simulation.Prediction;
import dev.farflow.internal.site.Platform;
import dev.farflow.internal.state.StateFolder;
import java.io.IOException;
import java.util.List;

/** Leaves the same records of a run that reuses every task as a coordinator would, without starting one. */
record IdleRun(StateFolder state, Platform platform, Manifest.Summary summary) {
    /** The caller holds the folder's lock. */
    RunReport record(RecordedSubmission submission, Digests learnt, double seconds) throws IOException {
        int tasks = summary.placements().size();
        Outcome outcome = new Outcome(
                Outcome.Status.SUCCEEDED,
                List.of(),
                summary.placements(),
                new Outcome.Tally(0, tasks, 0, 0),
                Traffic.NONE,
                new Outcome.Work(0, 0),
                0,
                0);
        try (RunLog log = RunLog.begin();
                Journal journal = Journal.open(state)) {
            log.openIn(state.logs().resolve("runs"));
            log.info("nothing has changed since the last run of " + summary.workflow());
            journal.beginEpoch(submission);
            new AttemptTable(journal).beginRun();
            ExecutionRecorder run = new ExecutionRecorder(journal, summary.workflow(), tasks, summary.strategy());
            RunDetails details = new RunDetails(journal);
            int sites = platform.sites().size();
            RunRecorder.begin(details, platform, new Prediction(0, 0, new long[sites][sites]), seconds, 0);
            details.end(outcome, seconds);
            learnt.save(journal);
            run.end(outcome);
            log.info(LoggingListener.describeEnd(run.run(), outcome));
            return new RunReport(
                    summary.strategy(),
                    outcome,
                    seconds,
                    platform.network().emulate(),
                    null,
                    0,
                    run.run(),
                    summary.staleFiles(),
                    List.of());
        }
    }
}
