package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.history.review.LiveStatus;
import dev.farflow.internal.history.review.RunStatus;
import dev.farflow.internal.journal.Journal;
import dev.farflow.internal.journal.LiveCopy;
import dev.farflow.internal.json.RecordJson;
import dev.farflow.internal.session.AgentPool;
import dev.farflow.internal.state.Enquiry;
import dev.farflow.internal.state.EnquiryServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.DoubleSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Answers the commands that ask about a run while it goes on, or ask it to stop. Any thread may call it. */
final class Enquiries implements EnquiryServer.Handler {
    /** Taking in a large workflow keeps the core busy for longer than a reader should wait. */
    private static final Duration CORE_WAIT = Duration.ofMillis(300);

    private final String workflow;
    private final int firstTaskCount;
    private final Journal journal;
    private final AgentPool agents;
    private final DoubleSupplier elapsedSeconds;
    private final Runnable cancel;
    private final Instant started;
    private volatile String stage = LiveStatus.STARTING;
    private volatile @Nullable Core core;

    /** Whoever uses the scheduler holds the lock. */
    private record Core(Scheduler scheduler, Lock lock, UnaryOperator<Overview> addOtherWork) {}

    Enquiries(
            String workflow,
            int firstTaskCount,
            Journal journal,
            AgentPool agents,
            Instant started,
            DoubleSupplier elapsedSeconds,
            Runnable cancel) {
        this.started = started;
        this.workflow = workflow;
        this.firstTaskCount = firstTaskCount;
        this.journal = journal;
        this.agents = agents;
        this.elapsedSeconds = elapsedSeconds;
        this.cancel = cancel;
    }

    /** See {@link LiveStatus#stage}. */
    void setStage(String stage) {
        this.stage = stage;
    }

    void follow(Scheduler scheduler, Lock lock, UnaryOperator<Overview> addOtherWork) {
        core = new Core(scheduler, lock, addOtherWork);
    }

    @Override
    public void answer(Enquiry enquiry, Path file) throws IOException, InterruptedException {
        switch (enquiry.kind()) {
            case JOURNAL -> LiveCopy.write(journal, unfinished(), file);
            case STATUS ->
                Files.writeString(
                        file, RecordJson.format(status(RecordJson.parse(enquiry.text(), Overview.Selection.class))));
            case TASKS -> Files.writeString(file, RecordJson.format(tasksNamed(enquiry.text())));
            case LOGS -> {
                agents.refreshLogs(new Overview.Selection(enquiry.text(), Integer.MAX_VALUE)::includes);
                Files.createFile(file);
            }
            case CANCEL -> {
                cancel.run();
                Files.createFile(file);
            }
        }
    }

    private interface Question<T> {
        T ask(Scheduler scheduler) throws IOException, InterruptedException;
    }

    /** Asks while the core and the journal stand still and agree. Empty before the run's first task and after its last. */
    private <T> Optional<T> betweenEvents(Question<T> question) throws IOException, InterruptedException {
        Core now = core;
        if (now == null) {
            return Optional.empty();
        }
        now.lock().lock();
        try {
            // What follows the last task is written without the lock, and must not be committed in part.
            if (now.scheduler().isFinished()) {
                return Optional.empty();
            }
            journal.commit();
            return Optional.of(question.ask(now.scheduler()));
        } finally {
            now.lock().unlock();
        }
    }

    private LiveCopy.Unfinished unfinished() throws IOException, InterruptedException {
        return betweenEvents(scheduler -> new LiveCopy.Unfinished(scheduler.waits(), journal.lastExecution()))
                .orElse(LiveCopy.Unfinished.NONE);
    }

    private List<RunStatus.TaskState> tasksNamed(String name) throws IOException, InterruptedException {
        return betweenEvents(scheduler -> RunStatus.of(status(new Overview.Selection(name, Integer.MAX_VALUE)))
                        .findTasks(journal, name))
                .orElse(List.of());
    }

    private LiveStatus status(Overview.Selection selection) throws InterruptedException {
        Core now = core;
        String doing = stage;
        Overview overview = Overview.ofTasks(firstTaskCount);
        if (now != null
                && now.lock()
                        .tryLock(
                                doing.equals(LiveStatus.STARTING) ? CORE_WAIT.toNanos() : Long.MAX_VALUE,
                                TimeUnit.NANOSECONDS)) {
            try {
                overview = now.addOtherWork().apply(now.scheduler().overview(selection));
            } finally {
                now.lock().unlock();
            }
        }
        return new LiveStatus(journal.run(), workflow, started, elapsedSeconds.getAsDouble(), doing, overview);
    }
}
