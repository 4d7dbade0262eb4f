package dev.farflow.internal.coordinator;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.core.event.Event;
import dev.farflow.internal.core.graph.FileSpec;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.reuse.RecoveredState;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Results;
import dev.farflow.internal.workflow.Arrivals;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Adds tasks to a run, and closes its graph. The tasks come from reading the workflow again as the files arrive on which they
 * depend or, in an open run, from its {@link Intake}. The larger workflow is made on a thread of its own. The new tasks are then
 * checked for reuse and planned between two events, so that the plan is never out of date.
 */
final class GraphGrower implements AutoCloseable {
    /** Each reading covers the whole workflow. After one, a busy run gets this many times as long to itself. */
    private static final int REST = 3;

    private static final Duration STOP_TIME = Duration.ofSeconds(2);

    /** Told of each growth before the core is. */
    interface Listener {
        void grown(Workflow workflow, List<Task> added) throws IOException;
    }

    private interface Reader {
        Problem grow(Problem known) throws IOException, InterruptedException;
    }

    private record Step(Problem grown, Map<Integer, Version> inputs) {}

    private final StartupScan scan;
    private final Submission submission;
    private final AwaitedFiles awaited;
    private final @Nullable Intake intake;
    private final GrowthPlan planner;
    private final Scheduler scheduler;
    private final EventQueue events;
    private final Listener listener;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(
            new ThreadFactoryBuilder().setNameFormat("expander").setDaemon(true).build());

    private @Nullable Future<Step> reading;
    private long readingBegan;
    private long nextReading = System.nanoTime();
    private boolean failed;
    private boolean closed;

    GraphGrower(GrowthPlan planner, AwaitedFiles awaited, Scheduler scheduler, EventQueue events, Listener listener) {
        this.scan = planner.scan();
        this.submission = planner.submission();
        this.planner = planner;
        this.awaited = awaited;
        this.scheduler = scheduler;
        this.events = events;
        this.listener = listener;
        failed = submission.collectsFailedRun();
        intake = submission.intake().orElse(null);
        if (intake != null) {
            intake.connect(scan.remoteSites, events::wake);
        }
    }

    /** Whether {@link #step} has something to do that should not wait for the next tick. */
    boolean isDue() {
        if (closed || reading != null) {
            return !closed && reading != null && reading.isDone();
        }
        return intake == null ? scheduler.awaitsTasks() : intake.isDrained() || (intake.hasAdditions() && hasRested());
    }

    private boolean hasRested() {
        return scheduler.awaitsTasks() || System.nanoTime() - nextReading >= 0;
    }

    /** Returns the events for the core, which must get them before any other. */
    List<Event> step() throws IOException, InterruptedException {
        if (closed || scheduler.isHalted()) {
            closed = true;
            return List.of();
        } else if (reading != null) {
            return reading.isDone() ? finishReading(reading) : List.of();
        }
        return intake == null ? expand() : takeAdditions(intake);
    }

    private List<Event> takeAdditions(Intake from) {
        if (failed || from.isDrained()) {
            return closeGraph();
        }
        List<CheckedAddition> additions = hasRested() ? from.take() : List.of();
        if (!additions.isEmpty()) {
            additions.forEach(addition -> addition.warnings().forEach(events::noticed));
            beginReading(known -> CheckedAddition.appendTo(known, additions));
        }
        return List.of();
    }

    private List<Event> expand() {
        if (!awaited.isEmpty() && !hasRested()) {
            return List.of();
        }
        AwaitedFiles.News news = failed ? AwaitedFiles.News.NONE : awaited.update(scheduler::deliveredVersion);
        if (news != AwaitedFiles.News.NONE) {
            Arrivals arrivals = awaited.arrivals();
            beginReading(known -> readAgain(known, arrivals, news == AwaitedFiles.News.CHANGED));
            return List.of();
        }
        // The graph stays open to the end, since an awaited file may yet be made again.
        return awaited.isEmpty() || scheduler.awaitsTasks() ? closeGraph() : List.of();
    }

    private Problem readAgain(Problem known, Arrivals arrivals, boolean anyChanged)
            throws IOException, InterruptedException {
        Expander.Reading read = submission.expander().read(known, arrivals, scan.remoteSites);
        if (anyChanged && read.changed().isPresent()) {
            throw new BadInputException(
                    "a file from which tasks were expanded had to be made again, and came out different, so task "
                            + read.changed().get().id() + " no longer stands; run again to go on from the new one");
        }
        return read.grown();
    }

    private void beginReading(Reader reader) {
        Problem known = scan.problem;
        readingBegan = System.nanoTime();
        FutureTask<Step> task = new FutureTask<>(() -> scan.remoteSites.despiteRestarts(() -> {
            Problem grown = reader.grow(known);
            return new Step(grown, scan.identifyNewInputs(known, grown));
        }));
        reading = task;
        thread.execute(() -> {
            task.run();
            events.wake();
        });
    }

    private List<Event> finishReading(Future<Step> done) throws IOException, InterruptedException {
        reading = null;
        try {
            List<Event> growth = add(done.get());
            nextReading = System.nanoTime() + REST * (System.nanoTime() - readingBegan);
            return growth;
        } catch (ExecutionException | BadInputException e) {
            Throwable cause = e instanceof ExecutionException ? requireNonNull(e.getCause()) : e;
            RunError error = RunError.of(cause);
            if (error.kind() == RunError.Kind.INTERNAL) {
                throw new IllegalStateException("expanding the workflow failed", cause);
            }
            failed = true;
            if (intake != null) {
                intake.stop("tasks that it had accepted could not be set going: " + error.message());
            }
            return List.of(new Event.GrowthFailed("the workflow cannot be expanded: " + error.message()));
        }
    }

    private List<Event> add(Step step) throws IOException, InterruptedException {
        int firstTask = scan.graph.taskCount();
        int firstFile = scan.graph.fileCount();
        int warned = scan.warnings.size();
        RecoveredState past = scan.add(step.grown(), step.inputs());
        scan.warnings.subList(warned, scan.warnings.size()).forEach(events::noticed);
        awaited.findNew();
        listener.grown(
                scan.problem.workflow(),
                IntStream.range(firstTask, scan.graph.taskCount())
                        .mapToObj(scan.graph::task)
                        .toList());
        if (firstTask == scan.graph.taskCount()) {
            return List.of();
        }
        List<TaskAdvice> advice = planner.advise(scheduler.snapshot());
        return List.of(
                new Event.AdviceRevised(advice.subList(0, firstTask)),
                new Event.TasksAdded(
                        scan.graph.since(firstTask, firstFile), advice.subList(firstTask, advice.size()), past));
    }

    private List<Event> closeGraph() {
        closed = true;
        List<Pending> pending = scan.problem.workflow().pending();
        checkState(
                pending.isEmpty() || failed || scheduler.progress().failures() > 0,
                "nothing is awaited for %s",
                pending);
        // An output that was held back for readers to come is a result after all, if none came.
        Results results = scan.problem.results();
        List<Integer> late = results.files().stream()
                .filter(file -> results.comesHome(file)
                        && scan.graph.file(file).goal() != FileSpec.Goal.DELIVER
                        && scheduler.hasSucceeded(scan.graph.producer(file)))
                .toList();
        return List.of(new Event.FilesWanted(late), new Event.GraphClosed());
    }

    /** A reading that does not stop in time is left to its daemon thread. */
    @Override
    @SuppressWarnings("CheckReturnValue")
    public void close() {
        thread.shutdownNow();
        Uninterruptibles.awaitTerminationUninterruptibly(thread, STOP_TIME);
    }
}
