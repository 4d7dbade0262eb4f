package dev.farflow.internal.coordinator;

import dev.farflow.internal.core.Overview;
import dev.farflow.internal.core.Scheduler;
import dev.farflow.internal.core.outcome.Failure;
import dev.farflow.internal.core.outcome.Outcome;
import dev.farflow.internal.core.outcome.Progress;
import dev.farflow.internal.workflow.Workflow;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run's earlier coordinators have done, which is added to this one's totals. */
final class EarlierWork implements OtherWork {
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);

    private final Resumption resumption;
    private final RunReport earlier;
    private final Scheduler scheduler;
    private final RunScan scan;
    /** This coordinator reuses these tasks, but to the user they ran. */
    private BitSet ran = new BitSet();

    private long lastSave = System.nanoTime() - SAVE_INTERVAL.toNanos();
    private @Nullable Progress saved;

    EarlierWork(Resumption resumption, RunScan scan, Scheduler scheduler) {
        this.resumption = resumption;
        this.scheduler = scheduler;
        this.scan = scan;
        earlier = resumption.earlier();
        earlier.remarks().forEach(scan.remarks::add);
        findTasksThatRan();
    }

    /** Call it when the workflow has grown. */
    void findTasksThatRan() {
        ran = resumption.baseline().tasksThatRan(scan.history, workflow().taskCount());
    }

    /** Has the totals saved if they are due, so that they outlast a kill. */
    void saveIfDue(Function<Outcome, RunReport> report) throws IOException {
        Progress progress = scheduler.progress();
        if (!progress.equals(saved) && System.nanoTime() - lastSave >= SAVE_INTERVAL.toNanos()) {
            saved = progress;
            lastSave = System.nanoTime();
            Outcome own = scheduler.interim();
            resumption.saver().saveProgress(report.apply(sum(own, own.status(), List.of(), List.of(), own.tasks())));
        }
    }

    private int ranAndStand() {
        return (int) ran.stream().filter(scheduler::wasReused).count();
    }

    @Override
    public Progress addTo(Progress own) {
        return new Progress(
                own.total(),
                own.done(),
                own.running(),
                own.failures(),
                own.crossSiteBytes() + earlier.outcome().traffic().crossSiteBytes(),
                own.workDone());
    }

    @Override
    public Overview addTo(Overview own) {
        return new Overview(
                addTo(own.progress()),
                own.ran() + ranAndStand(),
                own.counts(),
                own.tasks(),
                own.failures(),
                own.nodes(),
                earlier.outcome().traffic().plus(own.traffic()));
    }

    /** A run that has failed at a site has failed, however well its results come home. */
    @Override
    public Outcome addTo(Outcome own) {
        Outcome before = earlier.outcome();
        Map<String, Outcome.Placement> placements = new HashMap<>();
        Stream.concat(
                        own.placements().stream(),
                        before.placements().stream().filter(placed -> !hasRunSince(placed.task())))
                .forEach(placed -> placements.put(placed.task(), placed));
        int ranBefore = ranAndStand();
        Outcome.Tally tasks = own.tasks();
        int failed = Math.min(before.tasks().failed(), tasks.skipped());
        return sum(
                own,
                own.status() == Outcome.Status.SUCCEEDED && !before.failures().isEmpty()
                        ? Outcome.Status.FAILED
                        : own.status(),
                Stream.concat(before.failures().stream(), own.failures().stream())
                        .toList(),
                IntStream.range(0, workflow().taskCount())
                        .mapToObj(task -> placements.get(workflow().task(task).id()))
                        .filter(Objects::nonNull)
                        .toList(),
                new Outcome.Tally(
                        tasks.ran() + ranBefore,
                        tasks.reused() - ranBefore,
                        tasks.failed() + failed,
                        tasks.skipped() - failed));
    }

    private boolean hasRunSince(String id) {
        return workflow().findTask(id).stream()
                .anyMatch(task -> scheduler.hasSucceeded(task) && !scheduler.wasReused(task));
    }

    private Outcome sum(
            Outcome own,
            Outcome.Status status,
            List<Failure> failures,
            List<Outcome.Placement> placements,
            Outcome.Tally tasks) {
        Outcome before = earlier.outcome();
        return new Outcome(
                status,
                failures,
                placements,
                tasks,
                before.traffic().plus(own.traffic()),
                new Outcome.Work(
                        before.work().taskSeconds() + own.work().taskSeconds(),
                        before.work().repeatSeconds() + own.work().repeatSeconds()),
                before.replans() + own.replans(),
                before.movedTasks() + own.movedTasks());
    }

    private Workflow workflow() {
        return scan.problem.workflow();
    }
}
