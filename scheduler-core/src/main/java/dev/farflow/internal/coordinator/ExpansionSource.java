package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.session.RemoteSites;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.BadInputException;
import java.io.Reader;
import java.util.Optional;

/** The tasks that come from reading the workflow again, as the files arrive on which they depend. */
record ExpansionSource(Submission submission, AwaitedFiles awaited, Scheduler scheduler, RemoteSites sites)
        implements TaskSource {
    @Override
    public boolean isUrgent(boolean runHasRested) {
        return scheduler.awaitsTasks();
    }

    @Override
    public Optional<Reader> poll() {
        AwaitedFiles.News news = awaited.update(scheduler::deliveredVersion);
        if (news == AwaitedFiles.News.NONE) {
            return Optional.empty();
        }
        Arrivals arrivals = awaited.arrivals();
        return Optional.of(known -> {
            Expander.Reading read = submission.expander().read(known, arrivals, sites);
            if (news == AwaitedFiles.News.CHANGED && read.changed().isPresent()) {
                throw new BadInputException(
                        "a file from which tasks were expanded had to be made again, and came out different, so task "
                                + read.changed().get().id() + " no longer stands; run again to go on from the new one");
            }
            return read.grown();
        });
    }

    /** Until the run is idle, an awaited file may yet be made again. */
    @Override
    public boolean isExhausted() {
        return awaited.isEmpty() || scheduler.awaitsTasks();
    }

    @Override
    public void added() {
        awaited.findNew();
    }
}
