package dev.farflow.internal.simulation;

import java.util.function.IntConsumer;

/** Gives each site's slots to its ready executions, the highest rank first. */
sealed interface SlotQueues permits NodeQueues, UniformQueues {
    /** Queues an execution whose inputs are at its site. */
    void add(int execution, int site);

    /** Starts as many of the site's queued executions as there is room for. */
    void dispatch(int site, IntConsumer start);

    /** Frees what an execution that has ended occupied. */
    void release(int execution, int site);
}
