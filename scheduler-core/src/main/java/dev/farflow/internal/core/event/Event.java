package dev.farflow.internal.core.event;

import dev.farflow.internal.content.Version;
import dev.farflow.internal.core.cluster.Host;
import dev.farflow.internal.core.cluster.NodeSpec;
import dev.farflow.internal.core.cluster.PoolSpec;
import dev.farflow.internal.core.cluster.StoreSpec;
import dev.farflow.internal.core.graph.TaskAdvice;
import dev.farflow.internal.core.graph.TaskBatch;
import dev.farflow.internal.core.reuse.RecoveredState;
import dev.farflow.internal.protocol.ViewReport;
import dev.farflow.internal.protocol.Wire;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that happened. Attempts, transfers and timers are named by the id of the action that began them. */
public sealed interface Event {
    /** A change of the task graph. */
    sealed interface OfGraph extends Event {}

    /** A change of a store or of what it holds. */
    sealed interface OfStore extends Event {}

    /** News of a node. */
    sealed interface OfNode extends Event {}

    /**
     * The graph grows.
     *
     * @param advice for each of the batch's tasks
     * @param past what earlier runs and the user have left of the batch's tasks and files
     */
    record TasksAdded(TaskBatch batch, List<TaskAdvice> advice, RecoveredState past, List<Integer> cancelled)
            implements OfGraph {
        /** With none that is cancelled from the start. */
        public TasksAdded(TaskBatch batch, List<TaskAdvice> advice, RecoveredState past) {
            this(batch, advice, past, List.of());
        }
    }

    /** These tasks, and all that depend on them, are no longer wanted. */
    record TasksCancelled(List<Integer> tasks) implements OfGraph {}

    /** The plan for the tasks so far has changed, since more are about to be added. */
    record AdviceRevised(List<TaskAdvice> advice) implements OfGraph {}

    /** Tasks that were to be added cannot be. */
    record GrowthFailed(String cause) implements OfGraph {}

    /** No more tasks will be added, so the run may end. */
    record GraphClosed() implements OfGraph {}

    record StoreAdded(StoreSpec store) implements OfStore {}

    /**
     * A durable store turns out to hold replicas with these keys and sizes.
     *
     * @param hosts by key, those on which a distributed file system keeps the replica
     */
    record ReplicasFound(int store, Map<String, Long> holdings, Map<String, Set<Host>> hosts) implements OfStore {
        public ReplicasFound(int store, Map<String, Long> holdings) {
            this(store, holdings, Map.of());
        }
    }

    record ReplicaLost(int store, int file, Version version) implements OfStore {}

    /** A store whose node is lost is gone with all that it held, though it was durable. */
    record StoreLost(int store) implements OfStore {}

    record DiskFull(int store) implements OfStore {}

    /** It comes before any node of the pool's stores. */
    record PoolAdded(PoolSpec pool) implements OfNode {}

    /** An earlier coordinator has asked for a node for this store, which is yet to come. */
    record NodeExpected(int store) implements OfNode {}

    /**
     * Why a node that was asked for has not come yet.
     *
     * @param startsAt the batch system's estimate in seconds of the run, or NaN
     */
    record NodePending(int store, String reason, double startsAt) implements OfNode {}

    /** A node that was asked for will not come. If the refusal is permanent, asking again cannot help. */
    record NodeRefused(int store, String cause, boolean permanent) implements OfNode {}

    /** The batch system now says that the node's job ends at this second of the run. */
    record NodeExpires(int node, double at) implements OfNode {}

    /** Other people's work takes up so many of the node's slots. */
    record NodeLoaded(int node, int slots) implements OfNode {}

    /** A node has come, with replicas of these keys and sizes. It replaces any node that its store still has. */
    record NodeJoined(NodeSpec node, Map<String, Long> holdings) implements OfNode {}

    /** The node is to leave soon, so it gets no further task. */
    record NodeDraining(int node) implements OfNode {}

    /** The node is known to be gone, without waiting for its heartbeats to be missed. */
    record NodeLost(int node, String cause, boolean outOfMemory) implements OfNode {
        public NodeLost(int node, String cause) {
            this(node, cause, false);
        }
    }

    record Heartbeat(int node) implements OfNode {}

    /** The outputs are in declared order, and present only on success. The core only passes on the usage and the folder. */
    record AttemptEnded(
            long id,
            Wire.AttemptOutcome outcome,
            List<Version> outputs,
            double seconds,
            String cause,
            int exitCode,
            String logTail,
            ViewReport view,
            Wire.@Nullable Usage usage,
            Wire.@Nullable KeptFolder folder)
            implements Event {
        /** The same attempt, whose outputs turn out to be of no use. */
        public AttemptEnded rejected(String why) {
            return withoutOutputs(Wire.AttemptOutcome.BAD_OUTPUT, why);
        }

        public AttemptEnded lasting(double longer) {
            return new AttemptEnded(id, outcome, outputs, longer, cause, exitCode, logTail, view, usage, folder);
        }

        /** The same attempt, which does not count, though through no fault of its own. */
        public AttemptEnded discarded(String why) {
            return withoutOutputs(Wire.AttemptOutcome.STOPPED, why);
        }

        private AttemptEnded withoutOutputs(Wire.AttemptOutcome instead, String why) {
            return new AttemptEnded(
                    id,
                    instead,
                    List.of(),
                    seconds,
                    why,
                    exitCode,
                    logTail,
                    ViewReport.getDefaultInstance(),
                    usage,
                    null);
        }
    }

    /** Ends a {@link Action.Copy}. The bytes are those that arrived from a peer, whether or not they were of use. */
    record TransferEnded(long id, Wire.TransferOutcome outcome, Map<Wire.Route.Kind, Long> bytesByRoute, String cause)
            implements Event {}

    /** Ends an {@link Action.Install}. The failure is empty if it succeeded. */
    record Installed(long id, String failure) implements Event {}

    record TimerFired(long id) implements Event {}

    /** Comes a few times a second, once the records so far are committed. It is the core's only clock. */
    record Tick(double elapsedSeconds) implements Event {}

    /** Answers {@link Action.Replan}, with advice for each task of its snapshot. */
    record Replanned(List<TaskAdvice> advice) implements Event {}

    record ReplanFailed(String cause) implements Event {}

    /** Files of finished tasks are to be delivered, though they are no results. */
    record FilesWanted(List<Integer> files) implements Event {}

    /** The user has cancelled the run. */
    record Cancelled() implements Event {}
}
