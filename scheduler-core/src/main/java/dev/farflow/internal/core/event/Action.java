package dev.farflow.internal.core.event;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.outcome.Remark;
import dev.farflow.internal.plan.RunSnapshot;
import dev.farflow.internal.protocol.Wire;
import dev.farflow.internal.workflow.Software;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that the core wants done. Actions are to be carried out in order. */
public sealed interface Action {
    /** An action for a node's agent. */
    sealed interface Order extends Action {
        NodeSpec node();

        /** The number of the node's store, by which its agent is addressed. */
        default int store() {
            return node().store().id();
        }
    }

    /** An entry for the journal, which a crash may lose until it is committed. */
    sealed interface Entry extends Action {}

    /**
     * Runs a task.
     *
     * @param number counts the task's attempts in this run, from 1
     * @param reads the version of each file that the task reads, in the graph's order
     * @param inPlace the files that it reads where they lie under the site's data
     * @param pipes by file, the id of the pipe through which it reads or writes that file
     * @param isolated it gets copies of its inputs, not links
     * @param behind if not 0, it is sent ahead, and waits until fewer than this many plain attempts run on the node
     * @param redo set if the task was done earlier in this run
     */
    record Start(
            long id,
            NodeSpec node,
            int task,
            int number,
            List<Version> reads,
            Set<Integer> inPlace,
            Map<Integer, Long> pipes,
            boolean isolated,
            int behind,
            @Nullable Redo redo)
            implements Order {}

    /**
     * Copies a file from one store to another.
     *
     * @param node writes it
     * @param sender reads it; the same node, unless that cannot reach {@code from}
     */
    record Copy(long id, NodeSpec node, NodeSpec sender, int file, Version version, StoreSpec from, StoreSpec to)
            implements Order {
        /** Whether it goes to the workflow's folder. */
        public boolean isDelivery() {
            return to.kind() == StoreSpec.Kind.USER;
        }

        public boolean isFromPeer() {
            return sender.id() != node.id();
        }
    }

    /** Cuts an attempt or a transfer short. It still ends with an event. */
    record Stop(long id, NodeSpec node) implements Order {}

    /** Deletes a replica from the node's own store, or from its site's storage. */
    record Remove(NodeSpec node, StoreSpec from, String key) implements Order {}

    /** Asks a node that was given up for its silence, but is heard from again, to join anew. */
    record Recall(NodeSpec node) implements Order {}

    /**
     * Remembers a success. The versions are in the graph's order.
     *
     * @param copy it repeats, at a further site, a success of this run
     */
    record RecordExecution(
            int task,
            NodeSpec node,
            List<Version> reads,
            List<Version> outputs,
            double seconds,
            boolean copy,
            long attempt,
            Wire.@Nullable Usage usage)
            implements Entry {}

    /** Remembers an attempt that began and did not succeed. */
    record RecordFailure(int task, NodeSpec node, Event.AttemptEnded end) implements Entry {}

    /** Remembers that a result now lies in the workflow's folder. */
    record RecordDelivery(int file, Version version) implements Entry {
        /** Takes back the last such record, by naming a digest that no file has. */
        public static RecordDelivery withdrawn(int file) {
            return new RecordDelivery(file, new Version("", 0, 0));
        }
    }

    /** Remembers that a version is about to be put at a place for publishing or, if it is done, that it lies there. */
    record RecordPublication(int file, Version version, StoreSpec place, boolean done) implements Entry {}

    /** Asks for a node for a store of a pool. It is answered by {@link Event.NodeJoined} or {@link Event.NodeRefused}. */
    record RequestNode(StoreSpec store) implements Action {}

    /** Gives back the store's node, or withdraws the request for one. It is not answered. */
    record ReleaseNode(StoreSpec store) implements Action {}

    /** Has a site fetch an image or build an environment, unless it has done so before. */
    record Install(long id, int site, Software software) implements Action {}

    record SetTimer(long id, double seconds) implements Action {}

    /** Asks for a new plan, which is answered by {@link Event.Replanned} or {@link Event.ReplanFailed}. */
    record Replan(RunSnapshot snapshot) implements Action {}

    /** Tells the user of something out of the ordinary. */
    record Notify(String message) implements Action {}

    /** Adds to the run's summary. */
    record Summarise(Remark remark) implements Action {}
}
