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
import dev.farflow.internal.placement.PlanOptions;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Results;
import dev.farflow.internal.workflow.BadInputException;
import dev.farflow.internal.workflow.Pending;
import dev.farflow.internal.workflow.Task;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Adds the tasks of a {@link TaskSource} to a run, and closes its graph. The larger workflow is made on a thread of its own. The
 * new tasks are then checked for reuse and planned between two events, so that the plan is never out of date.
 */
final class GraphGrower implements AutoCloseable {
    /** Each reading covers the whole workflow. After one, a busy run gets this many times as long to itself. */
    private static final int REST = 3;

    private static final Duration STOP_TIME = Duration.ofSeconds(2);

    /** Told of each growth before the core is. */
    interface Listener {
        void grown(Workflow workflow, List<Task> added) throws IOException;
    }

    private record Step(Problem grown, Map<Integer, Version> inputs) {}

    private final RunScan scan;
    private final TaskSource source;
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

    GraphGrower(
            RunScan scan,
            Submission submission,
            AwaitedFiles awaited,
            @Nullable PlanOptions replanning,
            Scheduler scheduler,
            EventQueue events,
            Listener listener) {
        this.scan = scan;
        this.scheduler = scheduler;
        this.events = events;
        this.listener = listener;
        planner = new GrowthPlan(scan, submission, replanning);
        source = submission
                .intake()
                .<TaskSource>map(intake -> new IntakeSource(intake, scan.remoteSites, events))
                .orElse(new ExpansionSource(submission, awaited, scheduler, scan.remoteSites));
        failed = submission.collectsFailedRun();
    }

    /** Whether {@link #step} has something to do that should not wait for the next tick. */
    boolean isDue() {
        if (closed || reading != null) {
            return !closed && reading != null && reading.isDone();
        }
        return source.isUrgent(hasRested());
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
        Optional<TaskSource.Reader> next = failed || !hasRested() ? Optional.empty() : source.poll();
        next.ifPresent(this::beginReading);
        return next.isEmpty() && source.isExhausted() ? closeGraph() : List.of();
    }

    private void beginReading(TaskSource.Reader reader) {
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
            source.failed(error.message());
            return List.of(new Event.GrowthFailed("the workflow cannot be expanded: " + error.message()));
        }
    }

    private List<Event> add(Step step) throws IOException, InterruptedException {
        int firstTask = scan.graph.taskCount();
        int firstFile = scan.graph.fileCount();
        int warned = scan.warnings.size();
        RecoveredState past = scan.add(step.grown(), step.inputs());
        scan.warnings.subList(warned, scan.warnings.size()).forEach(events::noticed);
        source.added();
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
