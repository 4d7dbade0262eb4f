package dev.farflow.internal.decision;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Ints;
import dev.farflow.internal.plan.Measurements;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.plan.Revision;
import dev.farflow.internal.plan.SiteSets;
import dev.farflow.internal.plan.Standing;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks for a new plan when measurements disprove the old one, one request at a time, and puts it into force. */
final class Replanning {
    private static final int MOST_PLANS = 12;
    private static final int FEWEST_PLANS = 2;

    /** How many tasks all of a run's new plans may cover together, within those two bounds. */
    private static final int TASK_BUDGET = 300_000;

    private final Measurements.Collector measurements;
    private final Surprises surprises;
    private final Jobs jobs;
    private final Whereabouts files;
    private final Agenda agenda;
    private final Lifecycle lifecycle;
    private final Carrier carrier;
    private final List<Surprises.Finding> unanswered = new ArrayList<>();
    /** The tasks that the last request let the plan move. Another may be taken back meanwhile. */
    private BitSet planned = new BitSet();

    private Problem assumed;
    private int requestsLeft;
    private int adopted;
    private boolean waiting;
    private boolean holding;

    Replanning(
            Problem problem,
            Measurements.Collector measurements,
            Jobs jobs,
            Whereabouts files,
            Agenda agenda,
            Lifecycle lifecycle,
            Carrier carrier) {
        this.assumed = problem;
        this.measurements = measurements;
        this.surprises = new Surprises(problem.workflow(), measurements);
        this.jobs = jobs;
        this.files = files;
        this.agenda = agenda;
        this.lifecycle = lifecycle;
        this.carrier = carrier;
        requestsLeft = Ints.constrainToRange(
                TASK_BUDGET / Math.max(1, problem.workflow().taskCount()), FEWEST_PLANS, MOST_PLANS);
    }

    void measured(int task, long inputBytes) {
        if (requestsLeft > 0) {
            surprises.hear(task, inputBytes, assumed).ifPresent(finding -> consider(List.of(finding)));
        }
    }

    private void consider(List<Surprises.Finding> findings) {
        Surprises.Degree degree = findings.stream()
                .map(finding -> finding.against(assumed))
                .reduce(Surprises.Degree.NONE, Comparators::max);
        // The last request is kept for a mistake that would cost large transfers.
        int reserved = degree == Surprises.Degree.COSTLY ? 0 : 1;
        if (degree == Surprises.Degree.NONE || requestsLeft <= reserved || lifecycle.isHalted()) {
            return;
        }
        if (waiting) {
            unanswered.addAll(findings);
        } else if (jobs.all().anyMatch(job -> jobs.isOpen(job.task))) {
            request();
        } else {
            requestsLeft = 0;
        }
        holding |= waiting && degree == Surprises.Degree.COSTLY;
    }

    private void request() {
        waiting = true;
        requestsLeft--;
        agenda.emit(new Action.Replan(standing()));
    }

    private Standing standing() {
        Workflow workflow = assumed.workflow();
        int[] sites = new int[workflow.taskCount()];
        BitSet finished = new BitSet();
        planned = new BitSet();
        Map<Integer, Double> committed = new HashMap<>();
        for (int task = 0; task < sites.length; task++) {
            Job job = jobs.first(task);
            sites[task] = job.site();
            if (jobs.isSettled(task)) {
                finished.set(task);
            } else if (!jobs.isOpen(task)) {
                committed.put(task, job.state == Job.State.RUNNING ? Math.max(0, agenda.now() - job.startedAt) : 0);
            } else {
                planned.set(task);
            }
        }
        Map<Integer, Long> arriving = carrier.destinations();
        Map<Integer, Standing.Held> held = new HashMap<>();
        for (int file = 0; file < workflow.fileCount(); file++) {
            if (files.isKnown(file)) {
                long holders = files.sitesWith(file) | arriving.getOrDefault(file, 0L) | pendingCopies(file);
                held.put(
                        file,
                        new Standing.Held(files.version(file).bytes(), holders == 0 ? origin(file, sites) : holders));
            }
        }
        return new Standing(measurements.all(), sites, finished, committed, held);
    }

    private long pendingCopies(int file) {
        int producer = assumed.workflow().producer(file);
        return producer == Workflow.NO_TASK || jobs.of(producer).size() == 1 ? 0 : jobs.pendingSites(producer);
    }

    /** Where a lost file would appear again. */
    private long origin(int file, int[] sites) {
        int producer = assumed.workflow().producer(file);
        return producer == Workflow.NO_TASK ? assumed.holders(file) : SiteSets.only(sites[producer]);
    }

    /** Moves the tasks that still can move, unless it returns false. Their queued transfers lapse with their wants. */
    boolean adopt(Revision revision) {
        if (!waiting || lifecycle.isHalted()) {
            return false;
        }
        if (Staleness.spoils(revision, planned, jobs, files)) {
            askAgain();
            return false;
        }
        assumed = revision.problem();
        adopted++;
        int[] open = planned.stream().filter(jobs::isOpen).toArray();
        for (int task : open) {
            jobs.of(task).forEach(lifecycle::withdraw);
            jobs.relocate(task, files.node(revision.nodes()[task]), revision.repeats()[task]);
        }
        jobs.expect(assumed);
        Arrays.stream(open)
                .boxed()
                .flatMap(task -> jobs.of(task).stream())
                .sorted(Job.MOST_URGENT_FIRST)
                .forEach(lifecycle::setGoing);
        waiting = false;
        holding = false;
        List<Surprises.Finding> findings = List.copyOf(unanswered);
        unanswered.clear();
        consider(findings);
        return true;
    }

    /** The run stands still for the next plan, or that could come too late as well. */
    private void askAgain() {
        unanswered.clear();
        holding = requestsLeft > (holding ? 0 : 1);
        waiting = false;
        if (holding) {
            request();
        }
    }

    void giveUp(String cause) {
        agenda.tell("could not plan again, so the run keeps to its plan: " + cause);
        requestsLeft = 0;
        waiting = false;
        holding = false;
    }

    /** The times and sizes on which the plan in force rests. */
    Problem assumed() {
        return assumed;
    }

    boolean isWaiting() {
        return waiting;
    }

    /**
     * Whether files are to stay within their sites, and tasks are not to start, until the new plan is in. A task that
     * starts at the wrong site costs as much as a file sent there, since its output has to come back.
     */
    boolean isHolding() {
        return holding && !lifecycle.isHalted();
    }

    int adopted() {
        return adopted;
    }
}
