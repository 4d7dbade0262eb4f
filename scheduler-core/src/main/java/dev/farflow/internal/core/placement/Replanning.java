package dev.farflow.internal.core.placement;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Ints;
import dev.farflow.internal.core.event.Action;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskGraph;
import dev.farflow.internal.core.replica.ReplicaCatalog;
import dev.farflow.internal.core.replica.TransferQueue;
import dev.farflow.internal.core.task.Lifecycle;
import dev.farflow.internal.core.task.RunState;
import dev.farflow.internal.core.task.TaskInstance;
import dev.farflow.internal.core.task.TaskState;
import dev.farflow.internal.core.task.TaskTable;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.RunSnapshot;
import dev.farflow.internal.plan.SiteSets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Asks for a new plan when measurements disprove the old one, one request at a time, and puts it into force. */
public final class Replanning {
    private static final int MOST_PLANS = 12;
    private static final int FEWEST_PLANS = 2;

    /** How many tasks all of a run's new plans may cover together, within those two bounds. */
    private static final int TASK_BUDGET = 300_000;

    private final RunState state;
    private final TaskGraph graph;
    private final TaskTable tasks;
    private final Lifecycle lifecycle;
    private final TransferQueue transfers;
    private final Measurements.Collector measurements;
    private final ReplanTrigger trigger;
    private final List<ReplanTrigger.Finding> unanswered = new ArrayList<>();

    /** The tasks that the last request let the plan move. */
    private BitSet planned = new BitSet();

    /** The size of the graph when it was last found to have no task left to move. */
    private int tasksBeyondMoving;

    private int requests;
    private int adopted;
    private boolean waiting;
    private boolean holding;

    public Replanning(
            RunState state, Lifecycle lifecycle, TransferQueue transfers, Measurements.Collector measurements) {
        this.state = state;
        this.graph = state.graph();
        this.tasks = state.tasks();
        this.lifecycle = lifecycle;
        this.transfers = transfers;
        this.measurements = measurements;
        this.trigger = new ReplanTrigger(graph, tasks, measurements);
    }

    private int requestsLeft() {
        return Ints.constrainToRange(TASK_BUDGET / Math.max(1, graph.taskCount()), FEWEST_PLANS, MOST_PLANS) - requests;
    }

    public void measured(int task, long inputBytes) {
        if (requestsLeft() > 0 && tasksBeyondMoving < graph.taskCount()) {
            trigger.measured(task, inputBytes).ifPresent(finding -> consider(List.of(finding)));
        }
    }

    private void consider(List<ReplanTrigger.Finding> findings) {
        ReplanTrigger.Urgency urgency =
                findings.stream().map(trigger::urgency).reduce(ReplanTrigger.Urgency.NONE, Comparators::max);
        boolean costly = urgency == ReplanTrigger.Urgency.COSTLY;
        // The last request is kept for a mistake that would cost large transfers.
        if (urgency == ReplanTrigger.Urgency.NONE || requestsLeft() <= (costly ? 0 : 1) || lifecycle.isHalted()) {
            return;
        }
        if (waiting) {
            unanswered.addAll(findings);
        } else if (IntStream.range(0, graph.taskCount()).anyMatch(tasks::isOpen)) {
            request();
        } else {
            tasksBeyondMoving = graph.taskCount();
        }
        holding |= waiting && costly;
    }

    private void request() {
        waiting = true;
        requests++;
        planned = new BitSet();
        IntStream.range(0, graph.taskCount()).filter(tasks::isOpen).forEach(planned::set);
        state.steps().emit(new Action.Replan(snapshot()));
    }

    /** The run as it stands, for a planner. */
    public RunSnapshot snapshot() {
        int[] sites = new int[graph.taskCount()];
        BitSet finished = new BitSet();
        Map<Integer, Double> committed = new HashMap<>();
        for (int task = 0; task < sites.length; task++) {
            TaskInstance first = tasks.first(task);
            sites[task] = first.site();
            if (tasks.isSettled(task) || tasks.isCancelled(task)) {
                finished.set(task);
            } else if (!tasks.isOpen(task)) {
                committed.put(
                        task,
                        first.state() == TaskState.RUNNING
                                ? Math.max(0, state.steps().now() - first.startedAt())
                                : 0);
            }
        }
        return new RunSnapshot(measurements.all(), sites, finished, committed, knownFiles());
    }

    /** Each file that has a version, at the sites that have it or soon will. */
    private Map<Integer, RunSnapshot.Held> knownFiles() {
        ReplicaCatalog catalog = state.catalog();
        Map<Integer, Long> arriving = transfers.destinations();
        Map<Integer, RunSnapshot.Held> known = new HashMap<>();
        for (int file = 0; file < graph.fileCount(); file++) {
            if (catalog.isKnown(file)) {
                long sites = catalog.sitesWith(file) | arriving.getOrDefault(file, 0L) | pendingRepeats(file);
                known.put(file, new RunSnapshot.Held(catalog.version(file).bytes(), sites == 0 ? origin(file) : sites));
            }
        }
        return known;
    }

    private long pendingRepeats(int file) {
        return graph.isInput(file) || tasks.of(graph.producer(file)).size() == 1
                ? 0
                : tasks.sites(graph.producer(file), TaskInstance::isUnfinished);
    }

    /** Where a file that no node can read now would appear again. */
    private long origin(int file) {
        return graph.isInput(file)
                ? state.catalog().nativeSites(file)
                : SiteSets.only(tasks.first(graph.producer(file)).site());
    }

    /** Moves the tasks that still can move, and says whether the plan came into force. */
    public boolean adopt(List<TaskAdvice> advice) {
        if (!waiting || lifecycle.isHalted()) {
            return false;
        }
        waiting = false;
        List<ReplanTrigger.Finding> findings = List.copyOf(unanswered);
        unanswered.clear();
        if (new StalePlanCheck(state, advice, planned).isStale()) {
            // The run stands still for the next plan, or that could come too late as well.
            holding = requestsLeft() > (holding ? 0 : 1);
            if (holding) {
                request();
            }
            return false;
        }
        holding = false;
        adopted++;
        for (int task = 0; task < advice.size(); task++) {
            tasks.advise(task, advice.get(task));
        }
        lifecycle.relocate(planned.stream().filter(tasks::isOpen).toArray());
        consider(findings);
        return true;
    }

    /** Puts a plan into force that was made while no event came in. A task that keeps its sites is not disturbed. */
    public void revise(List<TaskAdvice> advice) {
        int[] open = IntStream.range(0, advice.size()).filter(tasks::isOpen).toArray();
        Arrays.stream(open).forEach(task -> tasks.advise(task, advice.get(task)));
        lifecycle.relocate(Arrays.stream(open)
                .filter(task ->
                        !graph.staysWithInput(task) && advice.get(task).sites() != tasks.sites(task, instance -> true))
                .toArray());
    }

    public void giveUp(String cause) {
        state.steps().tell("could not plan again, so the run keeps to its plan: " + cause);
        requests = MOST_PLANS;
        waiting = false;
        holding = false;
    }

    public boolean isWaiting() {
        return waiting;
    }

    /**
     * Whether files are to stay within their sites, and tasks are not to start, until the new plan is in. A task that
     * starts at the wrong site costs as much as a file sent there, since its output has to come back.
     */
    public boolean isHolding() {
        return holding && !lifecycle.isHalted();
    }

    public int adopted() {
        return adopted;
    }
}
