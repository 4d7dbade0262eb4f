package dev.farflow.internal.core.task;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** Where a {@link TaskInstance} stands. Any step back, such as a retry or a move to another node, goes by BLOCKED. */
public enum TaskState {
    /** A parent has not succeeded yet, its site is still installing its software, or the run has halted. */
    BLOCKED,

    /** Its inputs are on their way to the site, or will be once that has a node. */
    GATHERING,
    /** It waits for slots, on a node that may be yet to come. */
    QUEUED,
    /** It holds its slots, while its inputs are copied to the node. */
    STAGING,
    RUNNING,
    /** It waits before another attempt, after a fault of the system. */
    BACKING_OFF,
    /** It has succeeded, or is reused or not needed. It runs again if an output is lost. */
    DONE,
    FAILED,
    CANCELLED;

    private static final Map<TaskState, Set<TaskState>> TRANSITIONS = new EnumMap<>(Map.of(
            BLOCKED, EnumSet.of(BLOCKED, GATHERING, DONE, FAILED, CANCELLED),
            GATHERING, EnumSet.of(BLOCKED, QUEUED),
            QUEUED, EnumSet.of(BLOCKED, STAGING),
            STAGING, EnumSet.of(BLOCKED, STAGING, RUNNING),
            RUNNING, EnumSet.of(BLOCKED, BACKING_OFF, DONE, FAILED),
            BACKING_OFF, EnumSet.of(BLOCKED),
            DONE, EnumSet.of(BLOCKED),
            FAILED, EnumSet.noneOf(TaskState.class),
            CANCELLED, EnumSet.noneOf(TaskState.class)));

    boolean leadsTo(TaskState next) {
        return requireNonNull(TRANSITIONS.get(this)).contains(next);
    }

    /** Whether no other state can follow. */
    boolean isFinal() {
        return requireNonNull(TRANSITIONS.get(this)).isEmpty();
    }
}
