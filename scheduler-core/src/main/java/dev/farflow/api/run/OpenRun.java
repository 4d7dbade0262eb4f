package dev.farflow.api.run;

import dev.farflow.api.Flow;
import dev.farflow.api.Planning;
import dev.farflow.internal.embedding.EmbeddedOpenRun;
import dev.farflow.internal.facade.FlowSource;
import dev.farflow.internal.facade.PlanningChoices;
import java.util.List;

/**
 * A run that takes further tasks until it is told to {@link #finish}. It is for a program that finds its tasks one at a time. A task
 * that fails does not end it. The listener hears {@link Run.Listener#taskEnded} once for each task.
 */
public interface OpenRun extends Run {
    /**
     * Returns once the flow has been read. The flow gives the run its name and folder, and need have no task.
     *
     * @throws dev.farflow.api.FarflowException if the flow is wrong, or a site cannot be reached
     */
    static OpenRun start(Flow first, Planning planning, Listener listener) throws InterruptedException {
        return EmbeddedOpenRun.start((FlowSource) first, (PlanningChoices) planning, listener);
    }

    /**
     * Adds all the tasks of a flow in the run's folder. They may read earlier tasks' outputs, and run after those tasks. The flow's
     * results are delivered as soon as they are made. Any thread may call it, a listener too.
     *
     * @return the ids of the new tasks
     * @throws dev.farflow.api.FarflowException if any of them is wrong. None is then added, and the run goes on
     * @throws IllegalStateException if the run has been finished or cancelled, or has ended
     */
    List<String> add(Flow tasks) throws InterruptedException;

    /** Says that no more tasks will come. It does not wait: {@link #await} returns when those that were added have ended. */
    void finish();
}
