package dev.farflow.internal.faults;

import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;

/** Says when something goes wrong. Each run has only some kinds of fault, so that none drowns the others. */
final class FaultInjector {
    enum Kind {
        BROKEN_NODE,
        SILENT_NODE,
        DRAINING_NODE,
        EXPIRING_NODE,
        LATE_NODE,
        REFUSED_NODE,
        CUT_LINK,
        CORRUPTION,
        LOST_REPLICA,
        FULL_DISK,
        LATE_MESSAGE,
        DUPLICATE_MESSAGE,
        FAILING_COMMAND,
        CANCELLED_TASK,
        WANTED_CONFINED_FILE,
        CANCELLATION,
        CRASH,
        RIVAL
    }

    /** No scheduler can finish if nodes go on failing faster than their files can be made again. */
    private static final int MOST_STRIKES = 500;

    final boolean calm;

    private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    private final SplittableRandom random;
    private int strikes;

    FaultInjector(SplittableRandom random, boolean calm) {
        this.random = random;
        this.calm = calm;
        for (Kind kind : Kind.values()) {
            if (!calm && random.nextInt(kind == Kind.CANCELLATION ? 12 : 6) < 2) {
                kinds.add(kind);
            }
        }
    }

    /** Whether a fault strikes now, as it does once in so many occasions in a run that has its kind. */
    boolean strikes(Kind kind, int occasions) {
        return kinds.contains(kind) && random.nextInt(occasions) == 0 && ++strikes <= MOST_STRIKES;
    }

    @Override
    public String toString() {
        return kinds.toString();
    }
}
