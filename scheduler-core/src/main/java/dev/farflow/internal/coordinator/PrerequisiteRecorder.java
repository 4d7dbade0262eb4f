package dev.farflow.internal.coordinator;

import dev.farflow.internal.journal.RunDetails;
import dev.farflow.internal.workflow.Workflow;
import java.util.Arrays;
import java.util.BitSet;

/** Records the edges that the critical path needs and that an execution's reads do not give. */
final class PrerequisiteRecorder {
    private Workflow workflow;
    private final RunDetails details;
    /** By task, the position of its latest success among this run's, from 1; or 0. */
    private int[] successOrder;

    private final BitSet inputsRecorded = new BitSet();
    private int successes;

    PrerequisiteRecorder(Workflow workflow, RunDetails details) {
        this.workflow = workflow;
        this.details = details;
        this.successOrder = new int[workflow.taskCount()];
    }

    void follow(Workflow grown) {
        workflow = grown;
        successOrder = Arrays.copyOf(successOrder, grown.taskCount());
    }

    void succeeded(int task) {
        successOrder[task] = ++successes;
    }

    /** Only the last parent to succeed can have held the task up, so a barrier of any width costs one row a task. */
    void started(int task) {
        int last = Workflow.NO_TASK;
        for (int parent : workflow.parents(task)) {
            if (successOrder[parent] > (last == Workflow.NO_TASK ? 0 : successOrder[last])) {
                last = parent;
            }
        }
        if (last != Workflow.NO_TASK && !readsFrom(task, last)) {
            details.add(new RunDetails.Prerequisite(id(task), id(last), null));
        }
    }

    /** An empty side layer is not among the recorded reads. */
    private boolean readsFrom(int task, int parent) {
        return Arrays.stream(workflow.reads(task))
                .anyMatch(file -> workflow.producer(file) == parent && !workflow.isSideLayer(file));
    }

    /** A task that never succeeds has no recorded reads. */
    void failed(int task) {
        if (inputsRecorded.get(task)) {
            return;
        }
        inputsRecorded.set(task);
        for (int file : workflow.reads(task)) {
            int producer = workflow.producer(file);
            details.add(new RunDetails.Prerequisite(
                    id(task), producer == Workflow.NO_TASK ? null : id(producer), workflow.path(file)));
        }
    }

    private String id(int task) {
        return workflow.task(task).id();
    }
}
