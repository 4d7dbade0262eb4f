package dev.farflow.internal.decision;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.workflow.Workflow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The commands that run. Each keeps its slots until it has ended, even if its job no longer cares. */
final class Attempts {
    private record Attempt(Job job, Node node, boolean isJobsFirst) {}

    private final Workflow workflow;
    private final Whereabouts files;
    private final Agenda agenda;
    private final Dispatcher dispatcher;
    private final Map<Long, Attempt> underWay = new LinkedHashMap<>();
    private final Multiset<Integer> busyNodes = HashMultiset.create();
    private final int[] counts;

    Attempts(Workflow workflow, Whereabouts files, Agenda agenda, Dispatcher dispatcher) {
        this.workflow = workflow;
        this.files = files;
        this.agenda = agenda;
        this.dispatcher = dispatcher;
        this.counts = new int[workflow.taskCount()];
    }

    void start(Job job) {
        job.enter(Job.State.RUNNING);
        boolean first = !job.started;
        job.started = true;
        Room room = dispatcher.room(job.node);
        int behind = room.sharedSlots(job.demand);
        job.startedAt = agenda.now() + (behind == 0 ? 0 : room.lead().horizon());
        job.attempt = agenda.newId();
        underWay.put(job.attempt, new Attempt(job, job.node, first));
        busyNodes.add(job.node.index());
        agenda.emit(new Action.Start(
                job.attempt,
                job.node.index(),
                job.task,
                ++counts[job.task],
                files.versions(workflow.reads(job.task)),
                job.isolated,
                behind));
    }

    /** Frees an attempt's slots. Returns its job, if that still waits for it. */
    @Nullable
    Job ended(Event.AttemptEnded end) {
        Attempt attempt = underWay.remove(end.id());
        if (attempt == null) {
            return null;
        }
        Job job = attempt.job();
        busyNodes.remove(attempt.node().index());
        dispatcher.release(attempt.node(), job.demand);
        Lead lead = dispatcher.room(attempt.node()).lead();
        if (end.outcome() == Wire.AttemptOutcome.SUCCEEDED) {
            lead.succeeded(end.seconds());
        } else {
            lead.setBack();
        }
        if (job.state != Job.State.RUNNING || job.attempt != end.id()) {
            return null;
        }
        if (end.outcome() == Wire.AttemptOutcome.HANDED_BACK) {
            counts[job.task]--;
            job.started = !attempt.isJobsFirst();
        }
        return job;
    }

    void stopAll() {
        underWay.forEach(
                (id, attempt) -> agenda.emit(new Action.Stop(id, attempt.node().index())));
    }

    /** Whatever the node reports of them later is ignored. */
    void forgetOn(Node node) {
        underWay.values().stream()
                .filter(attempt -> attempt.node().index() == node.index())
                .forEach(attempt -> dispatcher.release(node, attempt.job().demand));
        underWay.values().removeIf(attempt -> attempt.node().index() == node.index());
        busyNodes.setCount(node.index(), 0);
    }

    boolean anyOn(int node) {
        return busyNodes.contains(node);
    }

    List<Job> jobs() {
        return underWay.values().stream().map(Attempt::job).toList();
    }

    int count() {
        return underWay.size();
    }
}
