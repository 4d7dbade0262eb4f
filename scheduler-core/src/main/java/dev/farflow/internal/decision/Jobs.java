package dev.farflow.internal.decision;

import static com.google.common.base.Preconditions.checkState;

import dev.farflow.internal.plan.Plan;
import dev.farflow.internal.plan.Problem;
import dev.farflow.internal.site.Node;
import dev.farflow.internal.workflow.Workflow;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs of each task, and which tasks are settled: they have succeeded, and their outputs' versions stand. */
final class Jobs {
    private final Workflow workflow;
    private final List<List<Job>> byTask = new ArrayList<>();
    private final BitSet settled = new BitSet();
    private final int[] parentsLeft;

    private final int[] unfinishedReaders;
    private final Problem problem;
    private final Agenda agenda;
    private int settledCount;
    private double settledSeconds;

    Jobs(Problem problem, Plan plan, Agenda agenda) {
        this.problem = problem;
        this.agenda = agenda;
        unfinishedReaders = new int[problem.workflow().fileCount()];
        Consumer<Job> watcher = this::recount;
        workflow = problem.workflow();
        parentsLeft = new int[workflow.taskCount()];
        List<Node> nodes = problem.platform().nodes();
        int nextNumber = workflow.taskCount();
        for (int task = 0; task < workflow.taskCount(); task++) {
            parentsLeft[task] = workflow.parents(task).length;
            List<Job> jobs = new ArrayList<>(1);
            jobs.add(new Job(task, task, problem, nodes.get(plan.nodes()[task]), watcher));
            for (int site : plan.repeats().getOrDefault(task, List.of())) {
                List<Node> there = problem.platform().site(site).nodes();
                jobs.add(new Job(nextNumber++, task, problem, there.get(task % there.size()), watcher));
            }
            byTask.add(jobs);
            jobs.forEach(watcher);
        }
    }

    private void recount(Job job) {
        for (int file : workflow.reads(job.task)) {
            unfinishedReaders[file] += job.isUnfinished() ? 1 : -1;
            if (unfinishedReaders[file] == 0) {
                agenda.touch(file);
            }
        }
    }

    int unfinishedReaders(int file) {
        return unfinishedReaders[file];
    }

    int settledCount() {
        return settledCount;
    }

    /** The estimated work of the settled tasks. */
    double settledSeconds() {
        return settledSeconds;
    }

    List<Job> of(int task) {
        return byTask.get(task);
    }

    Job first(int task) {
        return of(task).get(0);
    }

    @Nullable
    Job at(int task, int site) {
        for (Job job : of(task)) {
            if (job.site() == site) {
                return job;
            }
        }
        return null;
    }

    Stream<Job> all() {
        return byTask.stream().flatMap(List::stream);
    }

    /** Whether the job may yet go to another site. The copies of a repeated task stay where they were planned. */
    boolean isMovable(Job job) {
        return !job.started
                && job.isUnfinished()
                && !isSettled(job.task)
                && job.state != Job.State.STAGING
                && of(job.task).size() == 1;
    }

    boolean hasFailed(int task) {
        return of(task).stream().anyMatch(job -> job.state == Job.State.FAILED);
    }

    boolean isSettled(int task) {
        return settled.get(task);
    }

    boolean areParentsSettled(int task) {
        return parentsLeft[task] == 0;
    }

    void setSettled(int task, boolean value) {
        checkState(settled.get(task) != value);
        settled.set(task, value);
        settledCount += value ? 1 : -1;
        settledSeconds += (value ? 1 : -1) * problem.seconds(task);
        for (int child : workflow.children(task)) {
            parentsLeft[child] += value ? -1 : 1;
        }
    }
}
